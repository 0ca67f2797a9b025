"""Means and percentiles, rounded so that every platform writes the same digits."""

import math
from collections.abc import Collection, Sequence


def rounded(value: float) -> float:
    """Six decimals: far coarser than the last bits in which maths libraries differ."""
    return round(value, 6) + 0.0  # never -0.0


def significant(value: float) -> float:
    """Six significant digits, for p-values and other figures that may be tiny."""
    return float(f"{value:.6g}")


def ratio(part: float, whole: float) -> float | None:
    return rounded(part / whole) if whole else None


def mean(values: Collection[float]) -> float:
    # The built-in sum rounds differently from Python 3.12 on.
    return math.fsum(values) / len(values)


def percentile(ordered: Sequence[float], share: float) -> float:
    """Linear between the two nearest of the sorted values."""
    position = share * (len(ordered) - 1)
    below, above = ordered[math.floor(position)], ordered[math.ceil(position)]
    return below + (above - below) * (position % 1)
