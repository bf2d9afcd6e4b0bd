import pytest

from cpcore import cache
from cpcore.text import analysers
from cpcore.text.english import english_tables


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_dir", lambda name: str(tmp_path / "home" / name))
    return tmp_path / "home" / "cpcore"


def offering(content, inputs="same"):
    return cache.cached("entry", inputs, lambda: content)


def test_an_entry_is_built_once_and_again_for_other_inputs_or_source(folder, monkeypatch):
    assert [offering(b"1"), offering(b"2"), offering(b"3", "other")] == [b"1", b"1", b"3"]
    monkeypatch.setattr(cache, "source_digest", lambda: "an upgrade")
    assert offering(b"4", "other") == b"4"
    assert [path.name for path in folder.iterdir()] == ["entry"]


@pytest.mark.parametrize("kept", [0, 10, -1])
def test_a_damaged_entry_is_built_again(folder, kept):
    offering(b"first")
    (folder / "entry").write_bytes((folder / "entry").read_bytes()[:kept])
    assert [offering(b"second"), offering(b"third")] == [b"second", b"second"]


def test_a_home_that_cannot_be_written_fails_nothing(folder):
    folder.parent.write_text("a file, which root cannot write into either")
    assert [offering(b"1"), offering(b"2")] == [b"1", b"2"]


def test_the_cached_analyser_has_wordnets_tables():
    tables = analysers.analyser_for(None).to_tables()
    assert (tables["forms"], tables["phrases"]) == english_tables(None)
