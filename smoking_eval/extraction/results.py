"""What a run tells its pytest cases. Under xdist these travel to the workers, encoded by msgspec."""

from msgspec import Struct

from smoking_eval.run.records import Value


class Plan(Struct, frozen=True):
    """There is a case for each provider, patient, trial and field."""

    providers: list[str]
    patients: list[str]
    trials: int
    fields: list[str]


class MarkedAnswer(Struct, frozen=True):
    """One provider's answer for one patient in one trial, beside the answer key."""

    provider: str
    patient_id: str
    trial: int
    note: str | None  # None under --private
    audit: dict[str, str]
    expected: dict[str, Value]
    predicted: dict[str, Value] | None  # None when there was no usable answer
    right: dict[str, bool]
    outcome: str
    error: str | None
    usd: float | None
    latency_s: float | None
    # The rest explains the wrong fields.
    wanted: dict[str, str]  # what the answer key accepts, in words
    evidence: str  # empty under --private
    candidates: dict[str, list[Value]]
