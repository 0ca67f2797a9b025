"""One batch at its maker: upload, create, wait, collect and delete. The journal is written before each."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from smoking_eval.calls.batches.collecting import Collected, Collector
from smoking_eval.calls.batches.finding import Finder, NotFound, account_of
from smoking_eval.calls.batches.journal import Entry, Journal
from smoking_eval.calls.batches.remote import Remote, RemoteError
from smoking_eval.calls.caller import Caller
from smoking_eval.calls.context import now
from smoking_eval.files.plain import count
from smoking_eval.providers.batch import BatchApi, Status
from smoking_eval.providers.reply import text_at


@dataclass(frozen=True)
class Ended:
    status: Status | None  # None when it was never created
    collected: Collected


class Steps:
    """Its user holds the lock on the model's journals."""

    def __init__(self, caller: Caller, api: BatchApi) -> None:
        self._caller = caller
        self._api = api
        self._journals = caller.batched.journals
        self._remote = Remote(caller.endpoint, api, caller.context)
        self._finder = Finder(self._remote, caller.endpoint.api_key)
        self._undeletable: set[str] = set()
        self.close = self._remote.close

    def claim(self, requests: dict[str, Entry]) -> Journal:
        """From here on, no other run starts to buy these."""
        endpoint, label = self._caller.endpoint, secrets.token_hex(8)
        journal = Journal(
            label=label,
            provider=endpoint.name,
            url=endpoint.url,
            account=account_of(label, endpoint.api_key),
            step="uploading",
            written_at=now(),
            requests=requests,
        )
        return self._write(journal)

    def send(self, journal: Journal, bodies: Mapping[str, bytes]) -> Journal:
        """Raises RemoteError only when no batch was created."""
        api, label = self._api, journal.label
        lines = [api.line(f"{name}-{label}", bodies[name]) for name in journal.requests]
        file = None
        try:
            if post := api.upload(label, lines):
                file = self._remote.upload(post)
                journal = replace(journal, stored=list(filter(None, [api.uploaded(label, file)])))
            earlier = self._finder.newest()
            journal = self._write(replace(journal, step="creating", written_at=now(), earlier=earlier))
            status = self._remote.create(api.create(label, lines, text_at(file, "id")))
        except RemoteError as error:
            if journal.step == "creating" and error.unsure:
                return journal
            if file or error.unsure:
                self._finish(journal, None)
            else:
                self._journals.remove(journal)
            raise
        return self._write(replace(journal, step="running", batch_id=status.id))

    def advance(self, journal: Journal) -> Ended | str | None:
        """Go as far as can be gone now. Text says what it waits for; None, that nothing was left to save."""
        if journal.step == "deleting":
            self._delete(journal)
            return None
        if journal.step == "running":
            status = self._remote.status(journal.batch_id)
        else:
            found = self._finder.find(journal) if journal.step == "creating" else NotFound.NEVER_CREATED
            if found is NotFound.NEVER_CREATED:
                self._finish(journal, None)
                return Ended(None, Collected())
            if isinstance(found, NotFound):
                return f"the creation of a batch was never confirmed, and {found.value}"
            status, journal = found, self._write(replace(journal, step="running", batch_id=found.id))
        if not status.ended:
            done = "" if status.done is None else f"{status.done:,} of "
            state = "in progress" if status.done is None else "done"
            return f"batch {status.id}: {done}{count(len(journal.requests), 'request')} {state}"
        collected = Collector(self._caller, self._remote, journal).collect(status)
        self._finish(journal, status)
        return Ended(status, collected)

    def _finish(self, journal: Journal, status: Status | None) -> None:
        stored = list(status.stored) if status else journal.stored
        self._delete(self._write(replace(journal, step="deleting", stored=stored, requests={})))

    def _delete(self, journal: Journal) -> None:
        """A failure here holds up nothing, and the next run tries again."""
        if journal.label in self._undeletable:
            return
        try:
            for path in journal.stored:
                self._remote.delete(path)
            # An upload that was cut off may have left a file that no batch names.
            if (uploads := self._api.uploads_path) and not journal.stored:
                for file in list(self._remote.listed(uploads)):
                    if ours := self._api.uploaded(journal.label, file):
                        self._remote.delete(ours)
        except RemoteError as error:
            self._undeletable.add(journal.label)
            self._caller.context.say(
                f"warning: {journal.provider}: {self._api.maker} may still hold a batch's notes:"
                f" {error.cause}. The next run will try again to delete them"
            )
        else:
            self._journals.remove(journal)

    def _write(self, journal: Journal) -> Journal:
        self._journals.write(journal)
        return journal
