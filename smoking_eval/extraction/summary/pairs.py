"""Paired tests between two sets of cases on the same patients."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.summary.clusters import clusters_of
from smoking_eval.stats.descriptive import significant
from smoking_eval.stats.paired import holm, sign_flip_test

PRIMARY = "complete"


class PairedTest(Struct):
    notes: int
    first_better: int
    second_better: int
    difference: float | None  # the second side's score minus the first's
    test: Literal["mcnemar", "sign_flip"]
    clusters: int
    p: float | None
    p_holm: float | None = None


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
        self._leads = [after[0] for _, after in self.notes]
        self._differing = [
            (before, after)
            for before, after in self.notes
            if any(case.right != after[0].right for case in (*before, *after[1:]))
        ]

    def test(self, metric: str) -> PairedTest:
        held = [case for case in self._leads if metric in case.right]
        clusters = dict(zip((case.record.patient_id for case in held), clusters_of(held), strict=True))
        gains = self.gains(metric)
        by_cluster: Counter[str] = Counter()
        for note, gain in gains.items():
            by_cluster[clusters[note]] += gain
        count = len(set(clusters.values()))
        return PairedTest(
            notes=len(held),
            first_better=sum(gain < 0 for gain in gains.values()),
            second_better=sum(gain > 0 for gain in gains.values()),
            difference=sum(gains.values()) / (self._scale * len(held)) if held else None,
            test="mcnemar" if count == len(held) and self._scale == 1 else "sign_flip",
            clusters=count,
            p=sign_flip_test(by_cluster.values()) if held else None,
        )

    def gains(self, metric: str) -> dict[str, int]:
        """Each note that the second side gets right more often (positive) or less often (negative)."""
        return {
            after[0].record.patient_id: gain
            for before, after in self._differing
            if metric in after[0].right and (gain := self._right(after, metric) - self._right(before, metric))
        }

    def _right(self, trials: Sequence[Case], metric: str) -> int:
        return sum(case.right[metric] for case in trials) * self._scale // len(trials)


def paired_tests(pairings: Mapping[tuple[str, str], Pairing], metrics: Sequence[str]) -> list[PairTests]:
    """Holm's correction treats the tests of `complete` as one family, and all the others as a second."""
    tested = [
        PairTests(*specs, {metric: pairing.test(metric) for metric in metrics})
        for specs, pairing in pairings.items()
    ]
    families = defaultdict(list)
    for pair in tested:
        for metric, test in pair.metrics.items():
            if test.p is not None:
                families[metric == PRIMARY].append((test, test.p))
    for family in families.values():
        for (test, p), adjusted in zip(family, holm([p for _, p in family]), strict=True):
            test.p, test.p_holm = significant(p), significant(adjusted)
    return tested


def between_providers(cases: Mapping[str, Sequence[Case]], metrics: Sequence[str]) -> list[PairTests]:
    pairs = itertools.combinations(cases, 2)
    return paired_tests({pair: Pairing(cases[pair[0]], cases[pair[1]]) for pair in pairs}, metrics)


def _by_note(cases: Sequence[Case]) -> dict[str, list[Case]]:
    notes: dict[str, list[Case]] = {}
    for case in cases:
        notes.setdefault(case.record.patient_id, []).append(case)
    return notes
