"""The experiment of Dias et al.: accuracy on RTE, by task, without SENTA's units and with them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import TypedDict

import numpy as np
import pyarrow as pa

from cpcore.generality import baselines
from cpcore.generality.aiss import aiss_of_pair, is_less
from cpcore.generality.counts import Counts, Remembered
from cpcore.generality.entailment import decide_entailment
from cpcore.research.published import GENERALITY, GENERALITY_TASKS, GLICKMAN, KEEPING, PEREZ
from cpcore.research.rte import Pair, read_pairs
from cpcore.research.tables import Figures
from cpcore.spec.errors import InputError
from cpcore.spec.generality import Measure
from cpcore.text.senta import find_units, with_units
from cpcore.text.terms import FUNCTION_WORDS
from cpcore.text.tokens import tokenise

OVERLAP_ROW = "cpcore's word overlap"


class Accuracies(TypedDict):
    file: str
    senta: bool
    pairs: dict[str, int]  # by task
    methods: dict[str, dict[str, float]]  # by task, and then of `All`


def rte_files(paths: Sequence[Path]) -> list[Path]:
    """Those of a folder, apart from its development sets."""
    files = []
    for path in paths:
        found = [each for each in sorted(path.glob("*.xml")) if "dev" not in each.stem.lower()]
        if not (found := [path] if path.is_file() else found):
            raise InputError(f"{path} is no RTE test file, and holds none. Check the path.")
        files += found
    return files


def run_study(file: Path, counts: Counts) -> Iterator[Accuracies]:
    pairs = read_pairs(file)
    gold, tasks = np.array([p.entails for p in pairs]), np.array([p.task for p in pairs])
    threshold = _perez_threshold(file, pairs)
    overlap = [decide_entailment(pair.text, pair.hypothesis, counts).entails for pair in pairs]
    for senta in (False, True):
        decisions: dict[str, list[bool]] = defaultdict(list)
        for text, hypothesis in _words(pairs, senta):
            for method, entails in _decide(text, hypothesis, counts, threshold):
                decisions[method].append(entails)
        right = {name: gold == own for name, own in (decisions | {OVERLAP_ROW: overlap}).items()}
        sizes = {task: int((tasks == task).sum()) for task in sorted(set(tasks.tolist()))}
        methods = {
            name: {task: float(own[tasks == task].mean()) for task in sizes}
            | {"All": float(own.mean())}
            for name, own in right.items()
            if not (senta and name == OVERLAP_ROW)
        }
        yield Accuracies(file=file.name, senta=senta, pairs=sizes, methods=methods)


def generality_tables(studies: Sequence[Accuracies]) -> Iterator[Figures]:
    yield from map(_table, studies)
    plain = [study for study in studies if not study["senta"]]
    sizes = [sum(study["pairs"].values()) for study in plain]
    rows = [
        [method, f"{fmean([study['methods'][method]['All'] for study in plain], sizes):.3f}"]
        for method in plain[0]["methods"]
    ]
    rows.append(["Chance, 95% band", f"0.5 ± {_band(sum(sizes)):.3f}"])
    yield Figures(f"All {sum(sizes):,} pairs, without SENTA", ["Method", "Accuracy"], rows)


def _table(study: Accuracies) -> Figures:
    sizes = study["pairs"]
    is_papers = all(sizes.get(task) == size for task, size in GENERALITY_TASKS.items())
    tasks = list(GENERALITY_TASKS if is_papers else sizes)
    printed = GENERALITY[study["senta"]] if is_papers else {}
    rows = [
        [
            method,
            *(f"{own[task]:.2f}" for task in tasks),
            f"{fmean(own[task] for task in tasks):.2f}",
            f"{own['All']:.2f}",
            printed.get(method, ""),
        ]
        for method, own in study["methods"].items()
    ]
    bands = [_band(sizes[task]) for task in tasks]
    bands += [math.hypot(*bands) / len(tasks), _band(sum(sizes.values()))]
    rows.append(["Chance, 95% band", *(f"±{band:.2f}" for band in bands), ""])
    title = "Table II, with SENTA" if study["senta"] else "Table I, without SENTA"
    headers = ["Method", *tasks, "Mean", "All pairs", "Published"]
    return Figures(f"{title}: {study['file']}", headers, rows)


def _band(pairs: int) -> float:
    return 1.96 * 0.5 / math.sqrt(pairs)


def _words(pairs: Sequence[Pair], senta: bool) -> Iterator[tuple[list[str], list[str]]]:
    """SENTA runs on the data set itself, with each text once."""
    texts = list(dict.fromkeys(text for pair in pairs for text in pair[:2]))
    tokens = tokenise(pa.array(texts, pa.large_string()))
    tokens = with_units(tokens, find_units(tokens)) if senta else tokens
    words = {
        text: [tokens.forms[word] for word in tokens.words[start:stop]]
        for text, (start, stop) in zip(texts, pairwise(tokens.offsets), strict=True)
    }
    return ((words[pair.text], words[pair.hypothesis]) for pair in pairs)


def _decide(
    text: list[str], hypothesis: list[str], background: Counts, threshold: float
) -> Iterator[tuple[str, bool]]:
    counts = Remembered(background, [*text, *hypothesis])
    content = [[word for word in own if word not in FUNCTION_WORDS] for own in (text, hypothesis)]
    for name, (given, claimed) in {GLICKMAN: content, KEEPING: [text, hypothesis]}.items():
        yield name, baselines.glickman(given, claimed, counts) > baselines.GLICKMAN_THRESHOLD
    yield PEREZ, baselines.perez(text, hypothesis) > threshold
    for measure in Measure:
        yield measure.value, bool(is_less(*aiss_of_pair(text, hypothesis, counts, measure)))
    yield "The shorter is entailed", baselines.is_shorter(text, hypothesis)
    yield "Commoner words are entailed", baselines.has_commoner_words(text, hypothesis, counts)


def _perez_threshold(file: Path, pairs: Sequence[Pair]) -> float:
    """The best on the development set beside the file. With none, the median: RTE is balanced."""
    development = file.with_name(file.name.replace("test", "dev"))
    tuned = development != file and development.exists()
    pairs = read_pairs(development) if tuned else pairs
    scores = np.array([baselines.perez(*words) for words in _words(pairs, senta=False)])
    if not tuned:
        return float(np.median(scores))
    right = (scores > scores[:, None]) == [pair.entails for pair in pairs]
    return float(scores[right.sum(axis=1).argmax()])
