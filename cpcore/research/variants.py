"""The settings that the study of Contextual Preferences compares."""

from dataclasses import replace

from cpcore.spec.paper import PaperSettings

SEEDS = 5
PAPER = "The paper's model"
_PAPER = PaperSettings(mined_rules=0, smooth_priors=False)

VARIANTS = {
    PAPER: _PAPER,
    "Filter on all three scores": replace(_PAPER, combine="filter"),
    "Smoothed priors": replace(_PAPER, smooth_priors=True),
    "Cohyponym negatives": replace(_PAPER, cohyponyms_for="both"),
    "Cohyponym negatives for C_r only": replace(_PAPER, cohyponyms_for="rules"),
    "Sentence features": replace(_PAPER, context="sentence"),
    "No local features": replace(_PAPER, window=0),
    "Cosine": replace(_PAPER, similarity="cosine"),
    "One C_h for each part of a name": replace(_PAPER, split_names=True),
    "Supervised by a sample": replace(_PAPER, supervised=True),
    "Tuned on a sample": replace(_PAPER, tune=True),
    "The preset: smoothed, with mined rules": PaperSettings(),
}
