"""Shares of right cases, with intervals that allow for the clusters that the cases fall in."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.stats.descriptive import rounded
from smoking_eval.stats.intervals import clustered_interval
from smoking_eval.stats.shares import Score


class Clusters(Struct):
    column: str | None
    count: int
    independent: bool  # whether each note is a cluster of its own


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
