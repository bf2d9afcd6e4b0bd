"""Open a registry's versions. The registry itself stays light, for sensors and pages."""

from cpcore.io.storage import local_copy
from cpcore.jobs.registry import Registry
from cpcore.model.fitted import About, Model
from cpcore.model.storage import MANIFEST, load_about, load_model


def load_version(registry: Registry, id_: str) -> Model:
    with local_copy(registry.model_url(id_)) as folder:
        return load_model(folder)


def about_version(registry: Registry, id_: str) -> About:
    """It fetches none of the weights."""
    with local_copy(f"{registry.model_url(id_)}/{MANIFEST}") as manifest:
        return load_about(manifest.parent)
