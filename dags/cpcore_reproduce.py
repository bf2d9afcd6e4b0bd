"""Reproduce Tables 1 and 2 of Mirkin et al. (2011), as `cpcore reproduce` does.

Each corpus and variant is one mapped task. The tables go to `contextual-preferences.md` in `out`.
"""

from typing import Any

from airflow.sdk import Param

from cpcore.research.variants import PAPER, SEEDS, VARIANTS
from cpcore_airflow.params import optional, required, triggered_dag
from cpcore_airflow.study_tasks import add_study_tasks

OTHERS = [name for name in VARIANTS if name != PAPER]
params: dict[str, Any] = {
    "corpora": Param(type="array", title="Corpora", description="Folders or URLs, one a line."),
    "out": required("Output folder", "A path or a URL."),
    "variants": Param(OTHERS, type=["null", "array"], examples=OTHERS, title="Variants"),
    "seeds": Param(SEEDS, type="integer", minimum=1, maximum=100, title="Seeds"),
    "rules": optional("Rules", "Rules", "Rule files or rule bases, one a line.", "array"),
}

with triggered_dag("cpcore_reproduce", params, __doc__):
    add_study_tasks()
