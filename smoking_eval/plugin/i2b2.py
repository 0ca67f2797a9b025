"""The i2b2 suite under pytest: its cases and fixture. docs/reference/i2b2.md lists what is public."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pytest

from smoking_eval.extraction import settings as extraction
from smoking_eval.plugin.cases import Case, Suite, fetch
from smoking_eval.plugin.outcome import Wrong
from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.evaluation import Evaluation, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.options import STRICT_GATES
from smoking_eval.run.settings import CallSettings
from smoking_eval.suites.i2b2.evaluation import OPTIONS, DocumentResult, I2b2Evaluation, Plan, settle_settings
from smoking_eval.suites.i2b2.metrics import metric_names
from smoking_eval.suites.i2b2.report.as_json import measured
from smoking_eval.suites.i2b2.report.tables import mistake_cells
from smoking_eval.suites.i2b2.scoring import TRACKS

MOST_ERRORS_SHOWN = 10


class Document:
    """One system's tags for one document, beside the gold's."""

    def __init__(self, result: DocumentResult) -> None:
        self.system = result.system
        self.name = result.name
        self.missing = result.missing
        self.sections = {name: measured(counts) for name, counts in result.sections.items()}
        self.errors = list(result.mistakes)

    def __repr__(self) -> str:
        """pytest prints this into JUnit XML, which must hold no note text."""
        return f"<Document {_case_id(self.system, self.name)}>"

    def check(self) -> None:
        """Fail the test, as a wrong case, unless the system's tags are exactly the gold's."""
        __tracebackhide__ = True
        counts = sorted(Counter(mistake.error for mistake in self.errors).items())
        faults = ["the system has no file"] if self.missing else []
        faults += (f"{count:,} {error}{'s' if count > 1 else ''}" for error, count in counts)
        if not faults:
            return
        lines = ["  ".join(filter(None, mistake_cells(each))) for each in self.errors[:MOST_ERRORS_SHOWN]]
        if unshown := len(self.errors) - len(lines):
            lines.append(f"... and {unshown:,} more; `smoking-eval i2b2 --errors` lists them all")
        raise Wrong(", ".join(faults), "\n".join(lines))


@pytest.fixture
def i2b2_document(request: pytest.FixtureRequest) -> Document:
    """Runs the test for each i2b2 system and document."""
    return Document(fetch(request.config, SUITE, request.param.job))


def _case_id(system: str, document: str) -> str:
    return f"{system}-{document}" if system else document


def _cases(plan: Plan) -> Iterator[Case]:
    for system, document in plan.documents:
        yield Case(_case_id(system, document), (system, document))


def _open(
    typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate], _say: Say
) -> Evaluation[Plan, DocumentResult]:
    # The configuration describes the extraction dataset. Only its wish for privacy reaches every suite.
    privacy = settle(
        (each for each in extraction.OPTIONS if each.name == "private"), typed, calls.configuration
    )
    settings = settle_settings(typed, Configuration(calls.configuration.root))
    return I2b2Evaluation(
        settings, gates, private=privacy.get("private", False), strict=bool(typed.get(STRICT_GATES.dest))
    )


SUITE: Suite[Plan, DocumentResult] = Suite(
    name="i2b2",
    options=OPTIONS,
    asked_by=OPTIONS,
    has_metric=lambda metric: any(metric in metric_names(track) for track in TRACKS.values()),
    example_gate="f1=0.9",
    open=_open,
    plan_type=Plan,
    result_type=DocumentResult,
    fixtures={"i2b2_document": _cases},
    borrows=("private",),
)
