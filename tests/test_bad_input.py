"""A user's mistake exits 2 with one message, and leaves earlier results untouched."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from cpcore.neural.files import JUDGE, MINILM, download
from tests.conftest import CATEGORIES, cpcore


def assert_refused(outcome, *words):
    assert outcome.code == 2
    assert outcome.err.count("Error:") == 1
    assert "Traceback" not in outcome.err
    assert all(word in outcome.err for word in words), outcome.err


@pytest.mark.parametrize(
    ("rows", "categories", "words"),
    [
        (None, "- cars", ["in.csv does not exist"]),
        ("text\na", None, ["names.yaml", "Check the path"]),
        (
            "body,title\nthe car broke down,a car that broke",
            "- cars",
            ["no column 'text'", "--text-column"],
        ),
        ("id,text\n1,a\n1,b", "- cars", ["duplicate ids", "--id-column"]),
        ("id,text\n1,\n2, ", "- cars", ["Every document is empty"]),
        ("text\na", "- cars\n- ''", ["empty name"]),
        ("text\na", "- cars\n- cars", ["duplicate", "Remove or rename"]),
        ("text\na", "- {name: cars, senses: [car.n.9]}", ["unknown WordNet sense", "car.n.01"]),
    ],
)
def test_bad_documents_or_categories(earlier, tmp_path, rows, categories, words):
    paths = {tmp_path / "in.csv": rows, tmp_path / "names.yaml": categories}
    for path, content in paths.items():
        if content:
            path.write_text(content)
    source, names = paths
    assert_refused(cpcore("run", source, "--categories", names, "--out", earlier), *words)
    assert_refused(cpcore("fit", source, "--categories", names, "--out", earlier / "model"), *words)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        (["--seed", "-1"], "seed"),
        (["--preset", "best"], "lexical"),
        (["--encoding", "klingon"], "Unknown encoding"),
        (["--wordnet", "nowhere"], "--wordnet"),
        (["--work-dir", "nonsense://x"], "--work-dir"),
    ],
)
def test_bad_options(earlier, documents, options, word):
    outcome = cpcore("run", documents, "--categories", CATEGORIES, "--out", earlier, *options)
    assert_refused(outcome, word)


def test_a_fault_in_the_last_row_keeps_the_earlier_predictions(earlier, tmp_path):
    rows = "".join(f"{number},a tree\n" for number in [*range(5_000), 0])
    (source := tmp_path / "in.csv").write_text(f"id,text\n{rows}")
    outcome = cpcore("predict", earlier / "model", source, "--out", earlier / "predictions.parquet")
    assert_refused(outcome, "duplicate ids")


def edit_manifest(change):
    def damage(model):
        manifest = json.loads((model / "model.json").read_text())
        change(manifest)
        (model / "model.json").write_text(json.dumps(manifest))

    return damage


def flip_a_bit(model):
    content = bytearray((model / "student_terms.parquet").read_bytes())
    content[len(content) // 2] ^= 1
    (model / "student_terms.parquet").write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "word"),
    [
        (flip_a_bit, "damaged"),
        (lambda model: (model / "rules.parquet").unlink(), "damaged"),
        (lambda model: (model / "model.json").write_text("{"), "damaged"),
        (lambda model: (model / "model.json").write_text("[]"), "damaged"),
        (edit_manifest(lambda manifest: manifest["about"]["categories"].pop()), "damaged"),
        (edit_manifest(lambda manifest: manifest["sha256"].pop("student_head")), "damaged"),
        (edit_manifest(lambda manifest: manifest.update(cpcore_model_format=99)), "Upgrade cpcore"),
        (shutil.rmtree, "not a cpcore model"),
    ],
)
def test_a_damaged_or_newer_model(earlier, documents, tmp_path, damage, word):
    damage(model := shutil.copytree(earlier / "model", tmp_path / "copy"))
    assert_refused(
        cpcore("predict", model, documents, "--out", earlier / "predictions.parquet"), word
    )
    assert_refused(cpcore("explain", model, "a tree"), word)


def test_an_output_never_replaces_the_input_or_other_files(earlier, documents, tmp_path):
    model, predictions = earlier / "model", earlier / "predictions.parquet"
    names = ("--categories", CATEGORIES)
    assert_refused(cpcore("predict", model, predictions, "--out", predictions), "overlaps")
    assert_refused(cpcore("run", predictions, *names, "--out", earlier), "overlaps")
    assert_refused(cpcore("run", tmp_path, *names, "--out", earlier), "overlaps")
    assert_refused(cpcore("run", documents, *names, "--out", predictions), "is a file")
    assert_refused(cpcore("fit", documents, *names, "--out", earlier), "no part of a cpcore model")
    assert_refused(cpcore("predict", model, documents, "--out", earlier / "report.html"), ".csv")


def offline(cache, *arguments):
    environment = {**os.environ, "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "cpcore", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("command", ["run", "predict", "download"])
def test_an_encoder_that_cannot_be_downloaded(earlier, documents, tmp_path, command):
    (easy := tmp_path / "easy.csv").write_text("text\ntropical shrub with yellow flowers\n")
    arguments = {
        "run": [documents, "--categories", CATEGORIES, "--out", earlier],
        "predict": [earlier / "model", easy, "--out", earlier / "predictions.parquet"],
        "download": [],
    }
    done = offline(tmp_path / "empty", command, *arguments[command])
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Error: Cannot download the model Xenova/")
    assert "Traceback" not in done.stderr


def test_a_judge_that_cannot_be_downloaded_stops_a_fit_and_no_prediction(
    earlier, documents, tmp_path
):
    repository = download(MINILM).parents[1]
    shutil.copytree(repository, tmp_path / repository.name)
    done = offline(tmp_path, "run", documents, "--categories", CATEGORIES, "--out", earlier)
    assert done.returncode == 2
    assert f"Cannot download the model {JUDGE.repository}" in done.stderr
    assert "Harvest" not in done.stderr
    assert offline(tmp_path, "explain", earlier / "model", "Parisians").returncode == 0


def test_a_copied_cache_serves_offline_until_its_weights_change(tmp_path):
    repository = download(MINILM).parents[1]
    copy = shutil.copytree(repository, tmp_path / repository.name)
    judge = download(JUDGE).parents[1]
    (tmp_path / judge.name).symlink_to(judge)
    assert offline(tmp_path, "download").returncode == 0
    next(copy.glob("snapshots/*/onnx/*.onnx")).write_bytes(b"other weights")
    assert "damaged" in offline(tmp_path, "download").stderr


def test_lexical_needs_no_download(documents, tmp_path):
    options = ["--categories", CATEGORIES, "--out", tmp_path / "out", "--preset", "lexical"]
    assert offline(tmp_path / "empty", "run", documents, *options).returncode == 0
