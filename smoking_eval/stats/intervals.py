"""95% intervals for a share: Clopper-Pearson, with the Korn-Graubard effective sample size."""

import math
from collections.abc import Collection

from smoking_eval.stats.distributions import beta_quantile, t_critical

CONFIDENCE = 0.95
_TAIL = 0.025

# (right, total) of one cluster
Tally = tuple[int, int]


def clopper_pearson(right: float, total: float) -> tuple[float, float]:
    low = beta_quantile(_TAIL, right, total - right + 1) if right > 0 else 0.0
    high = 1 - beta_quantile(_TAIL, total - right, right + 1) if right < total else 1.0
    return low, high


def effective_size(clusters: Collection[Tally], units: int) -> float:
    """How many independent cases the sample is worth: at most `units`, the people in it."""
    count = len(clusters)
    units = max(units, count)
    if count == 1:
        return 1.0
    right, total = map(sum, zip(*clusters, strict=True))
    # The variance of the share between clusters, over its variance among independent units. Whole
    # numbers until the division, so that independent cases give exactly 1.
    spread = count * (units - 1) * sum((hits * total - right * size) ** 2 for hits, size in clusters)
    binomial = (count - 1) * right * (total - right) * total**2
    design_effect = max(spread / binomial, 1) if binomial else 1
    # Few clusters estimate that variance poorly.
    penalty = math.pow(t_critical(CONFIDENCE, units - 1) / t_critical(CONFIDENCE, count - 1), 2)
    return units / design_effect * penalty


def clustered_interval(clusters: Collection[Tally], units: int) -> tuple[float, float]:
    right, total = map(sum, zip(*clusters, strict=True))
    size = effective_size(clusters, units)
    return clopper_pearson(right / total * size, size)


def margin_of(size: int, accuracy: float) -> float:
    """Half the width of the 95% interval for a score on that many patients."""
    low, high = clopper_pearson(accuracy * size, size)
    return (high - low) / 2
