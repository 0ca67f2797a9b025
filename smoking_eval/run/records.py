"""What a run keeps of each request: enough to score it again with nothing else at hand."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# The provider answered, and the answer is wrong in every field.
UNUSABLE = ("refused", "cut_off", "invalid")
# No answer came: the call failed or was never made, or a file has no such row.
MISSING = "missing"


@dataclass
class Record:
    """One provider's answer for one patient in one trial."""

    provider: str  # the spec as typed
    patient_id: str
    trial: int  # from 1
    person: str  # shared by a patient's notes
    inputs: Json  # what the provider saw beside the text: age, sex, encounter_date
    key: Json  # field -> expected value, for the scored fields
    accepted: Json  # ranges and decisions that the key also accepts
    audit: dict[str, str]
    # field -> values offered; the code of the n-th is `cn`. Empty when the provider was offered none.
    options: dict[str, list[Any]]
    outcome: str  # "ok", one of UNUSABLE, or MISSING
    error: str | None = None  # why the outcome is not "ok"
    candidates_cut: bool = False
    covered: bool = True  # whether some choice among today's candidates normalizes to the key
    choices: dict[str, str] = field(default_factory=dict)  # field -> code chosen
    raw: Json | None = None  # field -> value before normalization; None unless the outcome is "ok"
    prediction: Json | None = None  # after normalization; a field that is absent was not supplied
    probabilities: dict[str, dict[str, float]] = field(default_factory=dict)  # field -> code -> p
    confidence: dict[str, float] = field(default_factory=dict)
    fingerprint: str | None = None  # of what the user chose; it names the cassette
    body_sha256: str | None = None  # of the request as it was sent
    stale: bool = False
    served_model: str | None = None
    usage: dict[str, int] | None = None  # the fields of providers.base.Usage
    usd: float | None = None  # None when unknown; includes billed failures
    called_at: str | None = None  # UTC, ISO 8601, of the original call
    latency_s: float | None = None
    retries: int = 0
