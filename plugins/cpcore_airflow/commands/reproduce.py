"""`cpcore reproduce contextual-preferences` as tasks: one for each corpus and variant."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory

from cpcore.io.storage import Folder, local_copy
from cpcore.pipeline.work import Reference, hand_out, new_folder, read_plan
from cpcore.research.preference_tables import preference_tables
from cpcore.research.tables import as_markdown
from cpcore.research.variants import PAPER, VARIANTS
from cpcore.spec.errors import InputError

TABLES = "contextual-preferences.md"


def start(
    corpora: Sequence[str], variants: Sequence[str], seeds: int, rules: Sequence[str], out: str
) -> list[Reference]:
    if unknown := [name for name in variants if name not in VARIANTS]:
        raise InputError(f"Unknown variant {unknown[0]!r}. Choose from: {'; '.join(VARIANTS)}.")
    names = dict.fromkeys([PAPER, *variants])
    parts = [(corpus, name) for corpus in dict.fromkeys(corpora) for name in names]
    plan = {"parts": parts, "seeds": seeds, "rules": rules, "out": out}
    return hand_out(new_folder(Folder(out) / "runs"), plan, len(parts))


def run_part(reference: Reference) -> None:
    from cpcore.pipeline.store import Store  # The other tasks fit nothing.
    from cpcore.research.contextual_preferences import run_trials

    plan = read_plan(reference)
    corpus, variant = plan["parts"][reference["shard"]]
    with local_copy(corpus) as folder, TemporaryDirectory(prefix="cpcore-") as scratch:
        trials = list(run_trials(folder, [variant], plan["seeds"], plan["rules"], Store(scratch)))
    named = [trial | {"corpus": corpus} for trial in trials]
    Folder(reference["folder"]).write_json(f"{reference['shard']}.json", named)


def write_tables(reference: Reference) -> str:
    folder = Folder(reference["folder"])
    parts = [folder.read_json(f"{part}.json") for part in range(reference["shards"])]
    if None in parts:
        raise InputError(f"A part's figures are gone from {folder.url}. Clear the whole run.")
    text = as_markdown(preference_tables([trial for part in parts for trial in part]))
    Folder(read_plan(reference)["out"]).write(TABLES, text.encode())
    return text
