"""A job's audit rows, one at a time, for the Answer view."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.columns import Row
from cpcore.io.stamps import text_digest
from cpcore.jobs.answers import Answer, Answers, key_of, offered_digest
from cpcore.jobs.partitions import Partitions
from cpcore.jobs.registry import Registry
from cpcore.jobs.set_aside import SetAside
from cpcore.jobs.store_format import open_for_writing
from cpcore.jobs.stored_models import about_version
from cpcore.review.cards import checked_labels, plain_card, view_of
from cpcore.review.naming import Naming
from cpcore.spec.errors import InputError
from cpcore.spec.times import timestamp


class AuditQueue:
    """A card's id is its interval's name, a slash and the document's id."""

    def __init__(self, job_folder: str) -> None:
        self._folder, self._records = job_folder, Partitions.of_intervals(job_folder)
        self._answers, self._set_aside = Answers(job_folder), SetAside(job_folder)

    def waiting(self) -> Iterator[tuple[str, str, str]]:
        """Each unanswered row's interval, id and text. The newest interval comes first."""
        answered = self._answers.keys()
        # An interval's texts are set aside just before its record is written.
        for interval in filter(self._records.record, self._set_aside.intervals()):
            for id_, text in self._set_aside.texts(interval).items():
                if key_of(id_, interval) not in answered:
                    yield interval, id_, text

    def next(self, _tab: str) -> Row:
        if not (row := next(self.waiting(), None)):
            return view_of(None, None, "No audit row is waiting. The next interval brings more.")
        interval, id_, text = row
        status = "Each answer is saved as it is given. Stop whenever you like."
        return view_of(self._taxonomy(interval), plain_card(f"{interval}/{id_}", text), status)

    def answer(self, card: str, labels: Sequence[str] | None) -> None:
        interval, _, id_ = card.partition("/")
        texts = self._set_aside.texts(interval) if interval.isalnum() else {}
        if id_ not in texts:
            raise InputError("That text is no longer set aside. Load the page again.")
        taxonomy, text = self._taxonomy(interval), texts[id_]
        ids = (
            None
            if labels is None
            else sorted(Naming(taxonomy).ids(checked_labels(labels, taxonomy)))
        )
        offered, now = offered_digest(taxonomy.classes), timestamp(datetime.now(UTC))
        open_for_writing(self._folder)
        kept = "" if ids is None else text  # A skipped text still follows retention.
        self._answers.add(Answer(id_, kept, text_digest(text), ids, interval, now, offered))

    def undo(self, card: str) -> None:
        interval, _, id_ = card.partition("/")
        self._answers.remove(key_of(id_, interval))

    def delete(self, key: str) -> None:
        """An answer, and every copy of its text that the audit holds."""
        if (answer := self._answers.get(key)) and answer.interval:
            others = [id_ for id_ in self._set_aside.texts(answer.interval) if id_ != answer.id]
            self._set_aside.keep(answer.interval, others, {})
        self._answers.remove(key)

    def _taxonomy(self, interval: str) -> Taxonomy:
        """Of the model that labelled the interval, since the answer measures that one."""
        if not (record := self._records.record(interval)):
            raise InputError("This interval's run is not done yet. Load the page again later.")
        return Taxonomy(about_version(Registry(self._folder), record.model).categories)
