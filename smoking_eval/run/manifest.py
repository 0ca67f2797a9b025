"""What a run folder says about how its records were made."""

from datetime import date
from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from smoking_eval.run.gates import GateResult
from smoking_eval.stats.shares import Score

ARM_PARTS = ("policy", "method", "examples")
CASCADE_PARTS = ("first provider", "second provider", "threshold")


class InputFile(Struct, omit_defaults=True):
    role: str  # "notes" or "gold"
    path: str
    sha256: str
    location: str | None = None  # the way from the run folder, for a corrected answer key


class KeyAgreement(Struct):
    """Between two abstractors, before adjudication."""

    complete: Score
    kappa: dict[str, list[float]]  # by field: the value, then its interval if it has one
    unsettled: int = 0  # disagreements that the answer key leaves out


class Provenance(Struct):
    """How an answer key says it was made. A private run keeps no names."""

    labellers: int
    names: list[str]
    adjudicators: list[str]
    days: list[str]  # the first and the last
    adjudicated: int
    unsure: int
    agreement: KeyAgreement | None


class DatasetInfo(Struct):
    name: str
    notes: int
    profile: str
    fields: list[str]  # those that the answer key scores
    bundled: bool = False
    limit: int | None = None
    sample: int | None = None
    seed: int | None = None
    columns: list[str] = []
    date_order: Literal["mdy", "dmy"] | None = None
    encoding: str | None = None
    codes: list[str] = []
    sources: list[InputFile] = []
    locations: dict[str, str] = {}  # dataset, or notes and gold -> the way from the run folder
    corrected_key: InputFile | UnsetType = UNSET
    as_of: date | UnsetType = UNSET  # under --per-patient, where `notes` counts patients
    difficulty: str | UnsetType = UNSET  # of a bundled cohort that is made on demand
    provenance: Provenance | UnsetType = UNSET
    unlabelled: int | UnsetType = UNSET  # under --labelled-only, the notes that it left out


class ScoringInfo(Struct):
    tolerance: float | None  # None leaves each field its own
    date_precision: str


class PolicyInfo(Struct):
    path: str | None
    sha256: str
    text: str


class ExamplesInfo(Struct):
    """Never their text or ids, which are patient data."""

    path: str
    sha256: str  # of the notes and answers as read
    notes: int
    location: str | None = None  # the way from the run folder


class ProviderInfo(Struct, omit_defaults=True):
    kind: str
    # A model:
    model: str | None = None
    url: str | None = None
    parameters: dict[str, object] | None = None
    price: dict[str, int | float] | UnsetType | None = UNSET  # USD per million tokens; None when unknown
    # Saved predictions:
    path: str | None = None
    sha256: str | None = None
    from_tokens: bool | None = None  # whether any cost was estimated from token counts
    location: str | None = None  # the way from the run folder
    # An arm, where it sets its own:
    policy: PolicyInfo | None = None
    method: str | None = None
    examples: ExamplesInfo | None = None
    # A cascade:
    first: str | None = None
    then: str | None = None
    threshold: float | None = None
    stages: "dict[str, ProviderInfo]" = {}  # its two providers, by spec

    @property
    def identity(self) -> dict[str, object]:
        """What decides its answers, by the name that messages use."""
        stages = {spec: [spec, each.identity] for spec, each in self.stages.items()}
        return {
            "model": self.model,
            "endpoint": self.url,
            "parameters": self.parameters,
            "file": self.sha256,
            "policy": self.policy and self.policy.sha256,
            "method": self.method,
            "examples": self.examples and self.examples.sha256,
            "first provider": stages.get(self.first or ""),
            "second provider": stages.get(self.then or ""),
            "threshold": self.threshold,
        }


class PricingInfo(Struct):
    path: str
    sha256: str
    date: str
    sources: list[str]


class ProviderWork(Struct, omit_defaults=True):
    """What one provider did in a command. All but `wall_s` is for models."""

    calls: int | None = None
    replayed: int | None = None
    spent_usd: float | None = None
    calls_of_unknown_cost: int | None = None
    stopped: str | UnsetType | None = UNSET  # the reason
    over_budget_usd: float | None = None  # the part of `spent_usd` that is past --max-cost
    wall_s: float | None = None


class Execution(Struct, omit_defaults=True):
    """The last command run in the folder. Empty until one ends."""

    started_at: str | None = None
    wall_s: float | None = None
    workers: int | None = None
    record_mode: str | None = None
    providers: dict[str, ProviderWork] = {}


class Manifest(Struct):
    version: str  # ours
    dataset: DatasetInfo
    scoring: ScoringInfo
    providers: dict[str, ProviderInfo]  # by spec
    policy: PolicyInfo
    pricing: PricingInfo
    method: str  # "choose" or "generate"
    trials: int
    private: bool
    cluster_by: str | None  # an audit column
    task: dict[str, object] | None = None  # a task file's definition; None for the built-in task
    normalization: int = 1  # the revision of the rules that turned raw answers into predictions
    libraries: dict[str, str] = {}  # name -> version
    execution: Execution = field(default_factory=Execution)
    gates: list[GateResult] = []  # those that decided the exit status, as judged then
    gates_set_aside: list[GateResult] = []  # not judged, at no cost to the exit status
    finished: bool = False
    records_sha256: str | None = None

    @property
    def all_providers(self) -> dict[str, ProviderInfo]:
        """With those that only a cascade asks."""
        stages = {spec: stage for each in self.providers.values() for spec, stage in each.stages.items()}
        return self.providers | {spec: each for spec, each in stages.items() if spec not in self.providers}
