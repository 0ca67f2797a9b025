"""`python:module:callable`: a team's own doctor, whose turns are recorded like a model's."""

import inspect
import threading
import time
from collections.abc import Callable
from pathlib import Path

from smoking_eval.calls.cassettes import Recording
from smoking_eval.calls.endpoint import Identity, hash_parts
from smoking_eval.calls.safekeeping import save
from smoking_eval.calls.switchboard import DISABLED, RECORD_AGAIN, Switchboard, now
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.plain import file_name
from smoking_eval.providers.function import describe_exception, load_function, run_function
from smoking_eval.providers.prompt import turns
from smoking_eval.suites.symptomcheck.agent_source import source_digest
from smoking_eval.suites.symptomcheck.records import SUITE, Failure, Json, Turn
from smoking_eval.suites.symptomcheck.speakers import Cue

# An agent that fails this often before it has ever answered is broken, and patients cost money.
_MOST_FIRST_FAILURES = 5


class Agent:
    def __init__(self, spec: str, root: Path, board: Switchboard, at_once: int) -> None:
        self.signature = spec
        self.recording_on = board.mode not in (DISABLED, "none")
        self.folder = file_name(spec.lower())
        self._function = function = load_function(spec, root)
        self._board = board
        self._slots = threading.Semaphore(at_once)
        self._takes = _named_parameters(function)
        # An edited agent must be run again, or a gate would pass on the old one's answers.
        self._source = digest_json([source_digest(spec.split(":")[1]), str(getattr(function, "version", ""))])
        self._failures = 0
        self._answered = False
        self.ran: set[str] = set()  # fingerprints of the turns that it answered in this run

    def describe(self) -> Json:
        return {"kind": "python", "source_sha256": self._source}

    def replay(self, cue: Cue) -> Turn | Failure:
        board, identity = self._board, self._identity(cue)
        recording = None if board.mode == DISABLED else board.cassettes.load(identity)
        if recording is None or (board.mode in RECORD_AGAIN and recording.called_at < board.fresh_since):
            return Failure(cue.role, "not recorded")
        stale = recording.body_sha256 != digest_json(_messages(cue))
        if stale and board.mode == "new_episodes":
            return Failure(cue.role, "not recorded")
        return self._turn(cue, recording, stale)

    def speak(self, cue: Cue) -> Turn | Failure:
        try:
            replayed = self.replay(cue)
        except InputError as error:
            return Failure(cue.role, str(error))
        if isinstance(replayed, Turn):
            return replayed
        with self._slots:
            if reason := self._board.halt_reason:
                return Failure(cue.role, f"not called: {reason}")
            extras = {name: value for name, value in cue.extras.items() if self._takes(name)}
            started = time.perf_counter()
            try:
                text = _as_text(run_function(self._function, _messages(cue), **extras))
            except (Exception, SystemExit) as error:
                return self._failed(cue, describe_exception(error, private=False))
            return self._keep(cue, text, time.perf_counter() - started)

    def _identity(self, cue: Cue) -> Identity:
        return Identity(
            SUITE, self.folder, {**hash_parts(agent=self.signature, source=self._source), **cue.parts}
        )

    def _turn(self, cue: Cue, recording: Recording, stale: bool = False) -> Turn:
        self._answered = True
        return Turn(
            cue.role,
            recording.reply,
            "ok" if recording.reply.strip() else "invalid",
            latency_s=recording.latency_s,
            stale=stale,
            fingerprint=self._identity(cue).fingerprint,
        )

    def _failed(self, cue: Cue, error: str) -> Failure:
        self._failures += 1
        if self._failures >= _MOST_FIRST_FAILURES and not self._answered:
            self._board.halt(f"{self.signature} has failed every time", announce=True)
        return Failure(cue.role, error)

    def _keep(self, cue: Cue, text: str, latency_s: float) -> Turn:
        identity = self._identity(cue)
        recording = Recording(
            suite=SUITE,
            parts=identity.parts,
            url=self.signature,
            body_sha256=digest_json(_messages(cue)),
            offered={},
            reply=text,
            reply_headers={},
            called_at=now(),
            latency_s=round(latency_s, 6),
            retries=0,
            served_model=None,
            usage=None,
            price={},
            usd=None,
        )
        self.ran.add(identity.fingerprint)
        if self.recording_on:
            save(self._board.cassettes.path(identity), recording, self._board)
        return self._turn(cue, recording)


def _messages(cue: Cue) -> list[Json]:
    return [{"role": "system", "content": cue.task.instructions}, *turns(cue.task)]


def _as_text(returned: object) -> str:
    if isinstance(returned, str):
        return returned
    if isinstance(returned, list | tuple) and returned and all(isinstance(name, str) for name in returned):
        entries = (f"{place}. {' '.join(name.split())}" for place, name in enumerate(returned, 1))
        return "\n".join(["DIAGNOSIS READY:", *entries])
    raise TypeError(f"the agent returned {type(returned).__name__}, not a message or a list of diagnoses")


def _named_parameters(function: Callable[..., object]) -> Callable[[str], bool]:
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # compiled code may have no signature
        return lambda name: False
    takes_any = any(each.kind is inspect.Parameter.VAR_KEYWORD for each in parameters.values())
    return lambda name: takes_any or name in parameters
