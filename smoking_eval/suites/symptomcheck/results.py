"""What a run tells its pytest cases. Under xdist these travel to the workers, encoded by msgspec."""

from msgspec import Struct


class Plan(Struct, frozen=True):
    """There is a case for each vignette and experiment."""

    vignettes: list[int]
    experiments: int


class JudgedConsultation(Struct, frozen=True):
    vignette: int
    experiment: int
    correct_diagnosis: str
    diagnoses: list[str]
    position: int | None  # None when a role gave no reply
    failed_role: str | None
    patient_named_diagnosis: bool
    messages: list[tuple[str, str]]  # (role, text)
    transcript: str
