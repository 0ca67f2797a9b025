"""What a run keeps: each turn, each consultation, and the run as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from smoking_eval.providers.base import Json, Usage
from smoking_eval.suites.symptomcheck.vignettes import Vignette

SUITE = "symptomcheck"
DOCTOR, PATIENT, JUDGE = ROLES = ("doctor", "patient", "judge")
OFFLINE = "offline"
# The original benchmark's names for who plays each role.
LLM_FIELDS = {DOCTOR: "doctor_llm", PATIENT: "patient_llm", JUDGE: "evaluator_llm"}

# Positions other than 1 to 5, as the original benchmark numbers them.
NO_MATCH, NO_DIAGNOSIS, UNREADABLE = -1, -2, -3
MOST_DIAGNOSES = 5


@dataclass(frozen=True)
class Turn:
    """One reply, word for word, with the cost and time of the call that first bought it."""

    role: str
    text: str
    outcome: str = "ok"  # or refused, cut_off, invalid
    usd: float | None = None
    latency_s: float | None = None
    usage: Usage | None = None
    served_model: str | None = None
    stale: bool = False
    fingerprint: str | None = None  # of its cassette
    offered: Json = field(default_factory=dict, compare=False)  # as in its cassette; not in result files


@dataclass(frozen=True)
class Failure:
    """A turn that could not be had. That is no wrong answer: it leaves the run unfinished."""

    role: str
    error: str


@dataclass(frozen=True)
class Consultation:
    experiment: int  # from 1
    vignette: Vignette
    turns: tuple[Turn, ...] = ()
    diagnoses: tuple[str, ...] = ()
    verdict: Turn | None = None  # a model judge's reply
    position: int | None = None  # None with a failure
    failure: Failure | None = None
    patient_named_diagnosis: bool = False

    @property
    def correct(self) -> bool:
        return self.position is not None and self.position > 0


@dataclass(frozen=True)
class Run:
    """Its consultations are in order of experiment, and every experiment has the same vignettes."""

    vignette_file: str
    vignettes: list[Vignette]
    num_experiments: int
    llms: dict[str, str | None]  # by role, as typed; the original's files do not name the judge
    consultations: list[Consultation] = field(default_factory=list)
    seed: int | None = None
    comment: str | None = None
    providers: Json = field(default_factory=dict)  # by role: model, address and parameters

    def experiments(self) -> dict[int, list[Consultation]]:
        found: dict[int, list[Consultation]] = {}
        for consultation in self.consultations:
            found.setdefault(consultation.experiment, []).append(consultation)
        return found


@dataclass(frozen=True)
class Execution:
    """What one run itself did, as against what its recordings once cost."""

    calls: int
    spent_usd: float
    calls_of_unknown_cost: int
    agent_turns_run: int


def check_position(position: int | None) -> int:
    if not position or not UNREADABLE <= position <= MOST_DIAGNOSES:
        raise ValueError(f"{position} is no position")
    return position


def last_words(turns: Sequence[Turn]) -> str:
    """The doctor's."""
    return next((turn.text for turn in reversed(turns) if turn.role == DOCTOR), "")
