"""A judged run, for the command line and the editor: `make_plan`, then `describe`, then `run`."""

from skillhone.base.wording import count
from skillhone.jobs.layout import budget
from skillhone.jobs.progress import Progress, no_progress
from skillhone.overlap import saved
from skillhone.overlap.judge import Judge
from skillhone.overlap.plan import Plan
from skillhone.overlap.report import OverlapReport


def describe(plan: Plan) -> str:
    cached = f" ({len(plan.known):,} more are cached)" if plan.known else ""
    guess = "" if plan.price_is_known else ", at Sonnet's prices since this model's are unknown"
    return (
        f"{plan.model} will judge {count(len(plan.pairs_to_send), 'pair')} for overlap, of "
        f"{plan.catalog.pairs_possible:,} possible{cached}: "
        f"{count(len(plan.requests), 'request')}, about {plan.input_tokens:,} input tokens and "
        f"{budget(plan.estimated_cost_usd)}{guess}. It stops before {budget(plan.limit_usd)}."
    )


async def run(plan: Plan, progress: Progress = no_progress, workers: int = 4) -> OverlapReport:
    """Verdicts are kept as they arrive, so a cancelled run loses only the requests in flight."""
    judge = Judge(plan)
    if plan.requests:
        await judge.send_all(workers, progress)
    report = judge.report()
    saved.save(plan, report)
    return report
