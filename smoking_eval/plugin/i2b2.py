"""The i2b2 suite under pytest: its cases and fixture. docs/i2b2.md lists what is public."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pytest

from smoking_eval.extraction import settings as smoking
from smoking_eval.plugin.suite import Case, Suite, fetch
from smoking_eval.plugin.verdicts import Wrong
from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.evaluation import Evaluation, Json, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.settings import CallSettings
from smoking_eval.suites.i2b2.evaluation import OPTIONS, I2b2Evaluation, settle_settings
from smoking_eval.suites.i2b2.metrics import metric_names
from smoking_eval.suites.i2b2.report.tables import mistake_cells
from smoking_eval.suites.i2b2.scoring import TRACKS, Mistake

NAME = "i2b2"
MOST_ERRORS_SHOWN = 10


class Document:
    """One system's tags for one document, beside the gold's."""

    def __init__(self, content: Json) -> None:
        self.system: str = content["system"]
        self.name: str = content["name"]
        self.missing: bool = content["missing"]
        self.sections: dict[str, Json] = {name: dict(each) for name, each in content["sections"].items()}
        self.errors = [Mistake(**each) for each in content["errors"]]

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
    return Document(fetch(request.config, NAME, request.param.key))


def _case_id(system: str, document: str) -> str:
    return f"{system}-{document}" if system else document


def _cases(plan: Json) -> Iterator[Case]:
    for system, document in plan["keys"]:
        yield Case(_case_id(system, document), (system, document))


def _open(
    typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate], _say: Say
) -> Evaluation[object, object]:
    # The configuration describes the smoking-history dataset. Only its wish for privacy reaches every suite.
    privacy = settle((each for each in smoking.OPTIONS if each.name == "private"), typed, calls.configuration)
    settings = settle_settings(typed, Configuration(calls.configuration.root))
    return I2b2Evaluation(settings, gates, private=privacy.get("private", False))


SUITE = Suite(
    name=NAME,
    options=OPTIONS,
    asked_by=OPTIONS,
    has_metric=lambda metric: any(metric in metric_names(track) for track in TRACKS.values()),
    example_gate="f1=0.9",
    open=_open,
    fixtures={"i2b2_document": _cases},
)
