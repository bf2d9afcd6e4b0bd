import contextlib
import io
import os
import shutil
import sys
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from benchmarks.remembered import remember_logits
from cpcore import NameClassifier
from cpcore.cli.main import main
from cpcore.lexicon.relations import Thesaurus
from cpcore.text.analysers import analyser_for
from cpcore.text.wordnet import load_wordnet
from examples.glosses import CATEGORIES, glosses

ROOT = Path(__file__).parent.parent
PRESETS = ["default", "lexical", "paper"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


def cpcore(*arguments):
    """Run the command line in this process, which already has WordNet loaded."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["cpcore", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Outcome(stop.value.code, out.getvalue(), err.getvalue())


def run(documents, out, *options, categories=CATEGORIES):
    outcome = cpcore("run", documents, "--categories", categories, "--out", out, *options)
    assert outcome.code == 0, outcome.err
    return outcome


def contents(folder):
    """Each file's digest, but for stage artifacts and the lock. pytest is slow to diff bytes."""
    files = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: sha256(path.read_bytes()).hexdigest()
        for name, path in files.items()
        if name.parts[0] not in {"work", ".cpcore.lock"}
    }


def missing(reason):
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def _remembered_verdicts(tmp_path_factory):
    """Many tests put the same questions to the judge. It is still the real one that answers."""
    own = tmp_path_factory.getbasetemp()
    remember_logits(own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own)


@pytest.fixture(scope="session")
def shared():
    data = ROOT.parent / "shared" / "data"
    if not data.is_dir():
        missing("the research corpora in ../shared/data are not here")
    return data


@pytest.fixture(scope="session")
def encoders():
    if not find_spec("sentence_transformers"):
        missing("sentence-transformers is not installed: run `make encoders`")


@pytest.fixture(scope="session")
def analyser():
    return analyser_for(None)


@pytest.fixture(scope="session")
def thesaurus(analyser):
    return Thesaurus(load_wordnet(None), analyser)


@pytest.fixture(scope="session")
def frame():
    return pd.DataFrame(glosses(1_200))


@pytest.fixture(scope="session")
def documents(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "glosses.parquet"
    frame.to_parquet(path)
    return path


@pytest.fixture(scope="session")
def runs(documents, tmp_path_factory):
    """A finished run of each preset. Tests must not change them."""
    folders = {preset: tmp_path_factory.mktemp(preset) for preset in PRESETS}
    for preset, folder in folders.items():
        run(documents, folder, "--preset", preset)
    return folders


@pytest.fixture(scope="session")
def models(runs):
    return {preset: NameClassifier.load(folder / "model") for preset, folder in runs.items()}


@pytest.fixture(scope="session")
def work(runs, tmp_path_factory):
    """A work folder that holds the default run's stages, for later fits to reuse."""
    return shutil.copytree(runs["default"] / "work", tmp_path_factory.mktemp("reused") / "work")


@pytest.fixture(scope="session")
def fit(frame, work):
    def fitted(categories, **options):
        return NameClassifier(categories, work_dir=work, **options).fit(frame)

    return fitted


@pytest.fixture
def earlier(runs, tmp_path):
    """A folder of results that must be the same when the test ends."""
    folder = shutil.copytree(
        runs["default"], tmp_path / "out", ignore=shutil.ignore_patterns("work")
    )
    yield folder
    assert contents(folder) == contents(runs["default"])
