"""The stage graph, as data. Every front end runs these stages, in an order that this one allows."""

from dataclasses import dataclass

from cpcore.spec.settings import Preset

_ALL = frozenset(Preset)
_BOOTSTRAPPED = _ALL - {Preset.PAPER}


@dataclass(frozen=True)
class Stage:
    name: str
    title: str
    inputs: tuple[str, ...] = ()  # the stages that it reads
    reads: tuple[str, ...] = ()  # `documents`, `categories`, and the fields of Settings
    sharded: bool = False
    presets: frozenset[Preset] = _ALL


_CORPUS = ("analyse", "vocabulary")
_TRAINING = (*_CORPUS, "harvest")
_CONTEXT = (*_CORPUS, "sample", "train_categories", "train_rules", "priors")
_FITTING = ("categories", "preset", "paper", "limits", "seed")

STAGES = (
    Stage("ingest", "Read documents", reads=("documents",)),
    Stage("analyser", "Load WordNet", reads=("wordnet",)),
    Stage("rules", "Derive rules", ("analyser",), ("categories", "wordnet", "paper")),
    Stage("sample", "Sample texts", ("ingest",), ("limits", "seed")),
    Stage("analyse", "Analyse", ("sample", "analyser")),
    Stage("index", "Index", ("analyse",)),
    Stage("vocabulary", "Choose terms", ("analyse", "rules"), ("limits",)),
    Stage("queries", "Write queries", (*_CORPUS, "analyser", "rules"), ("wordnet", "paper")),
    Stage("harvest", "Harvest examples", (*_CORPUS, "index", "queries"), ("paper", "seed"), True),
    Stage("train_categories", "Train category classifiers", _TRAINING, ("paper",), True),
    Stage("train_rules", "Train rule classifiers", _TRAINING, ("paper",), True),
    Stage(
        "priors", "Estimate rule priors", (*_CORPUS, "rules", "train_categories"), ("paper", "seed")
    ),
    Stage("evidence", "Judge matches", _CONTEXT, _FITTING, True, _BOOTSTRAPPED),
    Stage("encode", "Encode texts", ("sample",), ("limits",), True, frozenset({Preset.DEFAULT})),
    Stage(
        "bootstrap",
        "Teach the student",
        (*_CONTEXT, "rules", "evidence", "encode"),
        _FITTING,
        presets=_BOOTSTRAPPED,
    ),
    Stage("model", "Assemble the model", (*_CONTEXT, "analyser", "bootstrap"), _FITTING),
    Stage("predict", "Predict", ("ingest", "model", "sample", "encode"), sharded=True),
    Stage("report", "Write the report", ("model", "predict")),
)


def stages_for(preset: Preset, last: str = "report") -> list[Stage]:
    """The preset's stages in running order, up to and including `last`."""
    stages = [stage for stage in STAGES if preset in stage.presets]
    return stages[: [stage.name for stage in stages].index(last) + 1]
