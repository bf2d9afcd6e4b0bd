import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from examples.reference import reference
from tests.conftest import ROOT


def test_the_tutorials_commands_work(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-eu", "-c", "\n".join(blocks)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert all(words in done.stdout for words in ("chemcals: misspelled", "plants: ambiguous"))
    assert all(
        words in done.stdout for words in ("Label: plant", "Measured accuracy", "95% interval")
    )
    assert len(pd.read_csv(tmp_path / "out/tutorial/labels.csv")) == 1_200


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text() == reference(), "Run `make reference`."


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            slugs = {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
            assert anchor in slugs, (page, anchor)
