"""Whoever takes a turn, and the usual one: a chat model behind cassettes."""

from dataclasses import dataclass, field
from typing import Protocol

from smoking_eval.calls.caller import Caller, Reply, Request
from smoking_eval.calls.endpoint import hash_parts
from smoking_eval.errors import InputError
from smoking_eval.providers.base import Chat, Json
from smoking_eval.suites.symptomcheck.records import SUITE, Failure, Turn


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
        call = self._call(request)
        reply = self.caller.look_up(call)
        return self._turn(request.role, call, reply) if reply else Failure(request.role, "not recorded")

    def speak(self, request: TurnRequest) -> Turn | Failure:
        call = self._call(request)
        return self._turn(request.role, call, self.caller.call(call))

    def _call(self, request: TurnRequest) -> Request:
        return Request(self.caller.endpoint.identify(SUITE, request.parts), request.prompt, request.offered)

    def _turn(self, role: str, call: Request, reply: Reply) -> Turn | Failure:
        answer, recording = reply.answer, reply.recording
        if answer is None or recording is None:
            self._halt_if_stopped()
            return Failure(role, reply.error or "no reply")
        return Turn(
            role,
            answer.text,
            answer.outcome,
            recording.usd,
            recording.latency_s,
            recording.usage,
            recording.served_model,
            reply.stale,
            call.identity.fingerprint,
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
