"""Each record scored once and placed in its cluster, and the shares counted from such cases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec import Struct

from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import Record
from smoking_eval.stats.descriptive import rounded
from smoking_eval.stats.intervals import clustered_interval
from smoking_eval.stats.shares import Score


@dataclass(slots=True)
class Case:
    record: Record
    cluster: str
    right: dict[str, bool]  # for each metric whose denominator holds the record


class Clusters(Struct):
    column: str | None
    count: int
    independent: bool  # whether each note is a cluster of its own


def cluster_of(record: Record, column: str | None) -> str:
    """A note with no value in the column stands with its person's other notes."""
    value = record.audit.get(column, "").strip() if column else ""
    return f"group {value}" if value else f"person {record.person}"


def score(records: Iterable[Record], scoring: Scoring, cluster_by: str | None) -> list[Case]:
    return [Case(record, cluster_of(record, cluster_by), scoring.outcomes(record)) for record in records]


def clusters_of(cases: Sequence[Case]) -> list[str]:
    """Each case's cluster. Variation cannot be measured within a single group, so there people stand in."""
    clusters = [case.cluster for case in cases]
    return clusters if len(set(clusters)) > 1 else [case.record.person for case in cases]


def describe_clusters(cases: Sequence[Case], column: str | None) -> Clusters:
    count = len(set(clusters_of(cases)))
    groups = {case.cluster for case in cases}
    grouped = len(groups) > 1 and any(group.startswith("group ") for group in groups)
    notes = len({case.record.patient_id for case in cases})
    return Clusters(column if grouped else None, count, count == notes)


def shares(cases: Sequence[Case], metrics: Iterable[str]) -> dict[str, Score]:
    """Each metric's share of right cases, with its interval."""
    everyone = _Sample(cases)
    result = {}
    for metric in metrics:
        held = [case for case in cases if metric in case.right]
        result[metric] = (everyone if len(held) == len(cases) else _Sample(held)).share(metric)
    return result


class _Sample:
    """The cases of one denominator, which most metrics have in common."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases = cases
        self.clusters = clusters_of(cases)
        self.sizes = Counter(self.clusters)
        self.people = len({case.record.person for case in cases})

    def share(self, metric: str) -> Score:
        if not self.cases:
            return Score(0, 0, None)
        placed = zip(self.cases, self.clusters, strict=True)
        wrong = Counter([cluster for case, cluster in placed if not case.right[metric]])
        tallies = [(size - wrong.get(cluster, 0), size) for cluster, size in self.sizes.items()]
        interval = [rounded(end) for end in clustered_interval(tallies, self.people)]
        correct = len(self.cases) - wrong.total()
        return Score(correct, len(self.cases), correct / len(self.cases), interval)
