"""Render pages as single HTML files that load nothing from outside."""

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from statistics import median
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cpcore.categories.taxonomy import Taxonomy
from cpcore.report.overview import Overview, as_entry

if TYPE_CHECKING:
    import pyarrow as pa

    from cpcore.model.fitted import About
    from cpcore.report.summary import Summary
    from cpcore.review.evaluation import Evaluation

_SCRIPTS = {
    name: files(__package__).joinpath(f"templates/{name}.js").read_text("utf-8")
    for name in ("search", "documents")
}
# Nothing may load, and only those scripts may run.
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; script-src "
    + " ".join(
        f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
        for script in _SCRIPTS.values()
    )
)
_SHOWN_FOR_A_REASON = 3
_NAMED_ON_MAP = 24


@dataclass(frozen=True)
class Gold:
    evaluation: "Evaluation"
    rows: dict[str, str]  # each document's row of the confusion matrix, by id


def render_report(
    summary: "Summary",
    about: "About",
    overview: Overview | None = None,
    listing: "pa.Table | None" = None,
    gold: Gold | None = None,
    input_notes: Sequence[str] = (),
    heading: str = "",
) -> str:
    """Without a `listing`, it quotes no document."""
    from cpcore.report.tree import tree_of  # DAG files import this module.

    taxonomy = Taxonomy(about.categories)
    tree, names = tree_of(summary, taxonomy), taxonomy.display_names
    values = {
        "tree": tree,
        "names": names,
        "scale": max(node.share.get("high") or node.share["share"] for node in tree) or 1,
        "is_corrected": any(node.share["low"] is not None for node in tree),
        "hues": {node.id: hue(at) for at, node in enumerate(tree)},
        "places": _places(overview) if overview else [],
        "evaluation": gold and gold.evaluation,
        "texts": listing is not None,
    }
    if listing is not None and overview:
        known = {"names": names, "paths": taxonomy.paths}
        values |= _documents(listing, overview, gold.rows if gold else {}, known)
    shown = {"summary": summary, "about": about, "overview": overview, "heading": heading}
    return render("report.html.jinja", input_notes=input_notes, **shown, **values)


def hue(position: int) -> int:
    """The golden angle keeps neighbours in a list far apart."""
    return round(215 + 137.5 * position) % 360


def _documents(
    listing: "pa.Table", overview: Overview, gold: dict[str, str], known: dict[str, Any]
) -> dict[str, Any]:
    data = listing.drop_columns(["best", "label"]).to_pydict() | known
    data["gold"], data["forms"] = list(map(gold.get, data["id"])), overview["forms"]
    data["suggestions"] = [each["ids"] for each in overview["suggestions"]]
    reasons = defaultdict(list)
    for row in listing.filter(listing["reason"].is_valid()).to_pylist():
        reasons[row["reason"]].append(row)
    return {
        # Escaped, so that a text's `</script>` cannot end the element.
        "data": json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        "listed": len(listing),
        "is_cut": any(text.endswith("…") and len(text) > 500 for text in data["text"]),
        "reasons": [(reason, rows[:_SHOWN_FOR_A_REASON]) for reason, rows in reasons.items()],
    }


def render(template: str, **values: Any) -> str:
    return templates().get_template(template).render(**values)


def _places(overview: Overview) -> list[tuple[float, float, str | None]]:
    """Where to write the largest categories' names on the map, so that none covers another."""
    points = defaultdict(list)
    for x, y, label in overview["points"]:
        points[label].append((x, y))
    places: list[tuple[float, float, str | None]] = []
    for label in sorted(points, key=lambda label: -len(points[label])):
        x, y = map(median, zip(*points[label], strict=True))
        if all(abs(x - other[0]) > 0.33 or abs(y - other[1]) > 0.07 for other in places):
            places.append((x, y, label))
    return places[:_NAMED_ON_MAP]


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("cpcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, percent="{:.1%}".format, entry=as_entry)
    environment.filters.update(score="{:.2f}".format, plain=lambda text: str(text).replace("`", ""))
    environment.globals.update(policy=POLICY, scripts=_SCRIPTS)
    return environment
