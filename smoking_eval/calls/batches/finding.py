"""Finds a batch whose creation was never confirmed. Neither maker has an idempotency header."""

import itertools
import time
from datetime import datetime, timezone
from enum import Enum

from smoking_eval.calls.batches.journal import Journal
from smoking_eval.calls.batches.remote import Remote, RemoteError
from smoking_eval.files.hashing import digest
from smoking_eval.providers.batch import Status

# A maker may still be taking in the request, or be slow to list the batch.
WATCH_S = 20.0
_LONG_AGO_S = 3600
_EARLIER_KEPT = 20


class NotFound(Enum):
    NEVER_CREATED = "it was never created"
    NOT_LISTED_YET = "it is not listed; watching a little longer before it is sent again"
    NOT_KNOWN_YET = "a running batch of the same size may be it, which only its results can tell"


def account_of(label: str, api_key: str | None) -> str:
    return digest(f"{label} {api_key}".encode())[:8]


class Finder:
    def __init__(self, remote: Remote, api_key: str | None) -> None:
        self._remote = remote
        self._api_key = api_key
        self._missed_since: dict[str, float] = {}
        self._others: set[tuple[str, str]] = set()  # (label, batch id), proved not to match

    def newest(self) -> list[str]:
        """Asked before a batch is created, so that a search for it needs no clock to agree with ours."""
        listed = () if self._remote.api.keeps_labels else self._remote.batches()
        return [status.id for status in itertools.islice(listed, _EARLIER_KEPT)]

    def find(self, journal: Journal) -> Status | NotFound:
        unknown = False
        for status in self._remote.batches():
            if status.label == journal.label:
                return status
            if status.id in journal.earlier:
                break
            if self._remote.api.keeps_labels or status.total != len(journal.requests):
                continue
            if not status.ended:
                unknown = True
            elif self._holds(status, journal):
                return status
        if unknown:
            return NotFound.NOT_KNOWN_YET
        if journal.account != account_of(journal.label, self._api_key):
            raise RemoteError("a batch may have been created under another API key, and this one sees none")
        since = self._missed_since.setdefault(journal.label, time.monotonic())
        written = datetime.fromisoformat(journal.written_at.replace("Z", "+00:00"))
        old = (datetime.now(timezone.utc) - written).total_seconds() > _LONG_AGO_S
        return (
            NotFound.NEVER_CREATED if old or time.monotonic() - since >= WATCH_S else NotFound.NOT_LISTED_YET
        )

    def _holds(self, status: Status, journal: Journal) -> bool:
        if (journal.label, status.id) in self._others:
            return False
        custom_id = next((each.custom_id for each in self._remote.results(status) if each.custom_id), None)
        if custom_id is None:
            raise RemoteError(f"batch {status.id} may be ours, but its results cannot be read")
        if custom_id.endswith(f"-{journal.label}"):
            return True
        self._others.add((journal.label, status.id))
        return False
