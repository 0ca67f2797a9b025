"""Whether stated probabilities can be trusted, and what reviewing the least certain answers would buy."""

import itertools
import math
from collections.abc import Sequence
from operator import itemgetter

from msgspec import Struct

from smoking_eval.stats.descriptive import mean, ratio, rounded

BINS = 10
REVIEW_PERCENTS = (0, 1, 2, 5, 10, 15, 20, 30, 40, 50, 75)

# (the probability given to an answer, whether it was right)
Forecast = tuple[float, bool]


class Bin(Struct):
    up_to: float
    answers: int
    confidence: float
    accuracy: float


class CalibrationScores(Struct):
    answers: int
    ece: float
    brier: float


class Calibration(CalibrationScores):
    bins: list[Bin]


class ReviewPoint(Struct):
    share: float
    reviewed: int
    accuracy_of_rest: float | None
    accuracy_if_corrected: float | None


def calibration(forecasts: Sequence[Forecast]) -> Calibration:
    """Expected calibration error over equal-width bins, each closed at its top, and the Brier score."""
    bins: list[list[Forecast]] = [[] for _ in range(BINS)]
    for forecast in forecasts:
        bins[max(math.ceil(forecast[0] * BINS) - 1, 0)].append(forecast)
    rows, gaps = [], []
    for index, members in enumerate(bins):
        if members:
            confidence, accuracy = map(mean, zip(*members, strict=True))
            gaps.append(len(members) * abs(confidence - accuracy))
            rows.append(Bin((index + 1) / BINS, len(members), rounded(confidence), rounded(accuracy)))
    brier = mean([(chance - right) * (chance - right) for chance, right in forecasts])
    return Calibration(len(forecasts), rounded(math.fsum(gaps) / len(forecasts)), rounded(brier), rows)


def review_curve(forecasts: Sequence[Forecast]) -> list[ReviewPoint]:
    """Accuracy as the least certain cases go to review. Tied cases share their errors evenly."""
    errors: list[float] = []
    for _, group in itertools.groupby(sorted(forecasts), key=itemgetter(0)):
        tied = [not right for _, right in group]
        errors += [mean(tied)] * len(tied)
    total = len(errors)
    curve = []
    for percent in REVIEW_PERCENTS:
        reviewed = total * percent // 100
        left = math.fsum(errors[reviewed:])
        rest = ratio(total - reviewed - left, total - reviewed)
        curve.append(ReviewPoint(percent / 100, reviewed, rest, ratio(total - left, total)))
    return curve
