"""What can be checked of docker/ with no engine."""

import json
import shutil
import subprocess
import sys

import pytest

from stack.servers import program
from tests.conftest import ROOT
from tests.production.conftest import installed


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "docker", tmp_path / "docker", ignore=lambda *_: [".env"])


def compose(folder):
    with installed():
        command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


def test_nothing_starts_without_its_own_secrets(folder):
    refused = compose(folder)
    assert refused.returncode
    assert "run docker/make_env.py" in refused.stderr


def test_the_compose_file_is_valid_and_stays_on_loopback(folder):
    subprocess.run([sys.executable, folder / "make_env.py"], check=True)
    secrets = (folder / ".env").read_text()
    assert subprocess.run([sys.executable, folder / "make_env.py"], capture_output=True).returncode
    assert (folder / ".env").read_text() == secrets
    checked = compose(folder)
    assert (checked.returncode, checked.stderr) == (0, "")
    services = json.loads(checked.stdout)["services"].values()
    assert [port["host_ip"] for each in services for port in each.get("ports", [])] == [
        "127.0.0.1"
    ] * 3
