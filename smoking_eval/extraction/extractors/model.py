"""A language model behind any wire format, called through cassettes."""

import functools

from smoking_eval.calls.caller import Caller, Request
from smoking_eval.calls.endpoint import Identity, hash_parts
from smoking_eval.calls.forecast import PlannedCall
from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import coerce_values
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import (
    GENERATE,
    Questions,
    choice_task,
    code_of,
    generation_task,
    inputs_of,
)
from smoking_eval.providers.base import Answer, Generate, Prompt
from smoking_eval.run.records import MISSING, Json
from smoking_eval.tasks.smoking.fields import FIELDS, Values

SUITE = "smoking"
_UNUSABLE = {
    "refused": "the model refused",
    "cut_off": "the answer was cut off",
    "invalid": "the answer is not the JSON object asked for",
}


def request_parts(policy: str, method: str, note: Note, trial: int) -> dict[str, str]:
    """Our part of a request's identity. It hashes the inputs, not our rendering of them."""
    return {
        **_setup_parts(policy, method),
        **hash_parts(note={**inputs_of(note), "text": note.text}, trial=trial),
    }


@functools.lru_cache(maxsize=4)
def _setup_parts(policy: str, method: str) -> dict[str, str]:
    return hash_parts(policy=policy, method=method)


def task_for(policy: str, method: str, sheet: Questions) -> Prompt:
    return generation_task(policy, sheet.note) if method == GENERATE else choice_task(policy, sheet)


def decode(choices: Json, options: Json) -> Values:
    """The values that the codes stand for. Raises ValueError for one that was not offered."""
    values = {}
    for name, offered in options.items():
        codes = [code_of(index) for index in range(len(offered))]
        if choices.get(name) not in codes:
            raise ValueError(
                f"{name}: {'an option that was not offered' if name in choices else 'no answer'}"
            )
        values[name] = offered[codes.index(choices[name])]
    return values


class Model:
    def __init__(self, caller: Caller, policy: str, method: str) -> None:
        endpoint = caller.endpoint
        if method == GENERATE and Generate not in endpoint.wire.prompts:
            raise InputError(
                f"{endpoint.name} can only choose among options, so it cannot run --method=generate"
            )
        self.caller = caller
        self._policy = policy
        self._method = method
        self._identities: dict[tuple[Questions, int], Identity] = {}

    def describe(self) -> Json:
        return self.caller.endpoint.describe()

    def identity(self, sheet: Questions, trial: int) -> Identity:
        if (sheet, trial) not in self._identities:
            parts = request_parts(self._policy, self._method, sheet.note, trial)
            self._identities[sheet, trial] = self.caller.endpoint.identify(SUITE, parts)
        return self._identities[sheet, trial]

    def prompt(self, sheet: Questions) -> Prompt:
        return task_for(self._policy, self._method, sheet)

    def planned(self, sheet: Questions, trial: int) -> PlannedCall:
        return PlannedCall(
            self.identity(sheet, trial), functools.partial(self.prompt, sheet), len(sheet.note.text)
        )

    def waits(self, sheet: Questions, trial: int) -> bool:
        return self.caller.may_call(self.identity(sheet, trial))

    def answer(self, sheet: Questions, trial: int) -> Json:
        identity = self.identity(sheet, trial)
        options = {} if self._method == GENERATE else sheet.options
        reply = self.caller.call(Request(identity, self.prompt(sheet), options))
        facts = {"fingerprint": identity.fingerprint, "usd": reply.usd, "retries": reply.retries}
        answer, recording = reply.answer, reply.recording
        if answer is None or recording is None:
            return {**facts, "outcome": MISSING, "error": reply.error, "options": options}
        return {
            **facts,
            # A stale reply's codes mean what they meant when it was recorded.
            **self._read(answer, recording.offered),
            "options": options if options == recording.offered else recording.offered,
            "stale": reply.stale,
            "body_sha256": recording.body_sha256,
            "served_model": recording.served_model,
            "usage": recording.usage,
            "called_at": recording.called_at,
            "latency_s": recording.latency_s,
        }

    def _read(self, answer: Answer, options: Json) -> Json:
        if answer.outcome != "ok":
            return {"outcome": answer.outcome, "error": _UNUSABLE[answer.outcome]}
        try:
            if self._method == GENERATE:
                return {"outcome": "ok", "raw": _generated(answer.fields)}
            raw = decode(answer.fields, options)
        except ValueError as error:
            return {"outcome": "invalid", "error": str(error)}
        return {
            "outcome": "ok",
            "raw": raw,
            "choices": {name: answer.fields[name] for name in options},
            "probabilities": {
                name: answer.probabilities[name] for name in options if name in answer.probabilities
            },
            "confidence": {name: answer.confidence[name] for name in options if name in answer.confidence},
        }


def _generated(fields: Json) -> Values:
    values = coerce_values(fields)
    if absent := [name for name in FIELDS if name not in values]:
        raise ValueError(f"{absent[0]}: no answer")
    return values
