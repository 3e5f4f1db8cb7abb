"""The arguments that `routing` and `tune` share."""

from collections.abc import Callable

from skillhone.cli.arguments import number
from skillhone.routing.plan import Options, default_model


def add_run_arguments(add: Callable[..., object]) -> None:
    add("--model", default=default_model(), help="the model to test (default: ANTHROPIC_MODEL, or opus)")
    add(
        "-j",
        "--workers",
        type=number(int, 1),
        default=Options.workers,
        metavar="N",
        help="cases at a time (default: 4)",
    )
    add(
        "--timeout",
        type=number(float, 0.1),
        default=Options.timeout,
        metavar="SECONDS",
        help="for each case (default: 30)",
    )
    add(
        "--max-cost-usd",
        type=number(float, 0),
        metavar="USD",
        help="send nothing more once this much is spent (default: twice the estimate)",
    )
