"""What a report shows beyond the counts. Plain data, which a stage stores as JSON."""

from typing import NotRequired, TypedDict

import yaml


class Excerpt(TypedDict):
    id: str
    label: str | None
    score: float
    text: str
    passage: NotRequired[list[tuple[str, str]]]


class RuleRow(TypedDict):
    term: str
    kind: str
    source: str
    prior: float
    coverage: float  # the share of the fit's texts that have the term


class Details(TypedDict):
    rule_count: int
    rules: list[RuleRow]
    general: list[Excerpt]
    matches: list[Excerpt]


class Suggestion(TypedDict):
    name: str
    description: str
    documents: int  # estimated from the sample
    now: str | None  # the commonest label of its documents
    summary: str
    ids: list[str]  # of those in the sample


class Overview(TypedDict):
    categories: dict[str, Details]
    forms: dict[str, list[str]]  # how the texts write each term of the evidence
    suggestions: list[Suggestion]
    points: list[tuple[float, float, str | None]]  # x and y from 0 to 1, and the label


def as_entry(suggestion: Suggestion) -> str:
    """One line for a categories file."""
    entry = {"name": suggestion["name"], "description": suggestion["description"]}
    flow = yaml.safe_dump(
        entry, default_flow_style=True, sort_keys=False, allow_unicode=True, width=999
    )
    return f"- {flow.strip()}"


def as_categories(suggestions: list[Suggestion], texts: bool) -> str:
    lines = ["# Categories that the list may lack. Paste any that you want into it."]
    for each in suggestions:
        summary = "".join(letter for letter in each["summary"][:200] if letter.isprintable())
        lines += [
            "",
            f"# About {each['documents']:,} documents. {summary * texts}".strip(),
            as_entry(each),
        ]
    return "\n".join(lines) + "\n"
