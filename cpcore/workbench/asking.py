"""Which text to ask about next, and keeping the answers."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from cpcore.io.columns import Row
from cpcore.io.examples import CHOSEN, DRAWN, MAX_EXAMPLES, RANDOM
from cpcore.review.cards import checked_labels, plain_card, suggesting_card, view_of
from cpcore.review.sheet import audit_rank
from cpcore.spec.errors import InputError
from cpcore.workbench.session import Session

_RANDOM_SHARE = 1 / 3
_LEASE_SECONDS = 120


class Asking:
    def __init__(self, session: Session) -> None:
        self._session, self._pile, self._project = session, session.pile, session.project
        self._shown: dict[str, str] = {}  # how each text that was shown had been drawn, by id
        self._leases: dict[str, tuple[str, float]] = {}  # by tab
        self._skipped: set[str] = set()

    def next(self, tab: str) -> Row:
        with self._session.lock:
            taxonomy, live = self._session.taxonomy, self._session.live
            if not taxonomy:
                return view_of(None, None, "Add some categories first.")
            picked = next(self._candidates(tab), None)
            if picked:
                self._shown[picked[0]] = picked[1]
                self._leases[tab] = picked[0], time.monotonic() + _LEASE_SECONDS
        if not picked:
            return view_of(taxonomy, None, "There is nothing left to answer.")
        text = self._pile.text(self._pile.row_of[id_ := picked[0]])
        if picked[1] == RANDOM or not live:
            return view_of(taxonomy, plain_card(id_, text), self._status)
        card = suggesting_card(live.model, id_, text, live.probabilities(text), live.encoded)
        return view_of(taxonomy, card, self._status)

    def answer(self, id_: str, labels: Sequence[str] | None) -> None:
        with self._session.lock:
            if id_ not in self._shown:
                raise InputError("The workbench was started again since. Answer the next text.")
            if self._project.answers.get(id_, {}).get("labels"):
                raise InputError("That text was answered in another tab, and that answer stands.")
            # A skipped audit row is kept, blank, since it biases the audit.
            if labels is not None or self._shown[id_] == RANDOM:
                self._keep([id_], labels, self._shown[id_])
            self._skipped.add(id_)

    def correct(self, ids: Sequence[str], labels: Sequence[str]) -> None:
        with self._session.lock:
            if unknown := [id_ for id_ in ids if id_ not in self._pile.row_of]:
                raise InputError(f"No document has the id {unknown[0]!r}.")
            self._keep(list(dict.fromkeys(ids)), labels, CHOSEN)

    def undo(self, id_: str) -> None:
        with self._session.lock:
            kept = (row for row in self._project.answers.values() if row["id"] != id_)
            self._project.save(self._project.categories, kept)
            self._skipped.discard(id_)
            self._session.answers_changed()

    def _keep(self, ids: list[str], labels: Sequence[str] | None, drawn: str) -> None:
        answers, taxonomy = self._project.answers, self._session.taxonomy
        if not taxonomy or len(answers) + len(ids) > MAX_EXAMPLES:
            raise InputError(f"Answers need categories, and the limit is {MAX_EXAMPLES:,}.")
        given = None if labels is None else checked_labels(labels, taxonomy)
        texts = (self._pile.text(self._pile.row_of[id_]) for id_ in ids)
        # A row that an audit drew stays the audit's when it is corrected.
        how = (RANDOM if answers.get(id_, {}).get(DRAWN) == RANDOM else drawn for id_ in ids)
        keys, rows = ("id", "text", DRAWN), zip(ids, texts, how, strict=True)
        self._project.answer([dict(zip(keys, x, strict=True), labels=given) for x in rows])
        self._session.answers_changed()

    def _candidates(self, tab: str) -> Iterator[tuple[str, str]]:
        """Until the first fit is done, all are random."""
        answers, now, live = self._project.answers, time.monotonic(), self._session.live
        busy = {id_ for own, (id_, end) in self._leases.items() if own != tab and end > now}
        random = ((self._pile.ids[row], RANDOM) for row in self._random_order)
        chosen = ((self._pile.ids[row], CHOSEN) for row in (live.queue() if live else ()))
        is_due = self._counts[1] < _RANDOM_SHARE * (self._counts[0] + 1) - 0.5
        for id_, drawn in chain(random, chosen) if is_due else chain(chosen, random):
            if answers.get(id_, {}).get("labels") or id_ in busy or id_ in self._skipped:
                continue
            if self._pile.text(self._pile.row_of[id_]).strip():
                yield id_, drawn

    @cached_property
    def _random_order(self) -> list[int]:
        seed = self._session.settings.seed
        return list(np.argsort(np.array([audit_rank(seed, x) for x in self._pile.ids], np.uint64)))

    @property
    def _counts(self) -> tuple[int, int]:
        given = [row for row in self._project.answers.values() if row["labels"]]
        return len(given), sum(row[DRAWN] == RANDOM for row in given)

    @property
    def _status(self) -> str:
        return "{:,} answers saved, {:,} of them for the audit.".format(*self._counts)
