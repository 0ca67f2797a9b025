"""Paired tests between two sets of cases on the same patients."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.summary.clusters import clusters_of
from smoking_eval.extraction.task import COMPLETE
from smoking_eval.stats.descriptive import rounded, significant
from smoking_eval.stats.paired import difference_interval, holm, sign_flip_test

# The first side's right cases and total, then the second's.
_Counts = Sequence[int]


class PairedTest(Struct):
    notes: int
    first_better: int
    second_better: int
    difference: float | None  # the second side's score minus the first's
    test: Literal["mcnemar", "sign_flip"]
    clusters: int
    p: float | None
    p_holm: float | None = None
    ci95: list[float] | None = None  # of the difference


class PairTests(Struct):
    first: str
    second: str
    metrics: dict[str, PairedTest]


class Pairing:
    """The notes that both sides answered. A note weighs the same however many trials it had."""

    def __init__(self, first: Sequence[Case], second: Sequence[Case]) -> None:
        ours, theirs = _by_note(first), _by_note(second)
        self.notes = [(ours[note], theirs[note]) for note in ours if note in theirs]
        # Puts every note's share of right trials on one scale of whole numbers.
        self._scale = math.lcm(*{len(side) for pair in self.notes for side in pair})
        # Notes with the same verdicts throughout, as most are, need no counting trial by trial.
        self._differing = {
            after[0].record.patient_id: (before, after)
            for before, after in self.notes
            if any(case.right != after[0].right for case in (*before, *after[1:]))
        }

    def test(self, metric: str) -> PairedTest:
        """No p where the sides' denominators differ, as those of a predictive value do."""
        held = self._tallies(metric)
        by_cluster = defaultdict(list)
        for cluster, (_, tally) in zip(clusters_of([case for case, _ in held]), held, strict=True):
            by_cluster[cluster].append(tally)
        sums = [each[0] if len(each) == 1 else _summed(each) for each in by_cluster.values()]
        right_1, total_1, right_2, total_2 = _summed(sums)
        gains = self.gains(metric).values()
        test = PairedTest(
            notes=len(held),
            first_better=sum(gain < 0 for gain in gains),
            second_better=sum(gain > 0 for gain in gains),
            difference=None,
            test="mcnemar" if len(sums) == len(held) and self._scale == 1 else "sign_flip",
            clusters=len(sums),
            p=None,
        )
        if total_1 and total_2:
            test.difference = (right_2 * total_1 - right_1 * total_2) / (total_1 * total_2)
            in_notes = sums if self._scale == 1 else [[n / self._scale for n in each] for each in sums]
            test.ci95 = [rounded(end) for end in difference_interval(in_notes)]
        if held and all(tally[1] == tally[3] for _, tally in held):
            test.p = sign_flip_test(tally[2] - tally[0] for tally in sums)
        return test

    def first_score(self, metric: str) -> float | None:
        right, total, _, _ = _summed([tally for _, tally in self._tallies(metric)])
        return right / total if total else None

    def gains(self, metric: str) -> dict[str, int]:
        """Each note that the second side gets wrong less often (positive) or more often (negative)."""
        tallies = {note: self._tally(*sides, metric) for note, sides in self._differing.items()}
        return {
            note: gain
            for note, (right_1, total_1, right_2, total_2) in tallies.items()
            if (gain := (total_1 - right_1) - (total_2 - right_2))
        }

    def _tallies(self, metric: str) -> list[tuple[Case, _Counts]]:
        """Of each note that is in either side's denominator."""
        held = []
        for before, after in self.notes:
            lead = after[0]
            if lead.record.patient_id in self._differing:
                if any(tally := self._tally(before, after, metric)):
                    held.append((lead, tally))
            elif metric in lead.right:
                held.append((lead, (lead.right[metric] * self._scale, self._scale) * 2))
        return held

    def _tally(self, before: Sequence[Case], after: Sequence[Case], metric: str) -> _Counts:
        tally: list[int] = []
        for trials in (before, after):
            verdicts = [case.right[metric] for case in trials if metric in case.right]
            weight = self._scale // len(trials)
            tally += (sum(verdicts) * weight, len(verdicts) * weight)
        return tally


def _summed(tallies: Sequence[_Counts]) -> _Counts:
    return [sum(column) for column in zip(*tallies, strict=True)] or [0, 0, 0, 0]


def paired_tests(
    pairings: Mapping[tuple[str, str], Pairing], metrics: Sequence[str], rates: Collection[str] = ()
) -> list[PairTests]:
    """Holm's correction has three families: the tests of `complete`, those of `rates`, and all the others."""
    tested = [
        PairTests(*specs, {metric: pairing.test(metric) for metric in metrics})
        for specs, pairing in pairings.items()
    ]
    families = defaultdict(list)
    for pair in tested:
        for metric, test in pair.metrics.items():
            if test.p is not None:
                families[metric == COMPLETE, metric in rates].append((test, test.p))
    for family in families.values():
        for (test, p), adjusted in zip(family, holm([p for _, p in family]), strict=True):
            test.p, test.p_holm = significant(p), significant(adjusted)
    return tested


def between_providers(
    cases: Mapping[str, Sequence[Case]], metrics: Sequence[str], rates: Collection[str] = ()
) -> list[PairTests]:
    pairs = itertools.combinations(cases, 2)
    return paired_tests({pair: Pairing(cases[pair[0]], cases[pair[1]]) for pair in pairs}, metrics, rates)


def _by_note(cases: Sequence[Case]) -> dict[str, list[Case]]:
    notes: dict[str, list[Case]] = {}
    for case in cases:
        notes.setdefault(case.record.patient_id, []).append(case)
    return notes
