"""The SymptomCheck suite under pytest: one case for each vignette and experiment."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pytest

from smoking_eval.errors import InputError
from smoking_eval.plugin.cases import Case, Suite, fetch
from smoking_eval.plugin.outcome import Missing, Wrong
from smoking_eval.run.evaluation import Evaluation, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.settings import CallSettings
from smoking_eval.suites.symptomcheck import settings
from smoking_eval.suites.symptomcheck.records import MOST_DIAGNOSES, NO_DIAGNOSIS, NO_MATCH, UNREADABLE
from smoking_eval.suites.symptomcheck.results import JudgedConsultation, Plan

_MISSES = {
    NO_MATCH: "none of the doctor's diagnoses matches",
    NO_DIAGNOSIS: "the doctor gave no diagnosis",
    UNREADABLE: "the judge's verdict is unreadable",
}


class Consultation:
    """One judged consultation. docs/reference/symptomcheck.md lists what is public."""

    def __init__(self, result: JudgedConsultation) -> None:
        self._failed_role = result.failed_role
        self.vignette = result.vignette
        self.experiment = result.experiment
        self.correct_diagnosis = result.correct_diagnosis
        self.diagnoses = list(result.diagnoses)
        self.position = result.position
        self.patient_named_diagnosis = result.patient_named_diagnosis
        self.messages = list(result.messages)
        self.transcript = result.transcript

    def __repr__(self) -> str:
        """pytest prints this into JUnit XML, which must hold no patient's text."""
        return f"<Consultation on vignette {self.vignette}, experiment {self.experiment}>"

    def check(self, top: int = MOST_DIAGNOSES) -> None:
        """Fail the test, as a wrong case, unless the diagnosis is among the first `top`."""
        __tracebackhide__ = True
        if self.position is None:
            raise Missing(f"no reply from the {self._failed_role}", self.transcript)
        if not 0 < self.position <= top:
            why = _MISSES.get(self.position, f"not in the top {top}")
            raise Wrong(f"position {self.position}: {why}", self.transcript)


@pytest.fixture
def symptomcheck_case(request: pytest.FixtureRequest) -> Consultation:
    """Runs the test for each vignette and experiment, when --doctor_llm is given."""
    return Consultation(fetch(request.config, SUITE, request.param.job))


def _cases(plan: Plan) -> Iterator[Case]:
    # Padded, so that -k vignette001 does not select ten more.
    width = max(3, len(str(max(plan.vignettes))))
    for experiment in range(1, plan.experiments + 1):
        for index in plan.vignettes:
            yield Case(f"vignette{index:0{width}}-experiment{experiment}", (experiment, index))


def _open(
    typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate], say: Say
) -> Evaluation[Plan, JudgedConsultation]:
    from smoking_eval.suites.symptomcheck.evaluation import SymptomCheckEvaluation

    if typed.get("smoking_private"):
        raise InputError("--private cannot be kept with --doctor_llm: SymptomCheck's results are transcripts")
    return SymptomCheckEvaluation(settings.settle_settings(typed, calls, gates), say)


SUITE: Suite[Plan, JudgedConsultation] = Suite(
    name="SymptomCheck",
    options=settings.OPTIONS,
    asked_by=settings.DOCTOR_OPTIONS,
    has_metric=settings.has_metric,
    example_gate="top5=0.8",
    open=_open,
    plan_type=Plan,
    result_type=JudgedConsultation,
    fixtures={"symptomcheck_case": _cases},
    borrows=("out", "private"),
)
