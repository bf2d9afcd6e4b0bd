"""No row, cell or word of a file is dropped or shifted in silence."""

import mailbox
from datetime import date, datetime
from email.message import EmailMessage

import docx
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpcore import CpcoreError, NameClassifier
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io import writers
from cpcore.io.category_files import read_categories
from cpcore.io.documents import FileSource
from cpcore.io.examples import Example, read_examples
from cpcore.spec.decoding import Dialect
from cpcore.spec.errors import Note
from cpcore.text.markup import without_markup
from tests.conftest import CATEGORIES, contents, cpcore, run
from tests.test_corpus import read, write
from tests.test_ordinary_files import workbook

A, B, C = "The shrub has yellow flowers.", "A port, and a large city.", "It eats small fish."


def texts_in(tmp_path, name, content):
    return [text for _, text in read(write(tmp_path, content, name))]


def pdf(text):
    stream = f"BT /F 12 Tf 20 99 Td ({text}) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>"
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"{A}\n{B}\n{C}\n\n"),
        ("a.csv", f"{A}\n{B}\n{C}\n"),
        ("a.csv", f'{A}\n"{B}"\n{C}\n'),
        ("a.csv", f"Feedback\n{A}\n{B}\n{C}\n"),
        ("a.csv", f"Survey of May\ntext\n{A}\n{B}\n{C}\n"),
        ("a.csv", f"7;{A}\n8;{B}\n9;{C}\n"),
        ("a.csv", f"no;kind;body\n1;photo;{A}\n2;text;{B}\n3;text;{C}\n"),
        ("a.csv", f"kind;body\ntext;{A}\nphoto;{B}\ntext;{C}\n"),
        ("a.csv", f"Exported;2024-03-01\nkind;text\nx;{A}\n;\nx;{B}\nkind;text\nx;{C}\n"),
        ("a.jsonl", "\n".join(f'{{"by": "Desk 4", "note": "{text}"}}' for text in (A, B, C))),
        ("a.xlsx", workbook([[A], [B], [C]])),
        (
            "a.xlsx",
            workbook(
                [["Field", "Kind"], ["No", "number"], ["Note", "text"], ["Day", "date"]],
                [["Export"], [], ["No", "Note"], [1, A], [2, B], [3, C]],
            ),
        ),
    ],
    ids=range(12),
)
def test_the_text_is_found(tmp_path, name, content):
    assert texts_in(tmp_path, name, content) == [A, B, C]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", f"text\n{A}\n\n{C}\n\n", [A, "", C]),
        ("a.txt", f"{A}\n{C}\n{A}\ntext\n{C}", [A, C, A, "text", C]),
        ("a.txt", '"Stop\nit was 3"\n', ['"Stop', 'it was 3"']),
        ("a.tsv", f'id\ttext\n1\t"Open\n2\t{A}\n3\tIt is 9"\n', ['"Open', A, 'It is 9"']),
        ("a.tsv", 'id\ttext\n1\t"No" she said\n', ['"No" she said']),
        ("a.tsv", 'id\ttext\n1\t"a ""b"""\n2\t"c\nd"\n', ['a "b"', "c\nd"]),
    ],
)
def test_each_row_is_one_document(tmp_path, name, content, expected):
    assert texts_in(tmp_path, name, content) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"title;body\n{A};{B}\n{C};{A}\n", "no column 'text'.*'title', 'body'"),
        ("id,text\n1,café’s\n2,naïve\n".encode() + b"3,caf\xe9\n", "Line 4 .* not utf-8"),  # noqa: RUF001
        ("id,text\n1," + "a " * 5_000_001, "limit of 10,000,000"),
    ],
    ids=range(3),
)
def test_what_cannot_be_read_one_way_is_refused(tmp_path, content, message):
    with pytest.raises(CpcoreError, match=message):
        read(write(tmp_path, content))


def test_a_folder_of_mailboxes_pdf_and_word_files(tmp_path):
    box = mailbox.mbox(tmp_path / "Inbox")
    for text, charset in ((A, "utf-8"), ("Un café.", "latin-1")):
        message = EmailMessage()
        message["From"], message["Subject"] = "a@example.com", "Déjà"
        message.set_content(text, charset=charset, cte="8bit")
        box.add(message)
    box.close()
    write(tmp_path, pdf(B), "b.pdf")
    write(tmp_path, pdf(""), "scan.pdf")
    letter = docx.Document()
    letter.add_paragraph(C)
    letter.add_table(1, 1).cell(0, 0).text = A
    letter.save(tmp_path / "c.docx")
    assert dict(read(tmp_path)) == {
        "Inbox:0": f"Déjà\n\n{A}",
        "Inbox:1": "Déjà\n\nUn café.",
        "b.pdf": B,
        "c.docx": f"{C}\n{A}",
        "scan.pdf": "",
    }
    assert len(read(tmp_path / "Inbox")) == 2


def test_a_run_accounts_for_its_input(tmp_path):
    rows = [["Export"], ["No", "Note"], [1, A], [], [2, None], [3, B]]
    path = write(tmp_path, workbook(rows, [["Totals"], [3]]), "in.xlsx")
    (names := tmp_path / "names.txt").write_text("plants\ncities\nNot assigned\n")
    printed = run(path, tmp_path / "out", "--preset", "lexical", categories=names).out
    assert (
        "Read 3 documents: sheet 'Sheet1', header in row 2, text from 'Note'. Sheets not read: "
        "'Sheet2'. Rows skipped as empty or as a repeated header: 1. Documents with no text, which "
        "keep their rows: 1."
    ) in printed
    assert "Catch-alls, for what fits nothing else: Not assigned." in printed


def test_the_encoding_and_the_separator_reach_every_table_that_is_not_plainly_otherwise(tmp_path):
    dialect = Dialect("koi8-r", "^").of_other_tables
    for content in ("name^id\nщи^t\n".encode("koi8-r"), "name,id\nщи,t\n".encode()):
        listed = read_categories(write(tmp_path, content), dialect)
        assert listed == load_categories({"t": "щи"})
    path = write(tmp_path, "text^label\nщи!^t\n".encode("koi8-r"))
    assert read_examples(str(path), Taxonomy(listed), ["text"], dialect) == (
        Example("щи!", ("t",)),
    )


def test_an_empty_list_of_labels_is_none_and_skipped_examples_are_counted(tmp_path):
    path = write(tmp_path, '{"text": "a", "labels": []}\n{"text": "b"}\n', "a.jsonl")
    with pytest.warns(Note, match="skipped .*: 1"):
        found = read_examples(str(path), Taxonomy(load_categories(["x"])), ["text"])
    assert found == (Example("a", ()),)


PASTED = "# About 9 documents.\n- {name: tea, description: 'tea, cups'}\n"
WITH_TEA = ["cars", "ships", {"name": "tea", "description": "tea, cups"}]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("c.csv", "Theme\ncars\nships\n", ["cars", "ships"]),
        ("c.csv", "cars\nships\ncategory\ntea\n", ["cars", "ships", "category", "tea"]),
        ("c.csv", "cars, vans\nships\n", ["cars, vans", "ships"]),
        ("c.txt", "Name\tDescription\ncars\tvans\n", [{"name": "cars", "description": "vans"}]),
        (
            "c.txt",
            "1. cars\n  vans\n2. divers",
            ["cars", {"name": "vans", "parent": "cars"}, "divers"],
        ),
        ("c.csv", "name,alias\ncars,vans\n", [{"name": "cars", "aliases": "vans"}]),
        ("c.txt", f"cars\nships\n{PASTED}", WITH_TEA),
        ("c.csv", f"name,id\ncars,\nships,\n{PASTED}", WITH_TEA),
        ("c.yaml", f"categories:\n  - cars\n  - name: ships\n{PASTED}", WITH_TEA),
    ],
    ids=range(9),
)
def test_categories_as_people_type_them(tmp_path, name, content, expected):
    assert read_categories(write(tmp_path, content, name)) == load_categories(expected)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.yaml", "- cars\n  - vans\n- ships\n", "indented list"),
        ("c.txt", "cars; ships; tea\n", "one name or several"),
        ("c.csv", "cars, ships, tea\n", "none called `name`|one name or several"),
        ("c.csv", "cars\nlabel\nships\n", "may be a category, or a title"),
    ],
)
def test_categories_with_two_readings_are_refused(tmp_path, name, content, message):
    with pytest.raises(CpcoreError, match=message):
        read_categories(write(tmp_path, content, name))


def test_a_column_of_the_categories_that_is_not_used_is_named(tmp_path):
    with pytest.warns(Note, match="not used: 'Owner'"):
        read_categories(write(tmp_path, "name,Owner\ncars,desk\n"))


@pytest.mark.parametrize(
    ("name", "is_catch_all"),
    [("Other, miscellaneous", True), ("Not assigned", True), ("divers", False)],
)
def test_catch_alls_by_name(name, is_catch_all):
    assert bool(Taxonomy(load_categories(["cars", name])).catch_alls) == is_catch_all


def kept(runs, path, out, *options):
    outcome = cpcore(
        "predict", runs["paper"] / "model", path, "--out", out, "--keep-columns", *options
    )
    assert outcome.code == 0, outcome.err
    return [row for _, row in FileSource(out).rows({}, others=True)]


CELLS = [
    st.integers(-(10**9), 10**9),
    st.sampled_from([0.5, -12.25]),
    st.dates(date(1990, 1, 1), date(2040, 1, 1)),
    st.sampled_from([datetime(2024, 3, 1, 9, 30, 15)]),
    st.sampled_from(["007", "a b", "=A1"]),
    st.booleans(),
]
HEADERS = ["score", "your_score", "Label", "best", "cost", "Notes 2"]


@settings(max_examples=20)
@given(data=st.data(), suffix=st.sampled_from(["xlsx", "parquet"]), count=st.integers(1, 4))
def test_each_kept_cell_comes_back_under_its_header_with_its_type(
    runs, tmp_path_factory, data, suffix, count
):
    names = data.draw(st.lists(st.sampled_from(HEADERS), min_size=1, unique=True))
    kinds = [st.none() | data.draw(st.sampled_from(CELLS)) for _ in names]
    rows = [[data.draw(kind) for kind in kinds] for _ in range(count)]
    book, folder = openpyxl.Workbook(), tmp_path_factory.mktemp("kept")
    for row in [["Text", *names], *([A, *row] for row in rows)]:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(folder / "in.xlsx")
    found = kept(runs, folder / "in.xlsx", folder / f"out.{suffix}")
    headers = list(found[0])[2 : 2 + len(names)]
    assert list(found[0])[1] == "Text"
    assert all(header.endswith(name) for header, name in zip(headers, names, strict=True))
    assert repr([[row[header] for header in headers] for row in found]) == repr(rows)


def test_other_ids_long_numbers_and_empty_objects_are_kept(runs, tmp_path):
    line = '{"id": "A", "no": 1, "text": "a", "meta": {}, "to": 1234567890123456789}'
    path = write(tmp_path, line, "in.jsonl")
    [row] = kept(runs, path, tmp_path / "a.parquet", "--id-column", "no")
    assert (row["id"], row["your_id"], row["meta"]) == ("1", "A", "{}")
    assert kept(runs, path, tmp_path / "a.xlsx")[0]["to"] == "1234567890123456789"
    [again] = kept(runs, tmp_path / "a.parquet", tmp_path / "b.parquet")
    assert (again["your_id"], again["your_score"]) == ("A", row["score"])
    assert pq.read_schema(tmp_path / "b.parquet").field("your_labels").type.value_type == "string"


def test_too_many_rows_for_excel_are_refused_before_any_work(documents, tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "_EXCEL_ROWS", 100)
    outcome = cpcore(
        "run", documents, "--categories", CATEGORIES, "--out", tmp_path, "--format", "xlsx"
    )
    assert (outcome.code, "Excel holds" in outcome.err, "Sample" in outcome.err) == (2, True, False)


def test_a_rerun_clears_the_earlier_text_and_a_killed_writers_part(tmp_path):
    for text in ("a secret shrub", "a port"):
        run(write(tmp_path, f"text\n{text}\n"), tmp_path / "out", "--preset", "paper")
    assert all(len(list(stage.iterdir())) == 1 for stage in (tmp_path / "out/work").iterdir())
    part = write(tmp_path, "", "later/.cpcore-part-x/.cpcore.lock").parent
    cpcore(
        "predict",
        tmp_path / "out/model",
        tmp_path / "documents.csv",
        "--out",
        part.with_name("p.csv"),
    )
    assert [path.name for path in part.parent.iterdir()] == ["p.csv"]


def test_an_escape_code_in_a_files_name_stays_text(runs, tmp_path):
    outcome = cpcore(
        "predict", runs["paper"] / "model", "a\x1b[2J.csv", "--out", tmp_path / "p.csv"
    )
    assert r"a\x1b[2J.csv" in outcome.err


def test_a_huge_header_and_deep_nesting_keep_their_words():
    subject, nested = "word " * 200_000, "<div>" * 200_000 + "tree</div>"
    found = without_markup([f"From: a@example.com\nSubject: {subject}\n\ntree", nested])
    assert [text.as_py().split()[-1] for text in found] == ["tree", "tree"]


def test_a_page_of_summaries_quotes_words_and_no_markup(tmp_path):
    texts = [f"<style>p {{color: red}}</style><p>{text}</p>" for text in (A, A + C, B)]
    pd.DataFrame({"text": texts}).to_csv(path := tmp_path / "in.csv")
    page = tmp_path / "page.html"
    cpcore("summarize", path, "--out", tmp_path / "s.csv", "--html", page, "--preset", "lexical")
    assert (A in page.read_text(), "color: red" in page.read_text()) == (True, False)


@settings(max_examples=4)
@given(ends=st.lists(st.sampled_from(["\r\n", "\n", "\r", " "]), min_size=3, max_size=3))
def test_every_front_end_gives_the_same_model(frame, tmp_path_factory, ends):
    texts = [text.replace(" ", ends[at % 3], 2) for at, text in enumerate(frame["text"][:150])]
    table, folder = pd.DataFrame({"text": texts}), tmp_path_factory.mktemp("ends")
    NameClassifier(CATEGORIES, preset="lexical").fit(texts).save(folder / "python")
    table.to_csv(folder / "in.csv", quoting=1)
    table.to_parquet(folder / "in.parquet")
    for name in ("in.csv", "in.parquet"):
        options = ("--categories", CATEGORIES, "--preset", "lexical", "--out", folder / "cli")
        cpcore("fit", folder / name, *options)
        assert contents(folder / "cli") == contents(folder / "python")
