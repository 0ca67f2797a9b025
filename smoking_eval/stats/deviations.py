"""How far numbers are from the right ones."""

import math
from collections.abc import Sequence

from msgspec import Struct

from smoking_eval.stats.descriptive import mean, percentile, rounded

# A provider may answer with any float, and a sum of such answers must not overflow.
_LARGEST = 1e300


class NumberError(Struct):
    total: int
    no_number: int
    mean_absolute: float | None = None
    median_absolute: float | None = None
    root_mean_square: float | None = None
    max_absolute: float | None = None
    bias: float | None = None


def number_error(deviations: Sequence[float | None]) -> NumberError:
    """Each is an answer minus the right value, or None for an answer with no number."""
    known = [min(max(each, -_LARGEST), _LARGEST) for each in deviations if each is not None]
    if not known:
        return NumberError(len(deviations), len(deviations))
    sizes = sorted(map(abs, known))
    root_mean_square = math.hypot(*sizes) / math.sqrt(len(sizes))
    figures = (mean(sizes), percentile(sizes, 0.5), root_mean_square, sizes[-1], mean(known))
    return NumberError(len(deviations), len(deviations) - len(known), *map(rounded, figures))
