"""Whoever takes a turn, and the usual one: a chat model behind cassettes."""

from dataclasses import dataclass, field
from typing import Protocol

from smoking_eval.calls.caller import Caller, Request
from smoking_eval.calls.endpoint import hash_parts
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.providers.base import Chat
from smoking_eval.suites.symptomcheck.records import SUITE, Failure, Json, Turn


@dataclass(frozen=True)
class TurnRequest:
    role: str
    prompt: Chat
    parts: dict[str, str]  # they name the cassette, and hold nothing of our own wording
    offered: Json = field(default_factory=dict)  # what a number in the reply stands for
    extras: Json = field(default_factory=dict)  # offered to a team's own agent


class Speaker(Protocol):
    @property
    def signature(self) -> object:
        """Tells this doctor's consultations from another's."""

    def describe(self) -> Json:
        """For the result file."""

    def replay(self, request: TurnRequest) -> Turn | Failure:
        """From the cassettes alone. Raises InputError for a damaged one."""

    def speak(self, request: TurnRequest) -> Turn | Failure:
        """From the cassettes, or else live."""


def turn_parts(role: str, fingerprint: str, experiment: int, **others: object) -> dict[str, str]:
    return hash_parts(role=role, note=fingerprint, trial=experiment, **others)


class Model:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    @property
    def signature(self) -> object:
        return self.caller.endpoint.identify(SUITE, {}).fingerprint

    def describe(self) -> Json:
        return self.caller.endpoint.describe()

    def replay(self, request: TurnRequest) -> Turn | Failure:
        caller = self.caller
        identity = caller.endpoint.identify(SUITE, request.parts)
        recording = caller.recorded(identity)
        if recording is None or (
            caller.may_call(identity)
            and recording.body_sha256 != digest(caller.endpoint.body(request.prompt))
        ):
            return Failure(request.role, "not recorded")
        return self.speak(request)

    def speak(self, request: TurnRequest) -> Turn | Failure:
        identity = self.caller.endpoint.identify(SUITE, request.parts)
        reply = self.caller.call(Request(identity, request.prompt, request.offered))
        answer, recording = reply.answer, reply.recording
        if answer is None or recording is None:
            self._halt_if_stopped()
            # The cassettes' word for what a request is about.
            return Failure(request.role, (reply.error or "no reply").replace("the note ", "the vignette "))
        return Turn(
            request.role,
            answer.text,
            answer.outcome,
            recording.usd,
            recording.latency_s,
            recording.usage,
            recording.served_model,
            reply.stale,
            identity.fingerprint,
            recording.offered,
        )

    def _halt_if_stopped(self) -> None:
        """With one role gone for good, the others would only buy conversations that cannot end."""
        try:
            reason = None if self.caller.forbidden_by else self.caller.connect().stopped
        except InputError as error:
            reason = str(error)
        if reason:
            self.caller.context.halt(f"{self.caller.endpoint.name}: {reason}")
