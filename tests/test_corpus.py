import json
import random

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore import CpcoreError
from cpcore.io import documents
from cpcore.io.documents import DOCUMENTS, FileSource, checked_batches
from cpcore.io.outputs import replacing
from cpcore.io.predictions import PREDICTIONS, read_predictions
from cpcore.io.sample import sample_texts
from cpcore.io.writers import write_table
from cpcore.spec.decoding import Dialect
from cpcore.spec.settings import Limits

EXPECTED = [("007", "Café, “ok”; fine"), ("NA", "two\nlines"), ("3", "")]
CSV = 'id,text\n007,"Café, “ok”; fine"\nNA,"two\nlines"\n3,\n'


def read(path, **options):
    table = pa.concat_tables(checked_batches(FileSource(path, **options)))
    assert table.schema == DOCUMENTS
    return [tuple(row.values()) for row in table.to_pylist()]


def write(tmp_path, content, name="documents.csv"):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.encode("cp1252"),
        CSV.replace("\n", "\r\n"),
        CSV.replace("id,text", " ID ,Text"),
        "Export of tickets, with text\n\n" + CSV + "\n,\n",
        'sep=;\nid;text\n007;"Café, “ok”; fine"\nNA;"two\nlines"\n3;\n',
        'text\tid\nCafé, “ok”; fine\t007\n"two\nlines"\tNA\n\t3\n',
    ],
)
def test_csv_as_people_save_it(tmp_path, content):
    assert read(write(tmp_path, content)) == EXPECTED


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])), min_size=1))
def test_every_format_gives_the_same_documents(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("formats")
    frame = pd.DataFrame({"Id": range(10, 10 + len(texts)), "TEXT": texts})
    frame.to_parquet(folder / "a.parquet")
    frame.to_csv(folder / "a.csv", index=False)
    frame.to_json(folder / "a.jsonl", orient="records", lines=True)
    for path in folder.iterdir():
        assert read(path) == [(str(number), text) for number, text in enumerate(texts, 10)]


def test_utf8_that_starts_after_the_detected_sample(tmp_path):
    path = write(tmp_path, "text\n" + "plain words\n" * 100_000 + "café\n")
    assert read(path)[-1][1] == "café"


def test_a_named_encoding_is_used(tmp_path):
    path = write(tmp_path, b"text\n" + "привет".encode("cp1251"))
    assert read(path, dialect=Dialect("cp1251")) == [("0", "привет")]


def test_columns_can_be_named_and_joined(tmp_path):
    path = write(tmp_path, "key,title,body\nk,Hello,World\nl,,Only\n")
    found = read(path, text_columns=("title", "body"), id_column="KEY")
    assert found == [("k", "Hello\n\nWorld"), ("l", "Only")]


def test_a_missing_text_keeps_its_row(tmp_path):
    path = write(tmp_path, '{"x": 1}\n\n{"text": null}\n{"Text": "a \\ud83d"}\n', "a.jsonl")
    assert read(path) == [("0", ""), ("1", ""), ("2", "a ?")]
    assert read(write(tmp_path, 'text\n""\nb\n')) == [("0", ""), ("1", "b")]


def test_a_folder_gives_relative_paths_as_ids(tmp_path):
    write(tmp_path, "café".encode("cp1252"), "b/1")
    write(tmp_path, "first".encode("utf-16"), "a.txt")
    write(tmp_path, b"\0\1", ".git/index")
    assert read(tmp_path) == [("a.txt", "first"), ("b/1", "café")]


@pytest.mark.parametrize("name", ["scan.pdf", "table.csv"])
def test_a_folder_with_other_files_is_refused(tmp_path, name):
    write(tmp_path, "words", "a.txt")
    write(tmp_path, b"%PDF\0\0\0\xff\x81\x00\x01", name)
    with pytest.raises(CpcoreError, match=name):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "key;body\n1;x\n", "no column 'text'.*'key', 'body'.*--text-column"),
        ("a.csv", "text,text\na,b\n", "2 columns called 'text'"),
        ("a.csv", "id,text\n1,a\n1,b\n", "duplicate ids.*'1'"),
        ("a.csv", "id,text\n1,a\n,b\n", "Document 2 .* has no id"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "Line 3 .* 3 cells"),
        ("a.csv", 'id,text\n1,"never closed\n2,b\n', "not valid CSV"),
        ("a.csv", "id,text\n", "no documents"),
        ("a.csv", "", "no documents"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "Line 2"),
        ("a.parquet", "not parquet", "Cannot read"),
        ("a.docx", "text", "Cannot read"),
        ("a.bin", "text", "Cannot tell the format"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(CpcoreError, match=message):
        read(write(tmp_path, content, name))


def test_an_oversized_document_is_refused(tmp_path):
    path = write(tmp_path, "text\n" + "a" * (documents.MAX_CHARACTERS + 1))
    with pytest.raises(CpcoreError, match="limit"):
        read(path)


@given(st.lists(st.text("ab ", max_size=12)), st.integers(1, 9), st.integers(0, 99))
def test_the_sample_is_bounded_and_ignores_order_batches_and_copies(texts, batch, seed):
    limits = Limits(documents=5, characters=30)
    sample = sample_texts([texts], limits, seed=0)
    shuffled = random.Random(seed).sample(texts * 2, 2 * len(texts))
    batches = [shuffled[start : start + batch] for start in range(0, len(shuffled), batch)]
    assert sample_texts(batches, limits, seed=0) == sample
    assert len(set(sample)) == len(sample) <= 5
    assert sum(map(len, sample)) <= 30
    assert bool(sample) == any(text.strip() for text in texts)


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".jsonl"])
def test_predictions_read_back_from_each_format(tmp_path, suffix):
    ids, labels = ["=1+1", "'=x", "-5", "007"], ['say "hi", ok', "a\\b"]
    rows = [{"id": id_, "best": "@a", "label": None, "labels": labels} for id_ in ids]
    write_table(
        [pa.Table.from_pylist(rows, PREDICTIONS)], PREDICTIONS, path := tmp_path / f"p{suffix}"
    )
    assert [row[:4] for row in read_predictions(path)] == [(id_, "@a", "", labels) for id_ in ids]


def test_csv_cells_are_not_formulas_and_lists_are_json(tmp_path):
    rows = [{"id": "=1+1", "labels": ["a"]}, {"id": "-5", "labels": []}]
    write_table([pa.Table.from_pylist(rows, PREDICTIONS)], PREDICTIONS, path := tmp_path / "p.csv")
    written = pd.read_csv(path)
    assert written["id"].tolist() == ["'=1+1", "-5"]
    assert written["labels"].map(json.loads).tolist() == [["a"], []]


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    target = write(tmp_path, "earlier")

    def fail():
        with replacing(target) as new:
            new.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
