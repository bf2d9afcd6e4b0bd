"""The installed package, away from the checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import CATEGORIES, ROOT


def call(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_pins_satisfy_the_packages_requirements():
    pins = dict(re.findall(r"(?m)^(.+?)==([^;\n]+)", (ROOT / "requirements.txt").read_text()))
    pins = {canonicalize_name(name): version for name, version in pins.items()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    for wanted in map(Requirement, project["dependencies"] + extras):
        assert wanted.name == "cpcore" or pins[canonicalize_name(wanted.name)] in wanted.specifier


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(runs, documents, origin, tmp_path):
    source = tmp_path / "source"
    for name in ("cpcore", "plugins"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--wheel", cwd=source)
        package = next(source.glob("dist/*.whl"))
    else:
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
            call("git", *arguments, cwd=source)
        package = f"git+{source.as_uri()}"
    venv.create(home := tmp_path / "venv", with_pip=True)
    call(home / "bin/pip", "install", "--no-deps", package, cwd=tmp_path)
    shutil.rmtree(source)
    # Borrow the dependencies, which would take a minute to install. Their .pth files are not read,
    # so the checkout stays out of reach.
    site = next(home.glob("lib/*/site-packages"))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = call(home / "bin/python", "-c", "import cpcore; print(cpcore.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(home)
    call(
        home / "bin/cpcore",
        "run",
        documents,
        "--categories",
        CATEGORIES,
        "--out",
        "out",
        cwd=tmp_path,
    )
    expected = pd.read_parquet(runs["default"] / "predictions.parquet")
    assert pd.read_parquet(tmp_path / "out/predictions.parquet").equals(expected)
    pages = ["workbench/static/answer.js", "report/templates/workbench.html.jinja"]
    plugin = ["pages/static/audit.js", "pages/templates/job.html.jinja"]
    assert all((site / "cpcore" / name).is_file() for name in pages)
    assert all((site / "cpcore_airflow" / name).is_file() for name in plugin)
