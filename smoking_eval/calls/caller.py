"""Answers a request from its cassette or, where the record mode allows, from the provider."""

import contextlib
import dataclasses
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from smoking_eval.calls.cassettes import Recording, write_cassette
from smoking_eval.calls.endpoint import Endpoint, Identity
from smoking_eval.calls.scrub import kept_headers
from smoking_eval.calls.switchboard import DISABLED, RECORD_AGAIN, Switchboard
from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.hashing import digest
from smoking_eval.files.structured import parse_json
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
        self._found: dict[str, Recording] = {}
        self._replayed = 0

    @property
    def barrier(self) -> str | None:
        """The option that forbids live calls, if one does."""
        return self.board.barrier(self.endpoint.url)

    def recorded(self, identity: Identity) -> Recording | None:
        """The recording that the mode would use, stale or not. Raises InputError for a damaged one."""
        if self.board.mode == DISABLED:
            return None
        recording = self._found.get(identity.fingerprint) or self.board.cassettes.load(identity)
        if recording is None or (
            self.board.mode in RECORD_AGAIN and recording.called_at < self.board.fresh_since
        ):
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
            line = self.connect()
            if reason := line.stopped or self.board.halt_reason:
                return Reply(error=f"not called: {reason}")
            with self._exclusive(request.identity):
                # A twin of this request, in this run or another, may have been bought meanwhile.
                self._found.pop(request.identity.fingerprint, None)
                return self._replay(request, body) or self._keep(
                    request, body, line.buy(type(request.task), body)
                )
        except InputError as error:
            return Reply(error=str(error))
        except OSError as error:
            self._halt(f"cannot write in {self.board.cassettes.root}: {error.strerror or error}")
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
        path = self.board.cassettes.path(request.identity)
        answer = self.endpoint.wire.read(type(request.task), parse_json(recording.reply, str(path)))
        if not isinstance(answer, Answer):
            raise InputError(
                f"{path}: the recorded reply is no answer ({answer.cause}); delete it to call again"
            )
        with self._lock:
            self._replayed += 1
        return Reply(answer, recording, stale, usd=recording.usd, retries=recording.retries)

    @contextlib.contextmanager
    def _exclusive(self, identity: Identity) -> Iterator[None]:
        """Keep other threads and processes from buying the same reply."""
        if self.board.mode == DISABLED:
            yield
            return
        from filelock import FileLock

        path = self.board.cassettes.path(identity).with_suffix(".lock")
        try:
            with FileLock(path):
                yield
        finally:
            with contextlib.suppress(OSError):
                path.unlink()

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
            reply_headers=kept_headers(response.headers),
            called_at=purchase.called_at,
            latency_s=round(response.latency_s, 6),
            retries=purchase.retries,
            served_model=answer.model,
            usage=dataclasses.asdict(answer.usage) if answer.usage else None,
            price=dataclasses.asdict(price),
            usd=None if purchase.usd is None else round(purchase.usd, 12),
        )
        if self.board.mode != DISABLED:
            self._save(self.board.cassettes.path(request.identity), recording)
        return Reply(answer, recording, usd=recording.usd, retries=recording.retries)

    def _save(self, path: Path, recording: Recording) -> None:
        try:
            write_cassette(path, recording)
        except StorageError as error:
            self.board.lost_replies = True
            self._halt(str(error))
            try:
                rescued = Path(tempfile.mkdtemp(prefix="smoking-eval-")) / path.name
                write_cassette(rescued, recording)
            except (OSError, StorageError):
                self.board.say(f"a paid reply is scored in this run, but could not be saved as {path}")
            else:
                self.board.say(f"a paid reply was saved as {rescued}; move it into {path.parent}")

    def _halt(self, reason: str) -> None:
        if not self.board.halted.is_set():
            self.board.say(f"no new calls: {reason}")
        self.board.halt(reason)
