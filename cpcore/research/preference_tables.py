"""Trials as Tables 1 and 2 of Mirkin et al., beside the published figures."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import TYPE_CHECKING

from cpcore.research import published
from cpcore.research.published import CLASSIFIERS, FEW_DIMENSIONS, LSA, NO_CONTEXT
from cpcore.research.tables import Figures
from cpcore.research.variants import PAPER

if TYPE_CHECKING:
    from cpcore.research.contextual_preferences import Trial

_MEASURES = {
    "accuracy": "Accuracy",
    "precision": "P",
    "relative_recall": "R",
    "relative_f1": "F1",
    "recall": "Ordinary R",
    "f1": "Ordinary F1",
}
_ABLATIONS = {CLASSIFIERS: "Nothing", "c_h_t": "C_h(t)", "c_r_t": "C_r(t)", "c_h_r": "C_h(r)"}
_COUNTS = {
    "pairs": ("Candidate pairs", ",.0f"),
    "recall_ceiling": ("Recall ceiling of the rules", ".1%"),
    "rejecting_all": ("Accuracy of rejecting every pair", ".1%"),
    "category_classifiers": ("Category classifiers", ",.0f"),
    "rules": ("Rules in the vocabulary", ",.0f"),
    "rule_classifiers": ("Rule classifiers", ",.0f"),
    "rules_with_classifiers": ("Rules with a classifier", ".0%"),
    "default_priors": ("Default priors", ",.0f"),
    "rules_with_default_priors": ("Rules with the default prior", ".0%"),
}


def preference_tables(trials: Sequence["Trial"]) -> Iterator[Figures]:
    for corpus in dict.fromkeys(trial["corpus"] for trial in trials):
        own = [trial for trial in trials if trial["corpus"] == corpus]
        papers = [trial for trial in own if trial["variant"] == PAPER]
        yield from (table(corpus, papers) for table in (_results, _ablations, _counts))
        if len(own) > len(papers):
            yield _variants(corpus, own)


def _results(corpus: str, trials: list["Trial"]) -> Figures:
    rows = [
        [
            model,
            *(_spread(trials, model, measure) for measure in _MEASURES),
            "" if model == CLASSIFIERS else f"{max(t['models'][model]['p'] for t in trials):.1g}",
            " / ".join(map(str, _published(trials, model))),
        ]
        for model in (NO_CONTEXT, LSA, FEW_DIMENSIONS, CLASSIFIERS)
    ]
    title = (
        f"Table 1, {corpus}: mean ± deviation over {len(trials)} seeds. R and F1 are relative to "
        "the rules' reach.\nMcNemar's p is against the classifiers, and the largest of any seed."
    )
    return Figures(title, ["Model", *_MEASURES.values(), "p", "Published Acc / P / R / F1"], rows)


def _ablations(corpus: str, trials: list["Trial"]) -> Figures:
    rows = []
    for model, removed in _ABLATIONS.items():
        printed = _published(trials, model)
        found = [_spread(trials, model, measure) for measure in ("accuracy", "relative_f1")]
        rows.append([removed, *found, " / ".join(map(str, printed[:1] + printed[-1:]))])
    return Figures(f"Table 2, {corpus}", ["Removed", "Accuracy", "F1", "Published"], rows)


def _counts(corpus: str, trials: list["Trial"]) -> Figures:
    printed = published.COUNTS.get(trials[0]["published_as"] or "", {})
    rows = [
        [title, format(fmean(t["counts"][name] for t in trials), style), printed.get(name, "")]
        for name, (title, style) in _COUNTS.items()
    ]
    return Figures(f"Counts, {corpus}", ["", "Here", "Published"], rows)


def _variants(corpus: str, trials: list["Trial"]) -> Figures:
    rows = []
    for variant in dict.fromkeys(trial["variant"] for trial in trials):
        own = [trial for trial in trials if trial["variant"] == variant]
        rows.append([variant, *(_spread(own, CLASSIFIERS, measure) for measure in _MEASURES)])
    return Figures(f"Variants, {corpus}", ["Variant", *_MEASURES.values()], rows)


def _spread(trials: list["Trial"], model: str, measure: str) -> str:
    values = [100 * trial["models"][model][measure] for trial in trials]
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def _published(trials: list["Trial"], model: str) -> tuple[float, ...]:
    return published.MODELS.get(trials[0]["published_as"] or "", {}).get(model, ())
