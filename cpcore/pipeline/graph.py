"""The stage graph, as data. Every front end runs these stages, in an order that this one allows."""

from dataclasses import dataclass

from cpcore.spec.settings import Preset

_ALL = frozenset(Preset)
_TAUGHT = _ALL - {Preset.PAPER}
_ENCODED = frozenset({Preset.DEFAULT})


@dataclass(frozen=True)
class Stage:
    name: str
    module: str  # in `stages`. It has a function of the stage's name.
    title: str
    group: str  # its task group under a scheduler
    inputs: tuple[str, ...] = ()  # the stages that it reads
    reads: tuple[str, ...] = ()  # the fields of Job, and of its Settings
    sharded: bool = False
    presets: frozenset[Preset] = _ALL
    aside: bool = False  # it fills the cores that the next stages leave idle, and uses no BLAS


_CORPUS = ("analyse", "vocabulary")
_TRAINING = (*_CORPUS, "harvest")
_LISTED = (*_CORPUS, "sample", "train_categories", "train_rules", "priors")
_CONTEXT = (*_LISTED, "mine")
_VIEWED = (*_CONTEXT, "analyser", "rules", "evidence", "encode")
_WORDNET = ("wordnet", "paper")
_DRAWS = ("paper", "seed")
_SAMPLING = ("limits", "seed", "trims", "assumes_english", "supervision")
_LANGUAGE = ("wordnet", "language", "rules")
_ENCODING = ("limits", "encoder")
_FITTING = ("categories", "preset", "paper", "limits", "seed")

STAGES = (
    Stage("ingest", "prepare", "Read documents", "preprocess", reads=("documents",)),
    Stage("analyser", "language", "Recognise the language", "preprocess", ("ingest",), _LANGUAGE),
    Stage("sample", "prepare", "Sample texts", "preprocess", ("ingest", "analyser"), _SAMPLING),
    Stage(
        "encode",
        "prepare",
        "Encode texts",
        "views",
        ("analyser", "sample"),
        _ENCODING,
        True,
        _ENCODED,
        aside=True,
    ),
    Stage("analyse", "prepare", "Analyse", "preprocess", ("sample", "analyser")),
    Stage(
        "rules",
        "from_wordnet",
        "Derive rules",
        "rules",
        ("analyser", "sample", "analyse"),
        ("categories", "rules", *_WORDNET),
    ),
    Stage("index", "prepare", "Index", "index", ("analyse",), ("engine",)),
    Stage(
        "vocabulary",
        "prepare",
        "Choose terms",
        "rules",
        ("analyser", "sample", "analyse", "rules"),
        ("limits", "categories", "examples"),
    ),
    Stage(
        "queries",
        "from_wordnet",
        "Write queries",
        "rules",
        (*_CORPUS, "analyser", "rules"),
        _WORDNET,
    ),
    Stage(
        "harvest",
        "first_step",
        "Harvest examples",
        "harvest",
        (*_CORPUS, "index", "queries"),
        (*_DRAWS, "supervision"),
        sharded=True,
    ),
    Stage(
        "train_categories",
        "training",
        "Train category classifiers",
        "train_category_classifiers",
        _TRAINING,
        ("paper",),
        sharded=True,
    ),
    Stage(
        "train_rules",
        "training",
        "Train rule classifiers",
        "train_rule_classifiers",
        _TRAINING,
        ("paper",),
        sharded=True,
    ),
    Stage(
        "priors",
        "first_step",
        "Estimate rule priors",
        "priors",
        (*_CORPUS, "rules", "train_categories"),
        _DRAWS,
    ),
    Stage("mine", "mining", "Mine rules", "priors", (*_LISTED, "rules"), (*_DRAWS, "mined_rules")),
    Stage(
        "evidence", "first_step", "Validate matches", "views", _CONTEXT, _FITTING, presets=_TAUGHT
    ),
    Stage(
        "views",
        "second_step",
        "Self-train",
        "views",
        _VIEWED,
        (*_FITTING, "encoder"),
        presets=_TAUGHT,
    ),
    Stage("judge", "judging", "Ask the judge", "views", ("analyser", "views"), (), True, _ENCODED),
    Stage(
        "learn",
        "second_step",
        "Teach the student",
        "learn",
        (*_VIEWED, "views", "judge"),
        (*_FITTING, "encoder", "examples", "multi_label"),
        presets=_TAUGHT,
    ),
    Stage(
        "model",
        "results",
        "Assemble the model",
        "learn",
        (*_CONTEXT, "analyser", "rules", "learn"),
        (*_FITTING, "encoder", "examples", "multi_label", "min_score", "language", "columns"),
    ),
    Stage(
        "predict",
        "results",
        "Predict",
        "score",
        ("ingest", "model", "sample", "encode"),
        sharded=True,
    ),
    Stage(
        "report",
        "reporting",
        "Survey the results",
        "report",
        ("ingest", "analyser", "sample", "rules", "encode", "model", "predict"),
        ("seed",),
    ),
)


def stages_for(preset: Preset, last: str = "report") -> list[Stage]:
    """In running order: the preset's stages that `last` needs, and then `last`."""
    needed, stages = {last}, []
    for stage in reversed(STAGES):
        if stage.name in needed and preset in stage.presets:
            needed.update(stage.inputs)
            stages.append(stage)
    return stages[::-1]
