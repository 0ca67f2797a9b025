"""Turns an ended batch's results into cassettes, and says which requests have none."""

import contextlib
import json
from dataclasses import dataclass, field

from smoking_eval.calls.batches.journal import Entry, Journal
from smoking_eval.calls.batches.remote import Remote, RemoteError
from smoking_eval.calls.caller import Caller
from smoking_eval.calls.cassette_file import Recording
from smoking_eval.calls.cassettes import write_cassette
from smoking_eval.calls.context import now
from smoking_eval.calls.endpoint import Identity
from smoking_eval.errors import InputError
from smoking_eval.providers.base import Fault, Generate, Remedy
from smoking_eval.providers.batch import Result, Status
from smoking_eval.providers.faults import http_fault

_NEVER_RUN = Fault(Remedy.RETRY, "its batch expired or was cancelled before it ran")
_LEFT_OUT = Fault(Remedy.SKIP, "its batch ended with no result for it")


@dataclass
class Collected:
    saved: int = 0
    usd: float = 0.0
    unknown_usd: float = 0.0  # the worst case of those whose cost is unknown
    faults: dict[str, Fault] = field(default_factory=dict)  # by the cassette's name


class Collector:
    """For one batch. A collection that was cut off can be repeated."""

    def __init__(self, caller: Caller, remote: Remote, journal: Journal) -> None:
        self._caller = caller
        self._remote = remote
        self._journal = journal
        self._collected = Collected()

    def collect(self, status: Status) -> Collected:
        """Raises RemoteError unless every reply that was billed is now saved."""
        left, succeeded, unreadable = dict(self._journal.requests), 0, 0
        for result in self._remote.results(status):
            fingerprint = result.custom_id.partition("-")[0]
            unreadable += fingerprint not in self._journal.requests
            if entry := left.pop(fingerprint, None):
                succeeded += result.status == 200
                self._take(fingerprint, entry, result)
        if succeeded < status.succeeded or (left and unreadable):
            raise RemoteError(f"the results of batch {status.id} are incomplete")
        for fingerprint, entry in left.items():
            if not status.cut_short:
                self._count(entry, None)
            failed = status.fault and self._remote.shown(status.fault)
            self._collected.faults[fingerprint] = failed or (_NEVER_RUN if status.cut_short else _LEFT_OUT)
        return self._collected

    def _take(self, fingerprint: str, entry: Entry, result: Result) -> None:
        caller, endpoint, batched = self._caller, self._caller.endpoint, self._caller.batched
        identity = Identity(entry.suite, endpoint.folder, entry.parts)
        if result.status is None:
            self._collected.faults[fingerprint] = _NEVER_RUN
            return
        if self._is_saved(identity):
            return
        wire, answered = endpoint.wire, result.status == 200
        # The kind of prompt changes how an answer is read, and not whether there is one.
        verdict = wire.read(Generate, result.reply) if answered else http_fault(result.status, result.reply)
        usage = verdict.usage
        price = endpoint.price.in_batch(usage.all_input if usage else 0) if endpoint.price else None
        unbilled = not answered or (price is not None and price.free)
        usd = price.of(usage) if usage and price else 0.0 if unbilled else None
        if isinstance(verdict, Fault):
            self._collected.faults[fingerprint] = self._remote.shown(verdict)
            if usd:
                batched.failures_usd[fingerprint] = batched.failures_usd.get(fingerprint, 0) + usd
        else:
            recording = Recording(
                suite=entry.suite,
                parts=entry.parts,
                url=self._journal.url,
                body_sha256=entry.body_sha256,
                offered=entry.offered,
                reply=json.dumps(result.reply),
                reply_headers={"content-type": "application/json"},
                called_at=max(now(), self._journal.written_at),
                latency_s=None,
                retries=entry.retries,
                served_model=verdict.model,
                usage=usage,
                price=price,
                usd=None if usd is None else round(usd + batched.failures_usd.pop(fingerprint, 0), 12),
            )
            write_cassette(caller.context.cassettes.path(identity), recording)
            batched.bought.add(fingerprint)
            self._collected.saved += 1
        self._count(entry, usd)

    def _is_saved(self, identity: Identity) -> bool:
        """An older cassette is one that the record mode asked to replace."""
        with contextlib.suppress(InputError):
            recording = self._caller.context.cassettes.load(identity)
            return recording is not None and recording.called_at >= self._journal.written_at
        return False

    def _count(self, entry: Entry, usd: float | None) -> None:
        batched = self._caller.batched
        batched.calls += 1
        batched.spent_usd += usd or 0
        batched.unknown_costs += usd is None
        self._collected.usd += usd or 0
        self._collected.unknown_usd += (entry.worst_usd or 0) if usd is None else 0
