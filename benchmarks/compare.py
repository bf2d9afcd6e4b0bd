"""Print cpcore's accuracy, time and peak memory beside the nearest-name peer's, as Markdown.

A corpus folder has `categories.yaml` and `documents.parquet`, with `id`, `text`, `labels` and
`split`. The tools see ids and texts only, and are scored on the labelled `test` rows.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.measure import Cost, measure, print_row
from cpcore.io.documents import FileSource
from cpcore.io.predictions import read_predictions
from cpcore.review.evaluation import Evaluation, against_gold, by_id, read_gold
from cpcore.review.naming import Naming
from cpcore.spec.settings import Preset

_COLUMNS = ("Accuracy", "Of `label`", "Macro-F1", "Micro-F1", "Seconds", "Speed", "Peak GB")


@dataclass(frozen=True)
class Result:
    tool: str
    scores: Evaluation
    cost: Cost


def compare(corpus: Path, options: argparse.Namespace, scratch: Path) -> Iterator[Result]:
    """The peer's result, then each preset's."""
    table = pq.read_table(corpus / "documents.parquet")
    train, test = (table.filter(pc.field("split") == split) for split in ("train", "test"))
    if options.held_out and not len(train):
        return
    fit_on, label, gold = (scratch / f"{name}.parquet" for name in ("fit", "label", "gold"))
    pq.write_table(train.select(["id", "text"]), fit_on)
    pq.write_table((test if options.held_out else table).select(["id", "text"]), label)
    pq.write_table(test.select(["id", "labels"]), gold)
    categories = corpus / options.categories

    def result(tool: str, predictions: Path, cost: Cost) -> Result:
        predicted = by_id(read_predictions(predictions), naming := Naming())
        known = read_gold(FileSource(gold), "labels", naming)
        labelled = {id_: labels for id_, labels in known.items() if labels}
        return Result(tool, against_gold(predicted, labelled, naming), cost)

    out = scratch / "peer.parquet"
    encoder = [options.encoder] if options.encoder else []
    cost = measure("benchmarks.nearest_name", label, categories, out, *encoder)
    yield result("nearest name", out, cost)
    for preset in options.preset or [Preset.DEFAULT]:
        folder = scratch / preset
        out = folder / "predictions.parquet"
        shared = ["--categories", categories, "--preset", preset, "--seed", options.seed]
        shared += ["--multi-label"] * options.multi_label
        shared += ["--encoder", *encoder] * len(encoder)
        if options.held_out:
            measure("cpcore", "fit", fit_on, *shared, "--out", folder / "model")
            cost = measure("cpcore", "predict", folder / "model", label, "--out", out)
        else:
            cost = measure("cpcore", "run", label, *shared, "--out", folder)
        yield result(f"`{preset}`", out, cost)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--preset", action="append", choices=list(Preset), help="repeatable")
    parser.add_argument("--categories", default="categories.yaml", help="its name in the folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoder", help="for both tools")
    parser.add_argument("--multi-label", action="store_true")
    parser.add_argument(
        "--held-out", action="store_true", help="fit on `train`, then time `predict` on `test`"
    )
    options = parser.parse_args()
    for corpus in options.corpora:
        for file in ("documents.parquet", options.categories):
            if not (corpus / file).is_file():
                parser.error(f"{corpus} has no {file}")
    measure("cpcore", "download", *["--encoder", options.encoder] * bool(options.encoder))
    print_row("Corpus", "Tool", *_COLUMNS)
    print_row("---", "---", *["---:"] * len(_COLUMNS))
    for corpus in options.corpora:
        with TemporaryDirectory() as scratch:
            peer = None
            for result in compare(corpus, options, Path(scratch)):
                peer = peer or result
                scores, cost = result.scores, result.cost
                shares = (scores.accuracy, scores.label_accuracy, scores.macro_f1, scores.micro_f1)
                print_row(
                    corpus.resolve().name,
                    result.tool,
                    *(f"{100 * share:.1f}" for share in shares),
                    f"{cost.seconds:.1f}",
                    f"{peer.cost.seconds / cost.seconds:.2f}x",
                    f"{cost.peak_bytes / 1e9:.2f}",
                )


if __name__ == "__main__":
    main()
