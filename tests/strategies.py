import pyarrow as pa
from hypothesis import strategies as st

# Few words, so that they meet and repeat.
tiny_texts = st.lists(
    st.lists(st.sampled_from("abcd"), max_size=9).map(" ".join), min_size=1, max_size=5
)


def as_arrow(texts):
    return pa.array(texts, pa.large_string())
