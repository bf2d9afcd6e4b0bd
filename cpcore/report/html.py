"""Render pages as single HTML files that load nothing from outside."""

from base64 import b64encode
from collections import defaultdict
from functools import cache
from hashlib import sha256
from importlib.resources import files
from statistics import median
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cpcore.report.overview import Overview, as_entry

if TYPE_CHECKING:
    from cpcore.evaluation import Evaluation
    from cpcore.model.fitted import About
    from cpcore.report.summary import Summary

_SCRIPT = files(__package__).joinpath("templates/search.js").read_text("utf-8")
# Nothing may load, and only the search box's script may run.
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; "
    f"script-src 'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'"
)
_NAMED_ON_MAP = 24


def render_report(
    summary: "Summary",
    about: "About",
    overview: Overview | None = None,
    evaluation: "Evaluation | None" = None,
    texts: bool = True,
) -> str:
    return render(
        "report.html.jinja",
        summary=summary,
        about=about,
        overview=overview,
        evaluation=evaluation,
        texts=texts and bool(overview),
        names={category.id: category.name for category in about.categories},
        # The golden angle keeps neighbours in the list far apart in hue.
        hues={each.id: round(215 + 137.5 * at) % 360 for at, each in enumerate(summary.categories)},
        places=_places(overview) if overview else [],
    )


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


def _places(overview: Overview) -> list[tuple[float, float, str | None]]:
    """Where to write the largest categories' names on the map, so that none covers another."""
    points = defaultdict(list)
    for x, y, label in overview["points"]:
        points[label].append((x, y))
    places: list[tuple[float, float, str | None]] = []
    for label in sorted(points, key=lambda label: -len(points[label])):
        x, y = map(median, zip(*points[label], strict=True))
        if all(abs(x - other[0]) > 0.27 or abs(y - other[1]) > 0.06 for other in places):
            places.append((x, y, label))
    return places[:_NAMED_ON_MAP]


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("cpcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(number="{:,}".format, percent="{:.1%}".format, entry=as_entry)
    templates.filters.update(score="{:.2f}".format)
    templates.globals.update(policy=POLICY, script=_SCRIPT)
    return templates
