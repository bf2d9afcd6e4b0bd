"""Keep the networks' outputs on disk, for work that is not timed and meets the same texts again."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import numpy as np

from cpcore.neural.encoder import load_encoder
from cpcore.neural.files import JUDGE, MINILM, NetworkSpec
from cpcore.neural.judge import Judge, Pair
from cpcore.text.arrays import Floats

Input = TypeVar("Input")

FOLDER = Path(__file__).parent.parent / "build" / "remembered"


@cache
def remember_vectors(spec: NetworkSpec = MINILM) -> None:
    encoder = load_encoder(spec)
    encoder.run = _remembering(encoder.run, spec, FOLDER)


@cache
def remember_logits(folder: Path = FOLDER) -> None:
    run = Judge.run  # Of the class, since a large fit unloads its judge.

    def remembering(judge: Judge, pairs: Sequence[Pair]) -> Sequence[Floats]:
        return _remembering(partial(run, judge), JUDGE, folder)(pairs)

    Judge.run = remembering  # type: ignore[method-assign, assignment]


def _remembering(
    run: Callable[[Sequence[Input]], Sequence[Floats]], spec: NetworkSpec, folder: Path
) -> Callable[[Sequence[Input]], Sequence[Floats]]:
    folder.mkdir(parents=True, exist_ok=True)

    def remembering(inputs: Sequence[Input]) -> Sequence[Floats]:
        keys = [blake2b(repr(each).encode(), digest_size=16).digest() for each in inputs]
        with closing(sqlite3.connect(folder / f"{spec.sha256[:16]}.db", timeout=600)) as store:
            store.execute("pragma synchronous = off")
            store.execute("create table if not exists outputs (key blob primary key, value blob)")
            query = f"select * from outputs where key in ({','.join('?' * len(keys))})"
            known = dict(store.execute(query, keys))
            if new := {k: each for k, each in zip(keys, inputs, strict=True) if k not in known}:
                outputs = (each.astype(np.float32).tobytes() for each in run(list(new.values())))
                known.update(rows := list(zip(new, outputs, strict=True)))
                with store:
                    store.executemany("insert or ignore into outputs values (?, ?)", rows)
        return [np.frombuffer(known[key], np.float32) for key in keys]

    return remembering
