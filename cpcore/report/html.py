"""Render a summary as one HTML file that loads nothing from outside."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from cpcore.model.fitted import About
from cpcore.report.summary import Summary


def render_report(summary: Summary, about: About) -> str:
    templates = Environment(
        loader=PackageLoader("cpcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html.jinja").render(summary=summary, about=about)
