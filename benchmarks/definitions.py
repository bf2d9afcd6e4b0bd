"""The Be-Comp extractor on definitions whose hypernyms are marked (Navigli et al., 2010)."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import print_row
from cpcore.lexicon.wikipedia.definitions import Definitions
from cpcore.text.wordnet import load_wordnet

_HYPERNYM = re.compile(r"<HYPER>(.*?)</HYPER>")


def marked_definitions(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """Each sentence, and the words of each of its hypernyms."""
    lines = path.read_text("utf-8").splitlines()
    for sentence, tagged in zip(lines[::2], lines[1::2], strict=True):
        marked = (each.split() for each in _HYPERNYM.findall(tagged))
        words = [[token.rpartition("_")[2].lower() for token in tokens] for tokens in marked]
        yield sentence.removeprefix("#").strip(), words


def precision_and_recall(marked: list[tuple[str, list[list[str]]]]) -> tuple[float, float]:
    """A noun is right if it is a word of a marked hypernym. Recall is of the definitions."""
    definitions = Definitions(load_wordnet(None))
    verdicts = [
        [
            any(noun in words for words in hypernyms)
            for noun in definitions.complements(definitions.sentence(sentence))
        ]
        for sentence, hypernyms in marked
    ]
    precision = sum(map(sum, verdicts)) / sum(map(len, verdicts))
    return precision, sum(map(any, verdicts)) / len(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("definitions", type=Path)
    marked = list(marked_definitions(parser.parse_args().definitions))
    print_row("Definitions", "Count", "Precision", "Recall")
    print_row("---", *["---:"] * 3)
    for name, part in {"Odd": marked[::2], "Even": marked[1::2], "All": marked}.items():
        print_row(name, f"{len(part):,}", *(f"{100 * x:.1f}" for x in precision_and_recall(part)))


if __name__ == "__main__":
    main()
