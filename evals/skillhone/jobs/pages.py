"""Renders a job's HTML page."""

from collections.abc import Callable, Mapping

import jinja2

from skillhone.base.escape import for_terminal
from skillhone.base.redaction import redact


def render(package: str, filters: Mapping[str, Callable[..., str]], /, **values: object) -> str:
    """The package's page.html, in which every value stays text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping leaves controls and bidirectional overrides in.
        finalize=lambda value: for_terminal(redact(value)) if type(value) is str else value,
    )
    environment.filters.update(filters)
    return environment.get_template("page.html").render(values)
