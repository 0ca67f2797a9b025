"""What a run keeps of each request: enough to score it again with nothing else at hand."""

from typing import Any, TypedDict

from msgspec import Struct, field

Json = dict[str, Any]

Value = str | bool | int | float | list[str] | None
# A field that is absent was not supplied; None is an answer ("null").
Values = dict[str, Value]
# By field, the values offered. The code of the n-th is `cn`.
Options = dict[str, list[Value]]
# What else an answer key takes for right: [lowest, highest] for a range, or a list of decisions.
Accepted = dict[str, list[Any] | None]

# No answer came: the call failed or was never made, or a file has no such row.
MISSING = "missing"


class Inputs(TypedDict):
    """What a provider is told beside a note's text."""

    age: int | None
    sex: str | None
    encounter_date: str | None


class Decision(TypedDict):
    """One of a task's decisions. The first two are None where there was no answer."""

    predicted: str | None
    raw: str | None  # from the answer before normalization
    right: list[str]


class Prediction(Struct, kw_only=True):
    """What a provider gave for one note, before it meets the answer key."""

    outcome: str  # "ok", "refused", "cut_off", "invalid" or MISSING
    error: str | None = None  # why the outcome is not "ok"
    raw: Values | None = None  # before normalization; None unless the outcome is "ok"
    unreadable: dict[str, str] = field(default_factory=dict)  # field -> why its saved cell is no value
    options: Options = field(default_factory=dict)  # empty when the provider was offered none
    choices: dict[str, str] = field(default_factory=dict)  # field -> code chosen
    probabilities: dict[str, dict[str, float]] = field(default_factory=dict)  # field -> code -> p
    confidence: dict[str, float] = field(default_factory=dict)
    review_reasons: list[str] | None = None  # None when the provider gives no flags
    fingerprint: str | None = None  # of what the user chose; it names the cassette
    body_sha256: str | None = None  # of the request as it was sent
    stale: bool = False
    served_model: str | None = None
    usage: dict[str, int] | None = None  # those fields of providers.base.Usage that are known
    usd: float | None = None  # None when unknown; includes billed failures
    called_at: str | None = None  # UTC, ISO 8601, of the original call
    latency_s: float | None = None
    # "usd" or "latency_s", where the provider has them and this answer's is unknown: it must not count as 0.
    unmeasured: list[str] = field(default_factory=list)
    retries: int = 0
    sent_on: bool | None = None  # whether a cascade asked its second provider

    def chance(self, name: str) -> float | None:
        """How sure the provider says it is of one field."""
        chance = self.probabilities.get(name, {}).get(self.choices.get(name, ""))
        if chance is None:
            chance = self.confidence.get(name)
        return chance if chance is not None and 0 <= chance <= 1 else None


class Record(Prediction, kw_only=True):
    """One provider's prediction for one note in one trial, beside the answer key."""

    provider: str  # the spec as typed
    patient_id: str  # the note's own id, where it has one
    trial: int  # from 1
    person: str  # shared by a patient's notes
    inputs: Inputs
    key: Values  # the right value of each scored field
    accepted: Accepted
    audit: dict[str, str]
    prediction: Values | None = None  # after normalization
    candidates_cut: bool = False
    covered: bool = True  # whether some choice among today's candidates normalizes to the answer key
    # Kept so that a report needs none of the task's code. Runs from before there were tasks have none.
    decisions: dict[str, Decision] = field(default_factory=dict)
