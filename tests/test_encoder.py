import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.nearest_name import published_encoder
from cpcore.neural.encoder import load_encoder
from cpcore.neural.files import MINILM


@pytest.fixture(scope="module")
def texts(frame):
    short = frame["text"][:200].tolist()
    long = [" ".join(short[start : start + 30]) for start in range(0, 60, 10)]
    return [*short, *long, "", "?!", "7 " * 200, "体育新闻", "=" * 500]


@pytest.fixture(scope="module")
def vectors(texts):
    return load_encoder(MINILM).encode(texts)


def test_the_batching_graph_agrees_with_the_published_one(texts, vectors):
    cosines = (vectors * published_encoder().encode(texts)).sum(axis=1)
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.95


def test_a_text_alone_has_its_vector_to_the_last_bit(texts, vectors):
    for text, vector in zip(texts, vectors, strict=True):
        assert (load_encoder(MINILM).encode([text])[0] == vector).all(), text


@settings(max_examples=15)
@given(rows=st.lists(st.integers(0, 199), max_size=60))
def test_any_batch_gives_the_same_vectors_in_its_own_order(texts, vectors, rows):
    assert (load_encoder(MINILM).encode([texts[row] for row in rows]) == vectors[rows]).all()
