"""Time and peak memory of each command, preset and interface, at each size, beside its peer."""

import argparse
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import pandas as pd

from benchmarks.measure import Cost, measure, print_row
from benchmarks.on_airflow import time_dag
from benchmarks.synthetic import write_names, write_texts
from cpcore import NameClassifier
from cpcore.spec.settings import Preset

# The peer's time is linear, so past this many texts it is timed on these and scaled.
_PEER_MOST = 20_000
_STAGE = re.compile(r"^(\S.*?) +([\d.]+) s$", re.MULTILINE)


class Case(NamedTuple):
    command: str
    interface: str
    preset: str
    length: str
    documents: int
    categories: int = 20

    def __str__(self) -> str:
        return " ".join(map(str, self))


def cases() -> Iterator[Case]:
    for length, preset in product(("short", "long"), map(str, Preset)):
        for interface in ("cli", "python", "airflow"):
            yield from (Case("run", interface, preset, length, n) for n in (100, 20_000, 200_000))
        for interface, count in product(("cli", "python"), (100, 20_000, 1_000_000)):
            yield Case("predict", interface, preset, length, count)
    yield from (Case("run", "cli", "default", "short", 20_000, n) for n in (5, 100, 1_000))
    others: tuple[str, ...] = (
        "fit",
        "check",
        "review",
        "summarize",
        "search",
        "count",
        "evaluate",
        "diff",
    )
    others += ("rerun", "discover", "shares")
    for command, count in product(others, (100, 20_000, 200_000)):
        yield Case(command, "cli", "default", "short", count)
    yield from (Case("explain", each, "default", "short", 1) for each in ("cli", "python"))
    yield from (Case(each, "cli", "default", "short", 1) for each in ("entails", "help"))


class Bench:
    def __init__(self, corpora: dict[str, Path], scratch: Path) -> None:
        self._corpora, self._scratch = corpora, scratch
        self._peer = cache(self._time_peer)
        self._tfidf = cache(self._time_tfidf)
        self._runs: dict[Case, tuple[Path, Cost]] = {}

    def time(self, case: Case) -> tuple[Cost, float | None]:
        """Its cost, and its peer's seconds where it has one."""
        if case.command == "help":
            return measure("cpcore", "--help"), measure("pandas.compat._constants").seconds
        if case.command == "rerun":
            return self._rerun(case._replace(command="run"))
        cost = self._cost(case)
        if case.command not in {"run", "fit", "predict", "summarize"}:
            return cost, None
        if (case.command, case.preset) == ("predict", "lexical"):
            return cost, self._tfidf(case._replace(interface=""))
        timed = case._replace(command="", interface="", preset="")
        few, most = (
            self._peer(timed._replace(documents=n)) for n in (100, min(case.documents, _PEER_MOST))
        )
        extra = max(case.documents - _PEER_MOST, 0) / (_PEER_MOST - 100)
        return cost, most + extra * (most - few)

    def _rerun(self, case: Case) -> tuple[Cost, float]:
        """With 100 answers, in a copy of the run's folder. Its peer is that first run."""
        first, cost = self._run(case)
        out = shutil.copytree(first, Path(mkdtemp(dir=self._scratch), "out"))
        labels = pd.read_parquet(out / "predictions.parquet")["best"]
        pd.read_parquet(self._texts(case)).assign(label=labels)[:100].to_csv(
            sheet := out.parent / "a.csv"
        )
        given = ["--categories", self._names(case), "--examples", sheet, "--out", out]
        return measure("cpcore", "run", self._texts(case), *given), cost.seconds

    def _cost(self, case: Case) -> Cost:
        texts, names, out = self._texts(case), self._names(case), Path(mkdtemp(dir=self._scratch))
        if case.command == "run" and case.interface == "cli":
            return self._run(case)[1]
        if case.command == "run" and case.interface == "python":
            return measure("benchmarks.in_python", texts, names, case.preset)
        if case.interface == "airflow":
            return time_dag(texts, names, out, case.preset)
        model, text = self._run(_fitted(case))[0] / "model", "The team won the final in Paris."
        if (case.command, case.interface) == ("explain", "python"):
            (warm := NameClassifier.load(model)).explain(text)
            start = time.perf_counter()
            warm.explain(text)
            return Cost(time.perf_counter() - start, 0)
        if case.interface == "python":
            return measure("benchmarks.in_python", texts, model)
        if case.command in {"evaluate", "diff", "shares"}:
            own = self._run(case._replace(command="run"))[0] / "predictions.parquet"
            gold = ["--label-column", "best"] * (case.command == "evaluate")
            shares = [texts, "--out", out / "shares.csv"] if case.command == "shares" else []
            return measure("cpcore", case.command, own, *(shares or [own, *gold]))
        arguments: dict[str, list[object]] = {
            "fit": [texts, "--categories", names, "--out", out / "model"],
            "discover": [texts, "--out", out / "categories.yaml"],
            "count": [texts, "--out", out / "counts.parquet"],
            "entails": [text, "A team won."],
            "predict": [model, texts, "--out", out / "out.parquet"],
            "review": [model, texts, "--out", out / "out.xlsx"],
            "check": [texts, "--categories", names],
            "summarize": [texts, "--out", out / "out.parquet"],
            "search": [texts, "new", "--context", "said, year, AP, Reuters, company"],
            "explain": [model, text],
        }
        return measure("cpcore", case.command, *arguments[case.command])

    def _run(self, case: Case) -> tuple[Path, Cost]:
        if case not in self._runs:
            out = Path(mkdtemp(dir=self._scratch))
            given = ["--categories", self._names(case), "--preset", case.preset, "--out", out]
            self._runs[case] = out, measure("cpcore", "run", self._texts(case), *given)
        return self._runs[case]

    def _time_peer(self, case: Case) -> float:
        given = (self._texts(case), self._names(case), self._scratch / "peer.parquet")
        return measure("benchmarks.nearest_name", *given).seconds

    def _time_tfidf(self, case: Case) -> float:
        run = self._run(fitted := _fitted(case))[0]
        if not (model := run / "tfidf").exists():
            measure(
                "benchmarks.tfidf_peer", self._texts(fitted), model, run / "predictions.parquet"
            )
        return measure("benchmarks.tfidf_peer", self._texts(case), model).seconds

    def _texts(self, case: Case) -> Path:
        # One more for `predict`, so that it never meets the texts of the fit.
        count = case.documents + (case.command == "predict")
        if not (path := self._scratch / f"{case.length}-{count}.parquet").exists():
            write_texts(self._corpora[case.length], count, path)
        return path

    def _names(self, case: Case) -> Path:
        if not (path := self._scratch / f"{case.length}-{case.categories}.txt").exists():
            write_names(self._corpora[case.length], case.categories, path)
        return path


def _fitted(case: Case) -> Case:
    fitted_on = 200_000 if case.documents > 200_000 else 20_000
    return Case("run", "cli", case.preset, case.length, fitted_on)


def _seconds(seconds: float) -> str:
    return f"{seconds:.3g}" if seconds < 100 else f"{seconds:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("short", type=Path, help="a corpus of short texts")
    parser.add_argument("long", type=Path, help="a corpus of long ones")
    parser.add_argument("--only", default="", help="a pattern, such as 'run cli .* 20000 '")
    parser.add_argument("--scratch", type=Path, help="keeps the made texts for another time")
    options = parser.parse_args()
    measure("cpcore", "download")
    print_row(
        *map(str.capitalize, Case._fields),
        "Seconds",
        "Peer's",
        "Speed",
        "Peak GB",
        "Slowest stages",
    )
    print_row(*["---"] * 4, *["---:"] * 6, "---")
    with ExitStack() as stack:
        scratch = options.scratch or Path(stack.enter_context(TemporaryDirectory()))
        bench = Bench({"short": options.short, "long": options.long}, scratch)
        for case in (case for case in cases() if re.search(options.only, str(case))):
            cost, peer = bench.time(case)
            stages = sorted(_STAGE.findall(cost.log), key=lambda stage: -float(stage[1]))[:3]
            print_row(
                *case[:4],
                *(f"{count:,}" for count in case[4:]),
                _seconds(cost.seconds),
                *([_seconds(peer), f"{peer / cost.seconds:.2f}x"] if peer else ["", ""]),
                f"{cost.peak_bytes / 1e9:.2f}" if cost.peak_bytes else "",
                ", ".join(f"{name.lower()} {seconds}" for name, seconds in stages),
            )


if __name__ == "__main__":
    main()
