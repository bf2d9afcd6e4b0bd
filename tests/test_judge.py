import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st

from cpcore.neural.files import JUDGE, download
from cpcore.neural.judge import Judge
from cpcore.neural.runtimes import load_tokenizer


def in_pytorch(kind, spec):
    """The published model, as a function from one text's tokens to its first output."""
    import torch
    import transformers

    hf_hub_download(spec.repository, "config.json", revision=spec.revision)
    model = getattr(transformers, kind).from_pretrained(download(spec), dtype=torch.float32).eval()
    return lambda tokens: model(torch.tensor([tokens]))[0].detach().numpy()


@pytest.fixture(scope="module")
def judge():
    return Judge()


@pytest.fixture(scope="module")
def pairs(frame):
    texts = [*frame["text"][:12], " ".join(frame["text"][:20]), ""]
    return [
        (text, f"This example is about {name}") for text in texts for name in ("plants", "food")
    ]


@pytest.fixture(scope="module")
def logits(judge, pairs):
    return judge.logits(pairs)


@pytest.mark.usefixtures("encoders")
@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_the_graph_agrees_with_pytorch(pairs, logits):
    tokenizer = load_tokenizer(download(JUDGE), JUDGE.max_tokens)
    reference = in_pytorch("AutoModelForSequenceClassification", JUDGE)
    exact = [-np.diff(reference(tokenizer.encode(*pair).ids)[0])[0] for pair in pairs]
    assert np.corrcoef(logits, exact)[0, 1] > 0.99
    assert np.abs(logits - exact).mean() < 0.4


@settings(max_examples=8)
@given(rows=st.lists(st.integers(0, 23), max_size=10))
def test_any_batch_gives_the_same_logits_to_the_last_bit(judge, pairs, logits, rows):
    assert (judge.logits([pairs[row] for row in rows]) == logits[rows]).all()
