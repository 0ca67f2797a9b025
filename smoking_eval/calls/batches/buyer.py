"""Gets one provider's missing replies through batches: what goes in each, and what is sent again."""

import math
from collections import Counter
from collections.abc import Callable, Collection

from smoking_eval.calls.batches.journal import Entry, Journal
from smoking_eval.calls.batches.remote import RemoteError
from smoking_eval.calls.batches.steps import Ended, Steps
from smoking_eval.calls.caller import Caller, PlannedRequest
from smoking_eval.calls.storing import exclusive
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import count, dollars
from smoking_eval.providers.base import Remedy
from smoking_eval.providers.batch import BatchApi

# Below both makers' limits, since a batch is built in memory.
MOST_BYTES = 50_000_000
MOST_ATTEMPTS = 3
_BYTES_AROUND_BODY = 150


class Buyer:
    def __init__(self, caller: Caller, api: BatchApi, stuck: set[str]) -> None:
        """`stuck`, which buyers share, gets the label of each batch that cannot be collected."""
        self._stuck = stuck
        self.caller = caller
        self.wanted: dict[str, PlannedRequest] = {}  # by the cassette's name
        self.waiting: list[str] = []  # for each batch that holds some of them, where it stands
        self.sent = 0
        self._api = api
        self._context, self._batched = caller.context, caller.batched
        self._steps = Steps(caller, api)
        self._held_usd: dict[str, float] = {}  # by label
        self._attempts: Counter[str] = Counter()
        self._unconfirmed = 0
        self._most_requests = api.most_requests
        self._in_turn = False  # the maker's queue has been full

    def want(self, planned: PlannedRequest) -> None:
        if self._is_missing(planned):
            self.wanted[planned.identity.fingerprint] = planned

    def look(self, others: Collection[tuple[str, str]]) -> None:
        """Advance each batch at this address, but for those of `others`, as (name, address)."""
        self._locked(lambda: self._look(others))

    def send(self) -> None:
        """Put into batches what none holds, as far as the budget and the maker's queue allow."""
        self._locked(self._send)

    def out_of_budget(self) -> None:
        self._stop(f"--max-cost={self._context.budget.limit_usd or 0:g} has no room for another request")

    def close(self) -> None:
        for held_usd in self._held_usd.values():
            self._context.budget.settle(held_usd, None)  # it will be billed, whoever collects it
        self._steps.close()

    def _locked(self, act: Callable[[], None]) -> None:
        try:
            with exclusive(self._batched.journals.folder, self._context):
                if not self._context.halted.is_set():
                    act()
        except InputError as error:
            self._stop(str(error))
            self.wanted.clear()
            self.waiting = []

    def _look(self, others: Collection[tuple[str, str]]) -> None:
        journals, self.waiting = self._batched.journals, []
        found = [journal for journal in journals.read() if journal.url == self.caller.endpoint.url]
        for journal in found:
            state: Ended | str | None = f"waiting for a batch of {journal.provider}"
            try:
                if (journal.provider, journal.url) not in others and journal.label not in self._stuck:
                    self._reserve(journal)
                    state = self._steps.advance(journal)
            except RemoteError as error:
                self._stuck.add(journal.label)
                self._say(
                    f"a batch cannot be collected now: {error.cause}. Run the same command again; or, to"
                    f" give it up and pay for its requests again, delete {journals.path(journal)}"
                )
            if isinstance(state, Ended):
                queued = [each for each in found if each.requests and each.label not in self._stuck]
                self._ended(journal, state, alone=len(queued) == 1)
            elif journal.label in self._stuck:
                for name in journal.requests:
                    self.wanted.pop(name, None)
            elif state and (self._in_turn or not self.wanted.keys().isdisjoint(journal.requests)):
                self.waiting.append(state)
        for label in self._held_usd.keys() - {journal.label for journal in found}:
            self._context.budget.settle(self._held_usd.pop(label), None)  # another process collected it

    def _ended(self, journal: Journal, ended: Ended, *, alone: bool) -> None:
        status, collected = ended.status, ended.collected
        self._settle(journal, collected.usd + collected.unknown_usd)
        if status is None:
            self._unconfirmed += journal.step == "creating"
            if self._unconfirmed >= MOST_ATTEMPTS:
                self._stop(f"{self._unconfirmed} attempts to create a batch failed")
        elif status.queue_full:
            self._split(
                len(journal.requests), f"{self._api.maker}'s queue for this model is full", alone=alone
            )
        else:
            failed = f", {len(collected.faults):,} unanswered" if collected.faults else ""
            self._say(f"batch {status.id} ended: {count(collected.saved, 'answer')} saved{failed}")
            for name, fault in collected.faults.items():
                if name not in self.wanted:
                    continue
                self._attempts[name] += 1
                if fault.remedy is Remedy.STOP:
                    self._stop(fault.cause, fault.detail)
                if fault.remedy in (Remedy.STOP, Remedy.SKIP) or self._attempts[name] >= MOST_ATTEMPTS:
                    self._batched.errors[name] = fault.cause
                    del self.wanted[name]

    def _split(self, size: int, cause: str, *, alone: bool) -> None:
        self._in_turn = True
        if alone and size == 1:
            self._stop(f"{cause}, even for a batch of one request")
        elif alone:
            self._most_requests = math.ceil(size / 2)
            self._say(f"{cause}; sending batches of up to {self._most_requests:,}, one at a time")

    def _send(self) -> None:
        while not self._context.halted.is_set():
            held = {name for journal in self._batched.journals.read() for name in journal.requests}
            free = [name for name in self.wanted if name not in held]
            if len(free) < len(self.wanted) and not self.waiting:
                self.waiting.append("another run has just sent a batch")
            if self._in_turn and self.waiting:
                return
            entries, bodies = self._fill(free)
            if not entries:
                return
            self._submit(entries, bodies)

    def _fill(self, names: list[str]) -> tuple[dict[str, Entry], dict[str, bytes]]:
        endpoint, entries, bodies = self.caller.endpoint, dict[str, Entry](), {}
        room_usd, room_bytes = self._context.budget.room_usd, min(MOST_BYTES, self._api.most_bytes)
        for name in names:
            if self._batched.stopped or not self._is_missing(self.wanted[name]):
                del self.wanted[name]
                continue
            request = self.wanted[name].build()
            body = endpoint.body(request.prompt)
            worst_usd = endpoint.worst_cost(body, batch=True)
            room_bytes -= len(body) + _BYTES_AROUND_BODY
            if worst_usd > room_usd or len(entries) == self._most_requests or (entries and room_bytes < 0):
                break
            known = worst_usd if math.isfinite(worst_usd) else None
            room_usd -= known or 0
            identity, bodies[name] = request.identity, body
            entries[name] = Entry(
                identity.suite, identity.parts, request.offered, digest(body), known, self._attempts[name]
            )
        return entries, bodies

    def _submit(self, entries: dict[str, Entry], bodies: dict[str, bytes]) -> None:
        journal = self._steps.claim(entries)
        # A live call that began before the claim holds its cassette's lock until the reply is saved.
        for name in list(entries):
            path = self._context.cassettes.path(self.wanted[name].identity)
            if path.with_suffix(".lock").exists():
                with exclusive(path, self._context):
                    pass
            if not self._is_missing(self.wanted[name]):
                del entries[name], self.wanted[name]
        if not entries or self._context.halted.is_set():
            self._batched.journals.remove(journal)
            return
        if not self._batched.notice_given:
            self._batched.notice_given = True
            self._say(f"{self._api.notice}. smoking-eval deletes them once the replies are saved")
        self._reserve(journal)
        try:
            journal = self._steps.send(journal, bodies)
        except RemoteError as error:
            self._settle(journal, 0.0)
            self._unconfirmed += error.unsure
            if error.status == 413:
                self._split(len(entries), "the batch is too large for the server", alone=True)
            elif not error.unsure or self._unconfirmed >= MOST_ATTEMPTS:
                self._stop(f"no batch could be created: {error.cause}", error.detail)
            return
        self.sent += 1
        self.waiting.append("a batch has just been sent")
        if journal.batch_id:
            self._say(f"sent batch {journal.batch_id} of {count(len(entries), 'request')}")

    def _is_missing(self, planned: PlannedRequest) -> bool:
        self.caller.forget(planned.identity)
        recording = self._context.recorded(planned.identity)
        if recording and self.caller.replaces_stale:
            return recording.body_sha256 != digest(self.caller.endpoint.body(planned.build().prompt))
        return recording is None

    def _reserve(self, journal: Journal) -> None:
        if journal.requests and journal.label not in self._held_usd:
            worst_usd = math.fsum(entry.worst_usd or 0 for entry in journal.requests.values())
            self._held_usd[journal.label] = self._context.budget.hold(worst_usd)

    def _settle(self, journal: Journal, usd: float) -> None:
        budget = self._context.budget
        if over_usd := budget.settle(self._held_usd.pop(journal.label, 0.0), usd):
            self._batched.over_budget_usd += over_usd
            self._say(
                f"warning: a batch took the run {dollars(over_usd)} over --max-cost={budget.limit_usd:g}"
            )

    def _stop(self, reason: str, detail: str = "") -> None:
        if not self._batched.stopped:
            self._batched.stopped = reason
            self._say(f"no new batches: {reason}." + (f' The server said: "{detail}"' if detail else ""))

    def _say(self, line: str) -> None:
        self._context.say(f"{self.caller.endpoint.name}: {line}")
