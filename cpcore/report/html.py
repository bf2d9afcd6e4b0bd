"""Render pages as single HTML files that load nothing from outside."""

from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

if TYPE_CHECKING:
    from cpcore.model.fitted import About
    from cpcore.report.summary import Summary


def render_report(summary: "Summary", about: "About") -> str:
    return render("report.html.jinja", summary=summary, about=about)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("cpcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(number="{:,}".format)
    return templates
