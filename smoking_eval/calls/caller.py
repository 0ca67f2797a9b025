"""Answers a request from its cassette or, where the record mode allows, from the provider."""

import contextlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from smoking_eval.calls.batches.batched import Batched
from smoking_eval.calls.batches.journal import Journals
from smoking_eval.calls.cassette_file import Recording
from smoking_eval.calls.context import DISABLED, CallContext
from smoking_eval.calls.endpoint import Endpoint, Identity, parse_reply
from smoking_eval.calls.scrub import kept_headers
from smoking_eval.calls.storing import exclusive, save
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.providers.base import Answer, Chat, Json, Prompt
from smoking_eval.providers.truncation import was_cut

if TYPE_CHECKING:
    from smoking_eval.calls.sender import Sender, SendResult


@dataclass(frozen=True)
class Request:
    identity: Identity
    prompt: Prompt
    offered: Json = field(default_factory=dict)  # what the prompt's codes stand for; kept in the cassette


class PlannedRequest(NamedTuple):
    caller: "Caller"
    identity: Identity
    build: Callable[[], Request]


@dataclass(frozen=True)
class Reply:
    """An answer and its recording, or an error with what the failure cost."""

    answer: Answer | None = None
    recording: Recording | None = None
    stale: bool = False  # our own part of the request has changed since it was recorded
    error: str | None = None
    usd: float | None = None
    retries: int = 0


@dataclass(frozen=True)
class Totals:
    """What one run did at one endpoint."""

    calls: int = 0
    replayed: int = 0
    spent_usd: float = 0.0
    calls_of_unknown_cost: int = 0
    stopped: str | None = None
    over_budget_usd: float | None = None


class Caller:
    """Looks up, sends and stores one endpoint's requests. Safe to use from many threads."""

    def __init__(self, endpoint: Endpoint, context: CallContext) -> None:
        self.endpoint = endpoint
        self.context = context
        self._lock = threading.Lock()
        self._sender: Sender | None = None
        self._found: dict[str, Recording | None] = {}  # looked for in advance, and not yet used
        self._replayed = 0
        self.batched = Batched(Journals(context.cassettes.root / endpoint.folder / "batches"))

    @property
    def forbidden_by(self) -> str | None:
        """The option that forbids live calls, if one does."""
        return self.context.forbidden_by(self.endpoint.url)

    @property
    def replaces_stale(self) -> bool:
        return self.context.mode == "new_episodes" and not self.forbidden_by

    def recorded(self, identity: Identity) -> Recording | None:
        """`CallContext.recorded`, remembered until the request is made."""
        try:
            return self._found[identity.fingerprint]
        except KeyError:
            recording = self._found[identity.fingerprint] = self.context.recorded(identity)
            return recording

    def forget(self, identity: Identity) -> None:
        """Have `recorded` look again."""
        self._found.pop(identity.fingerprint, None)

    def may_call(self, identity: Identity) -> bool:
        """False when the request is sure to be settled without the network."""
        return self.replaces_stale or (self.recorded(identity) is None and not self.forbidden_by)

    def connect(self) -> "Sender":
        """Get ready for live calls. Raises InputError for whatever would fail one, or lose its reply."""
        with self._lock:
            if self._sender is None:
                # Imported here, so that a run with no call to make never loads it.
                from smoking_eval.calls.sender import Sender

                self.endpoint.require_price()
                self.endpoint.require_api_key()
                if self.context.mode != DISABLED:
                    self.context.cassettes.open_for_recording(self.endpoint.folder)
                # Held until a reply is synced, so that a kill or a full disk costs at most one call a worker.
                self._unsaved = threading.Semaphore(self.context.workers)
                self._sender = Sender(self.endpoint, self.context)
            return self._sender

    def call(self, request: Request) -> Reply:
        """Blocks for a live call. A failure is a Reply with an error, never an exception."""
        body, fingerprint = self.endpoint.body(request.prompt), request.identity.fingerprint
        try:
            if reply := self._replay(request, body, self._take(request.identity)):
                return reply
            if self.forbidden_by:
                held = self.batched.journals.holding(fingerprint)
                why = "it waits in a batch" if held else self.context.misses.explain(request.identity)
                return Reply(error=f"not recorded: {why}; {self.forbidden_by} forbids the call")
            if reason := self.context.halt_reason or (sender := self.connect()).stopped:
                twin = self._replay(request, body, self.context.recorded(request.identity))
                return twin or Reply(error=f"not called: {reason}")
            path = self.context.cassettes.path(request.identity)
            with contextlib.nullcontext() if self.context.mode == DISABLED else exclusive(path, self.context):
                # Asked first, since a batch's replies are saved before its journal goes.
                pending = self.context.mode != DISABLED and self.batched.pending(fingerprint)
                # A twin of this request, in this run or another, may have been bought meanwhile.
                if reply := self._replay(request, body, self.context.recorded(request.identity)):
                    return reply
                if pending or self.context.batch:
                    error = pending or self.batched.failure(fingerprint)
                    return Reply(error=error, usd=self.batched.failures_usd.get(fingerprint))
                with self._unsaved:
                    return self._store(request, body, sender.send(type(request.prompt), body))
        except InputError as error:
            return Reply(error=str(error))
        except OSError as error:
            cause = f"cannot write in {self.context.cassettes.shown}: {error.strerror or error}"
            self.context.halt(cause, announce=True)
            return Reply(error=f"not called: {self.context.halt_reason}")

    def look_up(self, request: Request) -> Reply | None:
        """From its cassette alone; None when it needs a call. Raises InputError for a damaged cassette."""
        return self._replay(request, self.endpoint.body(request.prompt), self._take(request.identity))

    def close(self) -> Totals:
        if (sender := self._sender) is None:
            return Totals(replayed=self._replayed)
        sender.close()
        batched = self.batched
        return Totals(
            sender.calls + batched.calls,
            self._replayed,
            round(sender.spent_usd + batched.spent_usd, 10),
            sender.unknown_costs + batched.unknown_costs,
            sender.stopped or batched.stopped or self.context.halt_reason,
            round(sender.over_budget_usd + batched.over_budget_usd, 10) or None,
        )

    def _take(self, identity: Identity) -> Recording | None:
        recording = self.recorded(identity)
        self.forget(identity)
        return recording

    def _replay(self, request: Request, body: bytes, recording: Recording | None) -> Reply | None:
        if recording is None:
            return None
        stale = recording.body_sha256 != digest(body)
        if stale and self.replaces_stale:
            return None
        answer = self.endpoint.wire.read(type(request.prompt), parse_reply(recording.reply))
        if not isinstance(answer, Answer):
            path = self.context.cassettes.path(request.identity)
            cause = answer.private_cause if self.context.private else answer.cause
            raise InputError(f"{path}: the recorded reply is no answer ({cause}); delete it to call again")
        with self._lock:
            self._replayed += request.identity.fingerprint not in self.batched.bought
            self.batched.bought.discard(request.identity.fingerprint)
        if answer.usage is None and recording.usage and recording.price and not recording.price.free:
            # Earlier releases took counts of zero for a free call.
            recording = replace(recording, usage=None, usd=recording.usd or None)
        return self._reply(request, body, answer, recording, stale)

    def _reply(
        self, request: Request, body: bytes, answer: Answer, recording: Recording, stale: bool
    ) -> Reply:
        # The choosing APIs get a prompt of another form, and refuse one that is too long.
        if (
            answer.usage
            and Chat in self.endpoint.wire.prompts
            and was_cut(request.prompt, len(body), answer.usage)
        ):
            error = (
                f"the server cut the prompt to {answer.usage.all_input:,} tokens: give it a larger context"
                f" (OLLAMA_CONTEXT_LENGTH), and delete the cassette {request.identity.fingerprint}.json"
            )
            return Reply(error=error, usd=recording.usd, retries=recording.retries)
        return Reply(answer, recording, stale, usd=recording.usd, retries=recording.retries)

    def _store(self, request: Request, body: bytes, result: "SendResult") -> Reply:
        answer, response = result.answer, result.response
        if answer is None or response is None:
            return Reply(error=result.error, usd=result.usd, retries=result.retries)
        recording = Recording(
            suite=request.identity.suite,
            parts=request.identity.parts,
            url=self.endpoint.url,
            body_sha256=digest(body),
            offered=request.offered,
            reply=response.text,
            reply_headers=kept_headers(response.headers, self.endpoint.api_key),
            called_at=result.called_at,
            latency_s=round(response.latency_s, 6),
            retries=result.retries,
            served_model=answer.model,
            usage=answer.usage,
            price=result.price,
            usd=None if result.usd is None else round(result.usd, 12),
        )
        if self.context.mode != DISABLED:
            save(self.context.cassettes.path(request.identity), recording, self.context)
        return self._reply(request, body, answer, recording, stale=False)
