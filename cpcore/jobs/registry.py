"""A job's model versions, and the log of which one is live.

A version is named by its content and never changes. A release is one small file, so a model goes
live at once or not at all, and the log is only ever added to.
"""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from cpcore.io.storage import Folder
from cpcore.pipeline.work import sortable_name
from cpcore.spec.errors import GateError, InputError
from cpcore.spec.times import timestamp

PREVIOUS = "previous"
_RECORD = "version.json"


@dataclass(frozen=True)
class Check:
    name: str
    found: str
    passed: bool


@dataclass(frozen=True)
class Version:
    id: str
    created: str
    categories: str  # a digest of the list
    sampled: int
    shares: dict[str, float]  # of the sampled documents, by label; "" for none
    checks: list[Check]
    # An `Accuracy`'s fields. DAG files import this module, and that class needs numpy.
    accuracy: dict[str, float | str] | None = None


@dataclass(frozen=True)
class Release:
    version: str
    since: str
    run: str
    rollback: bool
    relabel: bool  # the labels written before it are now wrong


def is_held(releases: list[Release]) -> bool:
    """Whether the last release went back to an earlier model."""
    return any(releases[-1].rollback and x.version == releases[-1].version for x in releases[:-1])


class Registry:
    def __init__(self, job_folder: str) -> None:
        self.models = Folder(job_folder) / "models"
        self._releases = Folder(job_folder) / "releases"

    def releases(self) -> list[Release]:
        """The oldest first."""
        return [Release(**self._releases.read_json(name)) for name in self._releases.names()]

    def live(self) -> Release | None:
        names = self._releases.names()
        return Release(**self._releases.read_json(names[-1])) if names else None

    def versions(self) -> list[Version]:
        """The newest first. One that is still being written has no record yet."""
        found = filter(None, map(self._read, self.models.names()))
        return sorted(found, key=lambda version: version.created, reverse=True)

    def version(self, id_: str) -> Version:
        if id_.isalnum() and (version := self._read(id_)):
            return version
        known = ", ".join(each.id for each in self.versions()[:10]) or "none"
        raise InputError(f"There is no model version {id_!r}. The latest are: {known}.")

    def model_url(self, id_: str) -> str:
        return (self.models / self.version(id_).id / "model").url

    def add(self, version: Version, content: Path) -> None:
        """A model that is trained again gets the record of its latest gate."""
        folder = self.models / version.id
        if not self._read(version.id):
            folder.upload(content)
        folder.write_json(_RECORD, asdict(version))

    def remove(self, id_: str) -> None:
        (self.models / id_).remove(_RECORD)
        self.models.remove(id_)

    def publish(self, id_: str, run: str, compared_with: str | None) -> Release:
        """`compared_with` is the `since` of the release that was live at the gate."""
        live = self.live()
        if live and live.version == id_:
            return live
        if (live and live.since) != compared_with:
            raise GateError(
                f"The live model changed after {id_} passed its gate, so it stays. Train again."
            )
        changed = live and self.version(live.version).categories != self.version(id_).categories
        return self._release(id_, run, rollback=False, relabel=bool(changed))

    def roll_back(self, target: str, run: str) -> Release:
        """To `PREVIOUS`, or to any stored version, even one that the gate refused."""
        live = self.live()
        if live and (live.run == run or live.version == target):
            return live  # A retry must not go back twice.
        if target == PREVIOUS and not (target := self.previous() or ""):
            raise InputError("No model was live before this one. Name a version.")
        return self._release(target, run, rollback=True, relabel=bool(live))

    def objection_to(self, id_: str) -> str | None:
        """Why the history keeps a version out. Only a person replaces what a person restored."""
        order = self.releases()
        if any(new.rollback and old.version == id_ for old, new in pairwise(order)):
            return "this very model was rolled back"
        return "a rollback holds the live model" if is_held(order) else None

    def previous(self) -> str | None:
        """What was live before the live version first was, so never one just rolled back from."""
        order = [release.version for release in self.releases()]
        return order[first - 1] if order and (first := order.index(order[-1])) else None

    def _release(self, id_: str, run: str, rollback: bool, relabel: bool) -> Release:
        moment = datetime.now(UTC)
        if live := self.live():
            # Workers' clocks differ, and the order of releases decides whose labels stand.
            moment = max(moment, datetime.fromisoformat(live.since) + timedelta(milliseconds=1))
        release = Release(self.version(id_).id, timestamp(moment), run, rollback, relabel)
        self._releases.write_json(f"{sortable_name(moment)}.json", asdict(release))
        return release

    def _read(self, id_: str) -> Version | None:
        fields = (self.models / id_).read_json(_RECORD)
        if fields is None:
            return None
        return Version(**fields | {"checks": [Check(**check) for check in fields["checks"]]})
