"""How well two people agree. Each pair of answers comes with its patient, whose notes are not independent."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct

from smoking_eval.stats.descriptive import mean, rounded
from smoking_eval.stats.distributions import t_critical
from smoking_eval.stats.intervals import CONFIDENCE

_Z = 1.959963984540054
_LARGEST = 1e100  # so that no square overflows


class Difference(Struct):
    """Bland and Altman's comparison: the second person's value minus the first's."""

    pairs: int  # where both gave a value
    unit: str
    mean: float
    mean_absolute: float
    mean_ci95: list[float] | None = None
    limits: list[float] | None = None  # the mean, less and plus 1.96 standard deviations


def cohens_kappa(
    answers: Sequence[tuple[Hashable, Hashable]], patients: Sequence[str]
) -> tuple[float | None, list[float] | None]:
    """Kappa, or None if only one label was ever used, and Fleiss, Cohen and Everitt's 95% interval.

    There is no interval where their variance is zero, as with perfect agreement: it would claim certainty.
    """
    total = len(answers)
    firsts, seconds = (Counter(each) for each in zip(*answers, strict=True))
    chance = sum(times * seconds[label] for label, times in firsts.items()) / total**2
    if chance == 1:
        return None, None
    kappa = (sum(first == second for first, second in answers) / total - chance) / (1 - chance)
    influences = [(a == b) - (1 - kappa) * (seconds[a] + firsts[b]) / total for a, b in answers]
    margin = _Z * _spread(influences, patients) / total / (1 - chance)
    interval = [rounded(max(kappa - margin, -1)), rounded(min(kappa + margin, 1))]
    return rounded(kappa), interval if margin > 1e-9 else None


def difference(differences: Sequence[float], patients: Sequence[str], unit: str) -> Difference:
    values = [min(max(each, -_LARGEST), _LARGEST) for each in differences]
    total, people, bias = len(values), len(set(patients)), mean(values)
    found = Difference(total, unit, rounded(bias), rounded(mean([abs(each) for each in values])))
    if people > 1 and len(set(values)) > 1:
        error = _spread(values, patients) / total * math.sqrt(people / (people - 1))
        margin = t_critical(CONFIDENCE, people - 1) * error
        reach = _Z * _spread(values, range(total)) / math.sqrt(total - 1)
        found.mean_ci95, found.limits = ([rounded(bias - by), rounded(bias + by)] for by in (margin, reach))
    return found


def _spread(values: Sequence[float], groups: Iterable[Hashable]) -> float:
    """The root of the sum of squares of each group's total deviation from the mean."""
    centre = mean(values)
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        totals[group] += value - centre
    return math.hypot(*totals.values())
