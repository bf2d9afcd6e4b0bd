"""Open a registry's versions. The registry itself stays light, for sensors and pages."""

from cpcore.files import local_copy
from cpcore.model.fitted import Model
from cpcore.model.storage import load_model
from cpcore.operations.registry import Registry


def load_version(registry: Registry, id_: str) -> Model:
    with local_copy(registry.model_url(id_)) as folder:
        return load_model(folder)
