"""The answers that a job's users gave. Each is a file, so that people can answer at once."""

from dataclasses import asdict, dataclass

from cpcore.io.storage import Folder
from cpcore.spec.hashing import stable_hash

_HELD_OUT_EVERY = 3


@dataclass(frozen=True)
class Answer:
    id: str
    text: str
    digest: str  # of the text
    labels: list[str] | None  # None where the row was skipped, and empty for a text that fits none
    interval: str | None  # that it was drawn from at random. A correction has none.
    given: str  # a timestamp
    offered: str = ""  # a digest of the categories that the person chose from

    @property
    def key(self) -> str:
        return key_of(self.id, self.interval)

    @property
    def is_held_out(self) -> bool:
        """By the text, so that no copy of it teaches either."""
        return bool(self.interval) and stable_hash("held out", self.digest) % _HELD_OUT_EVERY == 0


class Answers:
    def __init__(self, job_folder: str) -> None:
        self._folder = Folder(job_folder) / "answers"

    def all(self) -> list[Answer]:
        """The newest first."""
        answers = (Answer(**fields) for fields in self._folder.read_all_json())
        return sorted(answers, key=lambda each: (each.given, each.key), reverse=True)

    def get(self, key: str) -> Answer | None:
        fields = self._folder.read_json(f"{key}.json") if key.isalnum() else None
        return fields and Answer(**fields)

    def keys(self) -> set[str]:
        return {name.removesuffix(".json") for name in self._folder.names()}

    def add(self, answer: Answer) -> None:
        self._folder.write_json(f"{answer.key}.json", asdict(answer))

    def remove(self, key: str) -> None:
        if key.isalnum():
            self._folder.remove(f"{key}.json")


def key_of(id_: str, interval: str | None) -> str:
    return f"{stable_hash(interval, id_):016x}"


def offered_digest(category_ids: list[str]) -> str:
    return f"{stable_hash(*sorted(category_ids)):016x}"
