"""Whether two sets of answers to the same cases differ by more than chance."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence

from smoking_eval.stats.distributions import t_critical
from smoking_eval.stats.intervals import CONFIDENCE

# Dropping chances this small keeps thousands of clusters quick, and moves no p-value by as much as 1e-20.
_NEGLIGIBLE = 1e-30


# Of one cluster: the first side's right cases and total, then the second's.
PairedTally = Sequence[float]


def difference_interval(clusters: Sequence[PairedTally]) -> tuple[float, float]:
    """For the second side's share minus the first's: Bonett and Price's interval, with a clustered variance.

    One imagined case in each side's favour keeps it from shrinking to nothing when the sides agree.
    """
    if len(clusters) < 2:
        return -1.0, 1.0
    padded = [*clusters, (1, 1, 0, 1), (0, 1, 1, 1)]
    right_1, total_1, right_2, total_2 = map(math.fsum, zip(*padded, strict=True))
    first, second = right_1 / total_1, right_2 / total_2
    squares = math.fsum(
        ((hits_2 - second * size_2) / total_2 - (hits_1 - first * size_1) / total_1) ** 2
        for hits_1, size_1, hits_2, size_2 in padded
    )
    margin = t_critical(CONFIDENCE, len(clusters) - 1) * math.sqrt(squares * len(padded) / (len(padded) - 1))
    return max(-1.0, second - first - margin), min(1.0, second - first + margin)


def sign_flip_test(differences: Iterable[int]) -> float:
    """The exact two-sided p-value of the clusters' summed differences. With all of size 1, McNemar's."""
    nonzero = [difference for difference in differences if difference]
    observed = abs(sum(nonzero))
    if not observed:
        return 1.0
    # Clusters with differences of one size add up to a binomial, so no pattern of signs is enumerated.
    (size, count), *others = Counter(map(abs, sorted(nonzero))).most_common()
    sums = {0: 1.0}
    for other in others:
        sums = _add_flips(sums, *other)
    at_least = [*itertools.accumulate(reversed(_binomial(count)))][::-1]
    tail = []
    for start, chance in sums.items():
        heads = max(0, -((start - observed - size * count) // (2 * size)))
        if heads <= count:
            tail.append(chance * at_least[heads])
    return min(1.0, 2 * math.fsum(tail))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def _binomial(count: int) -> list[float]:
    """The chance of each number of heads. Worked outwards from the middle, so that nothing overflows."""
    half = [math.comb(count, count // 2) / (1 << count)]
    for heads in range(count // 2, 0, -1):
        half.append(half[-1] * heads / (count - heads + 1))
    return half[::-1] + half[1 - count % 2 :]


def _add_flips(sums: dict[int, float], size: int, count: int) -> dict[int, float]:
    added: dict[int, float] = {}
    for heads, weight in enumerate(_binomial(count)):
        if weight > _NEGLIGIBLE:
            shift = size * (2 * heads - count)
            for start, chance in sums.items():
                added[start + shift] = added.get(start + shift, 0.0) + chance * weight
    return {start: chance for start, chance in added.items() if chance > _NEGLIGIBLE}
