from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore.io.dated_files import DatedFiles
from cpcore.io.times import read_time
from cpcore.spec.errors import InputError
from cpcore.spec.times import timestamp

BERLIN = ZoneInfo("Europe/Berlin")
MOMENT = datetime(2024, 1, 30, 23, tzinfo=UTC)  # midnight on the 31st in Berlin


@pytest.mark.parametrize(
    "cell",
    [
        *(MOMENT, datetime(2024, 1, 31), date(2024, 1, 31)),
        *("2024-01-30T23:00:00Z", " 2024-01-31 00:00:00.000 ", "2024-01-31t01:00+0200"),
        *("2024-01-31", "2024/01/31", "20240131", 20240131, "20240131000000"),
        *("31.01.2024", "1/31/2024 12:00 AM", "31 Jan 2024", "January 31, 2024"),
        *("Tue, 30 Jan 2024 23:00:00 GMT", "2024-01-30 23:00:00 UTC"),
        *(1706655600, "1706655600", 1706655600.0, 1706655600000, 1706655600 * 10**9),
    ],
)
def test_each_spelling_gives_the_same_time(cell):
    assert read_time(cell, BERLIN) == MOMENT


@pytest.mark.parametrize(
    "cell",
    [
        None,
        "",
        "n/a",
        float("nan"),
        0,
        5,
        "March",
        "12:30",
        "2024-02-30",
        "Jan 3 2024 1:00 CST",
        [],
    ],
)
def test_what_is_no_whole_time_is_none(cell):
    assert read_time(cell, BERLIN) is None


def test_an_ambiguous_day_needs_a_format():
    with pytest.raises(InputError, match=r"01/02/2024.*time_format"):
        read_time("01/02/2024", UTC)
    assert read_time("01/02/2024", UTC, "%d/%m/%Y") == datetime(2024, 2, 1, tzinfo=UTC)


@given(st.datetimes(datetime(1980, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)))
def test_a_written_time_reads_back(moment):
    assert timedelta() <= moment - read_time(timestamp(moment), BERLIN) < timedelta(milliseconds=1)


@given(st.text(max_size=30))
def test_no_text_crashes_the_reader(text):
    try:
        found = read_time(text, BERLIN)
    except InputError:
        return
    assert found is None or found.tzinfo is UTC


def test_rows_of_several_files_keep_distinct_ids(tmp_path):
    (tmp_path / "day1.csv").write_text("Text;Created\na;2024-01-31\n")
    (tmp_path / "day2.jsonl").write_text('{"text": "b", "created": 1706655600}\n')
    [batch] = DatedFiles(f"{tmp_path}/day*", ("text",), "created", zone=BERLIN).batches()
    assert batch.to_pylist() == [
        {"id": "day1.csv:0", "text": "a", "time": MOMENT},
        {"id": "day2.jsonl:0", "text": "b", "time": MOMENT},
    ]


@pytest.mark.parametrize(("cell", "spelling"), [("45322.5", None), ("2024-01-31", "%d/%m/%Y")])
def test_a_column_with_no_readable_time_is_refused(tmp_path, cell, spelling):
    (path := tmp_path / "day.csv").write_text(f"text,created\na,\nb,{cell}\n")
    with pytest.raises(InputError, match=f"reads as a time, such as '{cell}'"):
        list(DatedFiles(str(path), ("text",), "created", time_format=spelling).batches())
