"""No fault leaves a result that looks complete and is not, or damages an earlier one."""

import gzip
import resource
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from cpcore import CpcoreError
from cpcore.io import workbooks
from cpcore.io.category_files import read_categories
from cpcore.io.outputs import holding, replacing_all
from tests.conftest import CATEGORIES, contents, cpcore
from tests.test_bad_input import assert_refused
from tests.test_corpus import read
from tests.test_ordinary_files import FORMS

NAMES = ["model", "predictions", "report"]


def start(documents, out, **options):
    arguments = ["run", documents, "--categories", CATEGORIES, "--out", out, "--preset", "lexical"]
    command = [sys.executable, "-m", "cpcore", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def test_a_second_run_is_kept_out_and_ctrl_c_keeps_the_earlier_results(earlier, documents):
    # A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(documents, earlier, preexec_fn=listen) as first:
        while not (earlier / "work/ingest").exists():
            assert first.poll() is None
            time.sleep(0.005)
        second = cpcore("run", documents, "--categories", CATEGORIES, "--out", earlier)
        first.send_signal(signal.SIGINT)
        assert "Traceback" not in first.communicate()[1]
    assert first.returncode == 130
    assert_refused(second, "Another run")


def test_a_full_disk_keeps_the_earlier_results(earlier, documents, runs):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    # The stages are there already, so the disk fills while the results are written.
    shutil.copytree(runs["lexical"] / "work", earlier / "work")
    with start(documents, earlier, preexec_fn=fill_up) as process:
        log = process.communicate()[1]
    assert (process.returncode, "free space" in log, "Traceback" in log) == (2, True, False)


def publish(folder, version):
    with holding(folder), replacing_all(folder, NAMES) as new:
        for name in NAMES:
            (new / name).write_text(version)


def standing(folder):
    return [(folder / name).read_text() for name in NAMES if (folder / name).exists()]


@pytest.mark.parametrize("step", range(8))
def test_a_kill_at_any_step_of_publishing_mixes_no_runs_and_is_undone(tmp_path, step):
    publish(tmp_path, "old")
    with pytest.MonkeyPatch.context() as patch:
        rename, steps, killed = Path.rename, iter(range(99)), tmp_path.with_name(f"killed{step}")

        def copy_first(path, target):
            if next(steps) == step:  # What a kill at this moment would leave.
                shutil.copytree(tmp_path, killed)
            return rename(path, target)

        patch.setattr(Path, "rename", copy_first)
        publish(tmp_path, "new")
    assert standing(tmp_path) == ["new"] * 3
    assert len(set(standing(killed))) <= 1
    assert (killed / "report").exists() == (len(standing(killed)) == 3)
    with holding(killed):
        assert standing(killed) == ["old"] * 3


@pytest.mark.parametrize("name", ["report.html", "predictions.parquet", "model/notes.txt"])
def test_a_folder_with_other_files_loses_nothing(documents, tmp_path, name):
    (mine := tmp_path / name).parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    assert_refused(
        cpcore("run", documents, "--categories", CATEGORIES, "--out", tmp_path), "Move it"
    )
    assert (list(contents(tmp_path)), mine.read_text()) == ([Path(name)], "mine")


@pytest.mark.parametrize(
    ("name", "opening", "repeated"),
    [
        ("a.csv.gz", b"text\n", b"a"),
        ("a.csv.gz", b'text\n"', b"line\n"),
        ("a.jsonl.gz", b'{"text": "', b"a"),
        ("in/a.txt.gz", b"", b"a"),
    ],
)
def test_a_compressed_file_that_expands_past_the_limit(tmp_path, name, opening, repeated):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    # Members of a gzip file follow each other, so this is ten gigabytes or more.
    path.write_bytes(gzip.compress(opening) + gzip.compress(repeated * 10**7) * 1_000)
    with pytest.raises(CpcoreError, match="limit"):
        read(tmp_path / Path(name).parts[0])


def test_a_workbook_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    (path := tmp_path / "a.xlsx").write_bytes(FORMS["a.xlsx"])
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2 * path.stat().st_size)
    with pytest.raises(CpcoreError, match="unpacks to more"):
        read(path)


LAUGHS = "- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("c.yaml", b"[" * 100_000, "limit of 30 levels"),
        ("c.yaml", LAUGHS.encode(), "limit of 200,000 values"),
        ("c.txt.gz", gzip.compress(b"a" * 10**7), "limit of 4,000,000 characters"),
        ("c.csv", b"name\n" + b"a\n" * 3_000, "limit of 2,000 categories"),
    ],
    ids=["depth", "aliases", "size", "count"],
)
def test_a_categories_file_past_a_limit(tmp_path, name, content, words):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(CpcoreError, match=words):
        read_categories(path)
