"""What is left to call, and about what it will cost. A conversation's length can only be guessed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from smoking_eval.calls.forecast import BYTES_PER_TOKEN, Forecast
from smoking_eval.providers.base import Chat, Usage
from smoking_eval.run.formats import count
from smoking_eval.suites.symptomcheck.prompts import doctor_prompt, judge_prompt, patient_prompt
from smoking_eval.suites.symptomcheck.records import DOCTOR, JUDGE, PATIENT, Consultation, Turn
from smoking_eval.suites.symptomcheck.speakers import Model, Speaker

# About as in the published GPT-4o run. Reasoning, which cannot be foreseen, comes on top.
_TYPICAL_MESSAGES = 12
_TYPICAL_MESSAGE_TOKENS = 35


@dataclass(frozen=True)
class Need:
    """What one role has still to say."""

    role: str
    speaker: Speaker
    calls: int
    forecast: Forecast | None  # None for a team's own agent

    def __str__(self) -> str:
        if self.forecast is None:
            turns = count(self.calls, "turn")
            return f"{self.role} {self.speaker.signature}: runs on this machine; about {turns}"
        caller = self.forecast.caller
        return (
            f"{self.forecast.name}: messages go to {caller.endpoint.host};"
            f" about {count(self.calls, 'call')} needed; {self.forecast.cost}"
            + (f"; {caller.forbidden_by} forbids them" if caller.forbidden_by else "")
        )


def needs(unfinished: Sequence[Consultation], speakers: Mapping[str, Speaker]) -> list[Need]:
    """`unfinished` are as far as their cassettes go."""
    calls: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for consultation in unfinished:
        for role, size in _calls_to_come(consultation):
            calls[role] += 1
            tokens[role] += size
    return [
        _need(role, speaker, calls[role], tokens[role]) for role, speaker in speakers.items() if calls[role]
    ]


def _need(role: str, speaker: Speaker, calls: int, tokens: int) -> Need:
    if not isinstance(speaker, Model):
        return Need(role, speaker, calls, None)
    endpoint, usage = speaker.caller.endpoint, Usage(input=tokens, output=calls * _TYPICAL_MESSAGE_TOKENS)
    forecast = Forecast(
        f"{role} {endpoint.name}", speaker.caller, calls, usage, [endpoint.body(Chat("", ()))]
    )
    return Need(role, speaker, calls, forecast)


def _calls_to_come(consultation: Consultation) -> Iterator[tuple[str, int]]:
    """Each one's role and input tokens."""
    vignette, done = consultation.vignette, len(consultation.turns)
    if not consultation.failure or consultation.failure.role != JUDGE:
        openings = {
            PATIENT: _tokens(patient_prompt(vignette.demographics, vignette.history, ())),
            DOCTOR: _tokens(doctor_prompt(vignette.demographics, [Turn(PATIENT, "")])),
        }
        # However late it broke off, both may have to speak again.
        for said in range(done, max(_TYPICAL_MESSAGES, done + 2)):
            role = DOCTOR if said % 2 else PATIENT
            yield role, openings[role] + said * _TYPICAL_MESSAGE_TOKENS
    yield JUDGE, _tokens(judge_prompt(vignette.diagnosis, ())) + _TYPICAL_MESSAGE_TOKENS


def _tokens(prompt: Chat) -> int:
    return (
        len(prompt.instructions) + sum(len(message.content) for message in prompt.messages)
    ) // BYTES_PER_TOKEN
