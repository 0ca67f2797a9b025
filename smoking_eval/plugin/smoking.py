"""The smoking-history suite under pytest: its cases and fixtures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pytest

from smoking_eval.extraction import settings
from smoking_eval.plugin.smoking_results import FieldCase, Result
from smoking_eval.plugin.suite import Case, Suite, fetch
from smoking_eval.run.evaluation import Evaluation, Json, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.settings import CallSettings

NAME = "smoking history"


@pytest.fixture
def smoking_case(request: pytest.FixtureRequest) -> FieldCase:
    """Runs the test for each provider, patient and scored field."""
    return FieldCase(Result(fetch(request.config, NAME, request.param.key)), request.param.detail)


@pytest.fixture
def smoking_result(request: pytest.FixtureRequest) -> Result:
    """Runs the test for each provider and patient."""
    return Result(fetch(request.config, NAME, request.param.key))


@pytest.fixture(scope="session")
def smoking_lookup(request: pytest.FixtureRequest) -> Callable[..., Result]:
    """`smoking_lookup(patient_id, provider=None, trial=1)` gives any one result, calling if it must."""

    def lookup(patient_id: str, provider: str | None = None, trial: int = 1) -> Result:
        return Result(fetch(request.config, NAME, (provider, patient_id, trial)))

    return lookup


def _patient_cases(plan: Json) -> Iterator[Case]:
    # Patient by patient, so that no provider's cases wait behind another's.
    for trial in range(1, plan["trials"] + 1):
        suffix = f"-trial{trial}" if plan["trials"] > 1 else ""
        for patient in plan["patients"]:
            for provider in plan["providers"]:
                yield Case(f"{provider}-{patient}{suffix}", (provider, patient, trial))


def _field_cases(plan: Json) -> Iterator[Case]:
    for case in _patient_cases(plan):
        for field in plan["fields"]:
            yield Case(f"{case.id}-{field}", case.key, field)


def _open(
    typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate], say: Say
) -> Evaluation[object, object]:
    from smoking_eval.extraction.evaluation import SmokingEvaluation

    return SmokingEvaluation(settings.settle_settings(typed, calls, gates), say)


def _has_metric(metric: str) -> bool:
    from smoking_eval.extraction.gating import AMOUNTS, SHARES

    return metric in (*SHARES, *AMOUNTS)


SUITE = Suite(
    name=NAME,
    options=settings.OPTIONS,
    asked_by=(*settings.PROVIDER_OPTIONS, *settings.SOURCE_OPTIONS),
    has_metric=_has_metric,
    example_gate="complete=0.97",
    open=_open,
    fixtures={"smoking_case": _field_cases, "smoking_result": _patient_cases},
)
