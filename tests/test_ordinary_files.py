"""Every form of a file gives the clean one's result, or a message that names the cause."""

import base64
import bz2
import gzip
import io
import json
import lzma
import zipfile
from datetime import datetime

import fsspec
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import yaml
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from cpcore import CpcoreError
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.category_files import read_categories
from cpcore.io.documents import FileSource
from cpcore.io.examples import Example, read_examples
from cpcore.io.writers import write_table
from cpcore.spec.decoding import Dialect
from cpcore.text.markup import without_markup
from tests.conftest import cpcore
from tests.test_corpus import CSV, EXPECTED, read, write

RECORDS = [{"ID": id_, "Text": text} for id_, text in EXPECTED]
words = st.text(st.characters(categories=["L", "N"], codec="utf-8"), min_size=1, max_size=8)


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return content.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


SHEET = [
    [],
    ["Tickets of March"],
    [],
    [None, "ID", "Text"],
    *([None, *row] for row in EXPECTED[:2]),
]
FORMS = {
    "a.csv.gz": gzip.compress(CSV.encode("utf-16")),
    "A.CSV.BZ2": bz2.compress(CSV.encode("cp1252")),
    "a.csv.xz": lzma.compress(CSV.encode()),
    "a.csv.zst": zstandard.compress(CSV.encode()),
    "a.zip": zipped(export=CSV),
    "a.txt": 'id\ttext\n007\tCafé, “ok”; fine\nNA\t"two\nlines"\n3\t\n'.encode("utf-16"),
    "a.xlsx": workbook([["Read me"]], [*SHEET, [], [None, 3]]),
    "list.json": json.dumps(RECORDS, indent=1).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"count": 3, "tickets": RECORDS}).encode(),
    "columns.json": pd.DataFrame(RECORDS).to_json().encode(),
    "lines.json.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
}


@pytest.mark.parametrize("name", FORMS)
def test_documents(tmp_path, name):
    assert read(write(tmp_path, FORMS[name], name)) == EXPECTED


@pytest.mark.parametrize("name", [name for name in FORMS if name != "a.txt"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    with pytest.raises(CpcoreError, match=name):
        read(write(tmp_path, FORMS[name][:-25], name))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Привет, где моя карта? Я жду уже неделю"),
        ("cp1250", "Zażółć gęślą jaźń, gdzie jest moja karta płatnicza"),
        ("cp932", "カードがまだ届きません"),
    ],
)
def test_other_windows_encodings(tmp_path, encoding, text):
    assert read(write(tmp_path, f"id;text\n1;{text}\n".encode(encoding))) == [("1", text)]


@given(
    st.lists(st.lists(words | st.sampled_from(',;\t|"\n='), min_size=1).map("x".join), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.sampled_from(["", "Export, of 2024\n\n"]),
)
def test_any_separator_encoding_and_title(tmp_path_factory, texts, separator, encoding, title):
    content = title + pd.DataFrame({"TEXT": texts}).to_csv(sep=separator, index_label="Id")
    path = write(tmp_path_factory.mktemp("csv"), content.encode(encoding))
    assert read(path) == [(str(number), text) for number, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text;a,text\nb;c,d\n", "--separator"),
        ("a.csv", "a,b\none two three,four five six\n", "no column 'text'"),
        ("a.zip", zipped(a=CSV, b=CSV), "not exactly one file"),
        ("a.xlsx", workbook(SHEET, SHEET), "both have the columns"),
        ("a.xlsx", workbook([["key", "body"], [1, "a"]]), "no column 'text'.*'body'"),
        ("a.json", "[1, 2]", "no list of objects"),
    ],
    ids=range(6),
)
def test_an_ambiguous_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(CpcoreError, match=message):
        read(write(tmp_path, content, name))


def test_a_named_separator_is_used(tmp_path):
    assert read(write(tmp_path, "id^text\n1^a,b\n"), dialect=Dialect(None, "^")) == [("1", "a,b")]


def test_a_folder_or_a_glob_of_tables_is_one_table(tmp_path):
    write(tmp_path, "text\na", "in/1.csv")
    write(tmp_path, '{"text": "b"}', "in/more/2.json")
    assert read(tmp_path / "in") == [("1.csv:0", "a"), ("more/2.json:0", "b")]
    assert read(tmp_path / "*/**/*.json") == [("in/more/2.json:0", "b")]
    before = FileSource(tmp_path / "in/*.csv").digest()
    write(tmp_path, "text\nc", "in/3.csv")
    assert FileSource(tmp_path / "in/*.csv").digest() != before


@pytest.mark.parametrize("url", ["memory://in/a.csv.gz", "memory://in/*.gz", "memory://in"])
def test_urls(runs, tmp_path, url):
    fsspec.filesystem("memory").pipe("/in/a.csv.gz", FORMS["a.csv.gz"])
    outcome = cpcore(
        "predict", runs["paper"] / "model", url, "--out", out := tmp_path / "p.parquet"
    )
    assert outcome.code == 0, outcome.err
    assert pd.read_parquet(out)["id"].tolist() == ["007", "NA", "3"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt.gz", gzip.compress(b"NA\nno\n\n2024")),
        ("c.csv", "NA\r\nno\r\n\r\n2024\r\n".encode("utf-16")),
        ("c.csv", "Our list\nCategory;Owner\nNA;x\n;\nno;y\n2024;z"),
        ("c.xlsx", workbook([["NA"], [], ["no"], [2024]])),
        ("c.xlsx", workbook([["Title"], ["ID", "Name"], ["NA", "NA"], [None, "no"], [2024, 2024]])),
        ("c.jsonl", '{"name": "NA"}\n{"Name": "no"}\n{"name": 2024}'),
        ("c.json", '["NA", "no", 2024]'),
    ],
    ids=range(7),
)
def test_categories(tmp_path, name, content):
    assert read_categories(write(tmp_path, content, name)) == load_categories(["NA", "no", "2024"])


@given(st.lists(words, min_size=1, max_size=5, unique_by=str.casefold), words)
def test_any_categories_read_the_same_from_yaml_and_from_a_table(tmp_path_factory, names, alias):
    entries = [{"name": name, "aliases": [alias, "more"]} for name in names]
    folder = tmp_path_factory.mktemp("categories")
    (folder / "c.yaml").write_text(yaml.safe_dump({"categories": entries}))
    table = pa.table({"Name": names, "Aliases": [f"{alias}; more"] * len(names)})
    write_table([table], table.schema, folder / "c.xlsx")
    assert all(read_categories(path) == load_categories(entries) for path in folder.iterdir())


def test_examples_from_a_workbook_and_a_folder(tmp_path):
    write(tmp_path, workbook([["Checked"], ["TEXT", "Label"], ["a", 2024], ["b", None]]), "1.xlsx")
    write(tmp_path, "text;label\nc;NA".encode("utf-16"), "2.csv")
    found = read_examples(str(tmp_path), Taxonomy(load_categories(["NA", "2024"])), ["text"])
    assert found == (Example("a", ("2024",)), Example("c", ("NA",)))


HTML = "<style>car</style><p class='ship'>A tall <b>tr</b>ee</p>&amp; a caf&eacute;<!-- bird -->"
HEAD = "From: bird@example.com\nTo: ship@example.com\nSubject: A tall tree\n"


@pytest.mark.parametrize(
    "marked",
    [
        HTML,
        f"{HEAD}\n& a café",
        f"{HEAD}Content-Type: text/html; charset=latin-1\n"
        "Content-Transfer-Encoding: quoted-printable\n\n<p>&amp; a c=\naf=E9</p>",
        f"{HEAD}Content-Type: multipart/mixed; boundary=B\n\n--B\n"
        "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n"
        f"{base64.b64encode('& a café'.encode()).decode()}\n--B\n"
        "Content-Type: image/png\n\nAAAA\n--B--",
    ],
    ids=["html", "mail", "quoted-printable", "multipart"],
)
def test_markup_is_judged_by_its_words(models, marked):
    assert without_markup([marked])[0].as_py().split() == "A tall tree & a café".split()  # noqa: SIM905
    for model in models.values():
        first, second = model.predict_proba([marked, "A tall tree\n\n& a café"])
        assert first == pytest.approx(second, abs=0.02)


@given(st.lists(st.sampled_from([HEAD, HTML, "\n", "Content-Type: ", "<", "=?"]) | st.text()))
def test_no_markup_fails_and_plain_text_is_left_alone(pieces):
    plain = ["How do I centre a <div>?", "Note: if a < b & b > c\nFrom: the start"]
    assert without_markup(["".join(pieces), *plain]).to_pylist()[1:] == plain


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "jsonl", "parquet"])
def test_the_users_columns_are_kept_and_a_formula_stays_text(runs, tmp_path, suffix):
    rows = [
        ["id", "text", "when", "cost", "Label"],
        ["007", "'", datetime(2024, 3, 1, 9), 1.5, "x"],
    ]
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows)))
    book.worksheets[1]["B2"], book.worksheets[1]["B2"].data_type = "=1+1 tree", "s"
    book.save(path := tmp_path / "in.xlsx")
    out = tmp_path / f"out.{suffix}"
    assert (
        cpcore("predict", runs["paper"] / "model", path, "--out", out, "--keep-columns").code == 0
    )
    [(id_, row)] = FileSource(out).rows({}, others=True)
    assert list(row)[:6] == ["id", "text", "when", "cost", "your_Label", "best"]
    assert (id_, str(row["when"]), float(row["cost"])) == ("007", "2024-03-01 09:00:00", 1.5)
    assert row["text"] == "'" * (suffix == "csv") + "=1+1 tree"
    if suffix == "xlsx":
        assert openpyxl.load_workbook(out).active["B2"].data_type == "s"


def test_a_text_too_long_for_excel_is_not_cut_short(tmp_path):
    table = pa.table({"text": ["a" * 40_000]})
    with pytest.raises(CpcoreError, match="32,767"):
        write_table([table], table.schema, tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_a_model_and_an_explanation_show_as_html(models):
    shown = models["default"].explain("<img src=x> a small tree")._repr_html_()
    assert ("accepted" in shown, "<img" in shown) == (True, False)
    assert "Estimated accuracy" in models["default"]._repr_mimebundle_()["text/html"]
