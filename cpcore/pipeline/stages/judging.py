"""The stage in which the judge reads texts against names."""

import pyarrow as pa

from cpcore.neural.judge import load_judge
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output

_BATCH = 1_024  # pairs


def judge(artifacts: Artifacts, shard: Shard) -> Output:
    if not artifacts.has_judge:
        return
    questions = artifacts["views"].table("questions")
    pairs = list(zip(*(questions[x].to_pylist() for x in ("premise", "hypothesis")), strict=True))
    own = shard.span(len(pairs))
    for start in shard.track(own[::_BATCH]):
        logits = load_judge().logits(pairs[start : min(start + _BATCH, own.stop)])
        yield "logits", pa.table({"logit": logits})
