"""The extraction suite under pytest: its cases and fixtures. See docs/reference/python.md."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pytest

from smoking_eval.extraction import settings
from smoking_eval.extraction.fields import show
from smoking_eval.extraction.results import MarkedAnswer, Plan
from smoking_eval.files.plain import one_line
from smoking_eval.plugin.cases import Case, Suite, fetch
from smoking_eval.plugin.outcome import Missing, Wrong
from smoking_eval.run.evaluation import Evaluation, Say
from smoking_eval.run.gates import AMOUNTS, Gate
from smoking_eval.run.records import MISSING
from smoking_eval.run.settings import CallSettings
from smoking_eval.tasks import find_task

_EVIDENCE_WIDTH = 400


class Result:
    """One provider's answer for one patient, beside the answer key."""

    def __init__(self, answer: MarkedAnswer) -> None:
        self._answer = answer
        self.provider = answer.provider
        self.patient_id = answer.patient_id
        self.trial = answer.trial
        self.note = answer.note  # None under --private
        self.outcome = answer.outcome
        self.error = answer.error
        self.usd = answer.usd
        self.latency_s = answer.latency_s
        # Copies, since the cases of one patient share the answer.
        self.audit = dict(answer.audit)
        self.expected = dict(answer.expected)
        self.predicted: dict[str, Any] = dict(answer.predicted or {})
        self.right = dict(answer.right)

    def __repr__(self) -> str:
        """pytest prints this into JUnit XML, which must hold no note text."""
        return f"<Result of {self.provider} for {self.patient_id}>"

    def check(self, *fields: str) -> None:
        """Fail the test, as a wrong case, unless these fields are right. With none named: all of them."""
        __tracebackhide__ = True
        if unscored := [name for name in fields if name not in self.right]:
            raise ValueError(f"{unscored[0]!r} is not scored; the answer key has {', '.join(self.right)}")
        if self.outcome == MISSING:
            raise Missing(f"no answer from {self.provider}", self.error or "")
        if wrong := [name for name in fields or self.right if not self.right[name]]:
            raise Wrong("; ".join(map(self._difference, wrong)), "\n".join(self._details(wrong)))

    def _difference(self, field: str) -> str:
        got = show(self.predicted[field]) if field in self.predicted else "no answer"
        return f"{field}: expected {self._answer.wanted[field]}, got {got}"

    def _details(self, wrong: list[str]) -> list[str]:
        cause = "unreadable" if self.outcome == "ok" else self.outcome.replace("_", " ")
        lines = [f"{cause}: {one_line(self.error)}"] if self.error else []
        if evidence := self._answer.evidence:
            lines.append(f"note: {one_line(evidence, _EVIDENCE_WIDTH)}")
        offered = [self._answer.candidates.get(name) for name in wrong]
        return lines + list(
            dict.fromkeys(f"candidates: {', '.join(map(show, each))}" for each in offered if each)
        )


class FieldCase:
    """One field of a `Result`."""

    def __init__(self, result: Result, field: str) -> None:
        self.result = result
        self.field = field
        self.expected = result.expected.get(field)
        self.predicted = result.predicted.get(field)
        self.right = result.right[field]

    def __repr__(self) -> str:
        return f"<{self.field} of {self.result.provider} for {self.result.patient_id}>"

    def check(self) -> None:
        """Fail the test, as a wrong case, unless the field is right."""
        __tracebackhide__ = True
        self.result.check(self.field)


@pytest.fixture
def smoking_case(request: pytest.FixtureRequest) -> FieldCase:
    """Runs the test for each provider, patient and scored field."""
    return FieldCase(Result(fetch(request.config, SUITE, request.param.job)), request.param.field)


@pytest.fixture
def smoking_result(request: pytest.FixtureRequest) -> Result:
    """Runs the test for each provider and patient."""
    return Result(fetch(request.config, SUITE, request.param.job))


@pytest.fixture(scope="session")
def smoking_lookup(request: pytest.FixtureRequest) -> Callable[..., Result]:
    """`smoking_lookup(patient_id, provider=None, trial=1)` gives any one result, calling if it must."""

    def lookup(patient_id: str, provider: str | None = None, trial: int = 1) -> Result:
        return Result(fetch(request.config, SUITE, (provider, patient_id, trial)))

    return lookup


def _patient_cases(plan: Plan) -> Iterator[Case]:
    # Patient by patient, so that no provider's cases wait behind another's.
    for trial in range(1, plan.trials + 1):
        suffix = f"-trial{trial}" if plan.trials > 1 else ""
        for patient in plan.patients:
            for provider in plan.providers:
                yield Case(f"{provider}-{patient}{suffix}", (provider, patient, trial))


def _field_cases(plan: Plan) -> Iterator[Case]:
    for case in _patient_cases(plan):
        for field in plan.fields:
            yield Case(f"{case.id}-{field}", case.job, field)


def _open(
    typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate], say: Say
) -> Evaluation[Plan, MarkedAnswer]:
    from smoking_eval.extraction.evaluation import ExtractionEvaluation

    return ExtractionEvaluation(settings.settle_settings(typed, calls, find_task, gates), say)


SUITE: Suite[Plan, MarkedAnswer] = Suite(
    name="smoking history",
    options=settings.OPTIONS,
    asked_by=(*settings.PROVIDER_OPTIONS, *settings.SOURCE_OPTIONS),
    has_metric=AMOUNTS.__contains__,  # and, as the first suite, whatever no other has: a task's fields
    example_gate="complete=0.97",
    open=_open,
    plan_type=Plan,
    result_type=MarkedAnswer,
    fixtures={"smoking_case": _field_cases, "smoking_result": _patient_cases},
)
