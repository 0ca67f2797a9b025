"""Records with their verdicts. Each is scored once, as it arrives, and all that follows reads the result."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

from smoking_eval.extraction.mistakes import Mistake, explain
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.task import Task
from smoking_eval.run.folder import Run
from smoking_eval.run.records import Record


@dataclass(slots=True)
class Case:
    record: Record
    cluster: str
    right: Mapping[str, bool]  # for each metric whose denominator holds the record
    right_raw: Mapping[str, bool]  # the same, before normalization
    mistakes: list[Mistake]  # one for each wrong field


@dataclass(frozen=True)
class ScoredRun(Run):
    scoring: Scoring
    cases: list[Case]  # one for each record

    @property
    def mistakes(self) -> list[Mistake]:
        return [mistake for case in self.cases for mistake in case.mistakes]


def score(record: Record, scoring: Scoring, cluster_by: str | None) -> Case:
    """A note with no value in the `cluster_by` column stands with its person's other notes."""
    group = record.audit.get(cluster_by, "").strip() if cluster_by else ""
    right = _shared(scoring.outcomes(record))
    return Case(
        record,
        f"group {group}" if group else f"person {record.person}",
        right,
        right if record.raw == record.prediction else _shared(scoring.outcomes(record, raw=True)),
        [explain(record, name, scoring) for name in scoring.fields if not right[name]],
    )


def _shared(verdicts: Mapping[str, bool]) -> Mapping[str, bool]:
    """Most cases have the same verdicts as many others."""
    return _verdicts(tuple(verdicts), tuple(verdicts.values()))


@functools.lru_cache(maxsize=4096)
def _verdicts(metrics: tuple[str, ...], right: tuple[bool, ...]) -> Mapping[str, bool]:
    return dict(zip(metrics, right, strict=True))


def score_run(run: Run, task: Task) -> ScoredRun:
    scoring = Scoring.of(run.manifest, task)
    cases = [score(record, scoring, run.manifest.cluster_by) for record in run.records]
    return ScoredRun(run.manifest, run.records, scoring, cases)
