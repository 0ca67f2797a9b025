"""Answers a request from its cassette or, where the record mode allows, from the provider."""

import contextlib
import dataclasses
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from smoking_eval.calls.cassettes import Recording
from smoking_eval.calls.endpoint import Endpoint, Identity, parse_reply
from smoking_eval.calls.safekeeping import allow_open_files, exclusive, save
from smoking_eval.calls.scrub import kept_headers
from smoking_eval.calls.switchboard import DISABLED, RECORD_AGAIN, Switchboard
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.providers.base import Answer, Json, Task

if TYPE_CHECKING:
    from smoking_eval.calls.live import Line, Purchase


@dataclass(frozen=True)
class Request:
    identity: Identity
    task: Task
    offered: Json = field(default_factory=dict)  # what the task's codes stand for; kept in the cassette


@dataclass(frozen=True)
class Reply:
    """An answer and its recording, or an error with what the failure cost."""

    answer: Answer | None = None
    recording: Recording | None = None
    stale: bool = False  # our own part of the request has changed since it was recorded
    error: str | None = None
    usd: float | None = None
    retries: int = 0


class Caller:
    """One endpoint's requests. Safe to use from many threads."""

    def __init__(self, endpoint: Endpoint, board: Switchboard) -> None:
        self.endpoint = endpoint
        self.board = board
        self._lock = threading.Lock()
        self._line: Line | None = None
        self._found: dict[str, Recording] = {}  # read for the forecast, and not yet replayed
        self._replayed = 0
        # Held until a reply is saved, so that a kill costs at most one call a worker.
        self._seats = threading.Semaphore(board.workers)

    @property
    def barrier(self) -> str | None:
        """The option that forbids live calls, if one does."""
        return self.board.barrier(self.endpoint.url)

    def recorded(self, identity: Identity) -> Recording | None:
        """The recording that the mode would use, stale or not. Raises InputError for a damaged one."""
        if self.board.mode == DISABLED:
            return None
        again = self.board.mode in RECORD_AGAIN
        try:
            recording = self._found.get(identity.fingerprint) or self.board.cassettes.load(identity)
        except InputError:
            if not again:
                raise
            return None  # it is about to be replaced
        if recording is None or (again and recording.called_at < self.board.fresh_since):
            return None
        self._found[identity.fingerprint] = recording
        return recording

    def may_call(self, identity: Identity) -> bool:
        """False when the request is sure to be settled without the network."""
        return not self.barrier and (self.board.mode == "new_episodes" or self.recorded(identity) is None)

    def connect(self) -> "Line":
        """Get ready for live calls. Raises InputError for whatever would fail one, or lose its reply."""
        with self._lock:
            if self._line is None:
                # Imported here, so that a replay never loads an HTTP library.
                from smoking_eval.calls.live import Line

                self.endpoint.require_price()
                self.endpoint.require_key()
                if self.board.mode != DISABLED:
                    self.board.cassettes.open_for_recording(self.endpoint.folder)
                allow_open_files()
                self._line = Line(self.endpoint, self.board)
            return self._line

    def call(self, request: Request) -> Reply:
        """Blocks for a live call. A failure is a Reply with an error, never an exception."""
        body = self.endpoint.body(request.task)
        try:
            if reply := self._replay(request, body):
                return reply
            if self.barrier:
                why = self.board.misses.explain(request.identity)
                return Reply(error=f"not recorded: {why}; {self.barrier} forbids the call")
            if reason := self.board.halt_reason or (line := self.connect()).stopped:
                return Reply(error=f"not called: {reason}")
            path = self.board.cassettes.path(request.identity)
            with contextlib.nullcontext() if self.board.mode == DISABLED else exclusive(path, self.board):
                # A twin of this request, in this run or another, may have been bought meanwhile.
                self._found.pop(request.identity.fingerprint, None)
                if reply := self._replay(request, body):
                    return reply
                with self._seats:
                    return self._keep(request, body, line.buy(type(request.task), body))
        except InputError as error:
            return Reply(error=str(error))
        except OSError as error:
            cause = f"cannot write in {self.board.cassettes.shown}: {error.strerror or error}"
            self.board.halt(cause, announce=True)
            return Reply(error=f"not called: {self.board.halt_reason}")

    def close(self) -> Json:
        """Hang up, and say what this run did, for the manifest."""
        line = self._line
        if line:
            line.close()
        return {
            "calls": line.calls if line else 0,
            "replayed": self._replayed,
            "spent_usd": round(line.spent_usd, 10) if line else 0.0,
            "calls_of_unknown_cost": line.unknown_costs if line else 0,
            "stopped": (line.stopped or self.board.halt_reason) if line else None,
        }

    def _replay(self, request: Request, body: bytes) -> Reply | None:
        recording = self.recorded(request.identity)
        if recording is None:
            return None
        stale = recording.body_sha256 != digest(body)
        if stale and self.board.mode == "new_episodes" and not self.barrier:
            return None
        answer = self.endpoint.wire.read(type(request.task), parse_reply(recording.reply))
        if not isinstance(answer, Answer):
            path = self.board.cassettes.path(request.identity)
            raise InputError(
                f"{path}: the recorded reply is no answer ({answer.cause}); delete it to call again"
            )
        with self._lock:
            self._replayed += 1
            self._found.pop(request.identity.fingerprint, None)
        return Reply(answer, recording, stale, usd=recording.usd, retries=recording.retries)

    def _keep(self, request: Request, body: bytes, purchase: "Purchase") -> Reply:
        answer, response, price = purchase.answer, purchase.response, self.endpoint.price
        if answer is None or response is None or price is None:
            return Reply(error=purchase.error, usd=purchase.usd, retries=purchase.retries)
        recording = Recording(
            suite=request.identity.suite,
            parts=request.identity.parts,
            url=self.endpoint.url,
            body_sha256=digest(body),
            offered=request.offered,
            reply=response.text,
            reply_headers=kept_headers(response.headers, self.endpoint.key),
            called_at=purchase.called_at,
            latency_s=round(response.latency_s, 6),
            retries=purchase.retries,
            served_model=answer.model,
            usage=dataclasses.asdict(answer.usage) if answer.usage else None,
            price=dataclasses.asdict(price),
            usd=None if purchase.usd is None else round(purchase.usd, 12),
        )
        if self.board.mode != DISABLED:
            save(self.board.cassettes.path(request.identity), recording, self.board)
        return Reply(answer, recording, usd=recording.usd, retries=recording.retries)
