"""The pairs of the PASCAL RTE challenges, from their XML files."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cpcore.spec.errors import InputError

_VERDICTS = {"true": True, "yes": True, "false": False, "no": False, "unknown": False}


class Pair(NamedTuple):
    text: str
    hypothesis: str
    entails: bool
    task: str


def read_pairs(path: Path) -> list[Pair]:
    try:
        elements = list(ElementTree.parse(path).iter("pair"))
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Fetch it again.") from error
    if not elements:
        raise InputError(f"{path} has no <pair>. Give an RTE challenge's XML file.")
    pairs = []
    for number, element in enumerate(elements, start=1):
        verdict = (element.get("value") or element.get("entailment") or "").strip().lower()
        text, hypothesis = element.findtext("t"), element.findtext("h")
        if text is None or hypothesis is None or verdict not in _VERDICTS:
            raise InputError(
                f"Pair {number} of {path} lacks its <t>, its <h> or its verdict. Give the "
                "annotated file."
            )
        pairs.append(Pair(text, hypothesis, _VERDICTS[verdict], element.get("task", "").upper()))
    return pairs
