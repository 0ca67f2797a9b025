"""`python:module:callable`: a team's own doctor, whose turns are recorded like a model's."""

import threading
import time
from pathlib import Path

from smoking_eval.calls.cassette_file import Recording
from smoking_eval.calls.context import DISABLED, CallContext, now
from smoking_eval.calls.endpoint import Identity, hash_parts
from smoking_eval.calls.storing import save
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.plain import file_name
from smoking_eval.providers.base import Json
from smoking_eval.providers.function import describe_exception, load_function, names_taken, run_function
from smoking_eval.providers.prompt import turns
from smoking_eval.suites.symptomcheck.agent_source import source_digest
from smoking_eval.suites.symptomcheck.records import SUITE, Failure, Turn
from smoking_eval.suites.symptomcheck.speakers import TurnRequest

# An agent that fails this often before it has ever answered is broken, and patients cost money.
_MOST_FIRST_FAILURES = 5


class Agent:
    def __init__(self, spec: str, root: Path, context: CallContext, at_once: int) -> None:
        self.signature = spec
        self.recording_on = context.mode not in (DISABLED, "none")
        self.folder = file_name(spec.lower())
        self._function = function = load_function(spec, root)
        self._context = context
        self._slots = threading.Semaphore(at_once)
        # An edited agent must be run again, or a gate would pass on the old one's answers.
        self._source = digest_json([source_digest(spec.split(":")[1]), str(getattr(function, "version", ""))])
        self._failures = 0
        self._answered = False
        self.ran: set[str] = set()  # fingerprints of the turns that it answered in this run

    def describe(self) -> Json:
        return {"kind": "python", "source_sha256": self._source}

    def replay(self, request: TurnRequest) -> Turn | Failure:
        recording = self._context.recorded(self._identity(request))
        if recording is None:
            return Failure(request.role, "not recorded")
        stale = recording.body_sha256 != digest_json(_messages(request))
        if stale and self._context.mode == "new_episodes":
            return Failure(request.role, "not recorded")
        return self._turn(request, recording, stale)

    def speak(self, request: TurnRequest) -> Turn | Failure:
        try:
            replayed = self.replay(request)
        except InputError as error:
            return Failure(request.role, str(error))
        if isinstance(replayed, Turn):
            return replayed
        with self._slots:
            if reason := self._context.halt_reason:
                return Failure(request.role, f"not called: {reason}")
            extras = {name: request.extras[name] for name in names_taken(self._function, request.extras)}
            started = time.perf_counter()
            try:
                text = _as_text(run_function(self._function, _messages(request), **extras))
            except (Exception, SystemExit) as error:
                return self._failed(request, describe_exception(error, private=False))
            return self._keep(request, text, time.perf_counter() - started)

    def _identity(self, request: TurnRequest) -> Identity:
        return Identity(
            SUITE, self.folder, {**hash_parts(agent=self.signature, source=self._source), **request.parts}
        )

    def _turn(self, request: TurnRequest, recording: Recording, stale: bool = False) -> Turn:
        self._answered = True
        return Turn(
            request.role,
            recording.reply,
            "ok" if recording.reply.strip() else "invalid",
            latency_s=recording.latency_s,
            stale=stale,
            fingerprint=self._identity(request).fingerprint,
        )

    def _failed(self, request: TurnRequest, error: str) -> Failure:
        self._failures += 1
        if self._failures >= _MOST_FIRST_FAILURES and not self._answered:
            self._context.halt(f"{self.signature} has failed every time", announce=True)
        return Failure(request.role, error)

    def _keep(self, request: TurnRequest, text: str, latency_s: float) -> Turn:
        identity = self._identity(request)
        recording = Recording(
            suite=SUITE,
            parts=identity.parts,
            url=self.signature,
            body_sha256=digest_json(_messages(request)),
            offered={},
            reply=text,
            reply_headers={},
            called_at=now(),
            latency_s=round(latency_s, 6),
            retries=0,
            served_model=None,
            usage=None,
            price=None,
            usd=None,
        )
        self.ran.add(identity.fingerprint)
        if self.recording_on:
            save(self._context.cassettes.path(identity), recording, self._context)
        return self._turn(request, recording)


def _messages(request: TurnRequest) -> list[Json]:
    return [{"role": "system", "content": request.prompt.instructions}, *turns(request.prompt)]


def _as_text(returned: object) -> str:
    if isinstance(returned, str):
        return returned
    if isinstance(returned, list | tuple) and returned and all(isinstance(name, str) for name in returned):
        entries = (f"{place}. {' '.join(name.split())}" for place, name in enumerate(returned, 1))
        return "\n".join(["DIAGNOSIS READY:", *entries])
    raise TypeError(f"the agent returned {type(returned).__name__}, not a message or a list of diagnoses")
