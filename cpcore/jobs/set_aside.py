"""The texts of each interval's audit rows, which wait there for an answer."""

from datetime import UTC, datetime

from cpcore.io.storage import Folder
from cpcore.spec.times import timestamp


class SetAside:
    def __init__(self, job_folder: str) -> None:
        self._folder = Folder(job_folder) / "audit"

    def intervals(self) -> list[str]:
        """The newest first."""
        return [name.removesuffix(".json") for name in reversed(self._folder.names())]

    def texts(self, interval: str) -> dict[str, str]:
        """By id."""
        return {row["id"]: row["text"] for row in self._rows(interval)}

    def keep(self, interval: str, ids: list[str], new_texts: dict[str, str]) -> None:
        """Only these ids' texts stay. One that was already here keeps its age."""
        now, earlier = timestamp(datetime.now(UTC)), self._rows(interval)
        rows = {id_: {"id": id_, "text": text, "since": now} for id_, text in new_texts.items()}
        rows |= {x["id"]: x for x in earlier if new_texts.get(x["id"], x["text"]) == x["text"]}
        self._write(interval, [rows[id_] for id_ in ids if id_ in rows])

    def clear(self, before: datetime) -> list[str]:
        """Returns the intervals that lost a text."""
        cleared = []
        for interval in self.intervals():
            rows = self._rows(interval)
            if len(kept := [row for row in rows if row["since"] >= timestamp(before)]) < len(rows):
                self._write(interval, kept)
                cleared.append(interval)
        return cleared

    def _rows(self, interval: str) -> list[dict[str, str]]:
        return self._folder.read_json(f"{interval}.json") or []

    def _write(self, interval: str, rows: list[dict[str, str]]) -> None:
        if rows:
            self._folder.write_json(f"{interval}.json", rows)
        else:
            self._folder.remove(f"{interval}.json")
