"""Beta and Student's t quantiles. Importing SciPy for them would take longer than scoring a whole run."""

import functools
import math
from statistics import NormalDist

_TINY = 1e-300
# Each step doubles the right digits, so the one after this would be lost in rounding.
_LAST_STEP = 1e-7
_MOST_STEPS = 200


@functools.lru_cache(maxsize=4096)
def beta_quantile(probability: float, a: float, b: float) -> float:
    """Newton's method, falling back on bisection whenever a step would leave the bracket."""
    if a > b:
        # Floats are finest near 0, so solve on the side where the mass lies.
        return 1 - beta_quantile(1 - probability, b, a)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    mean = a / (a + b)
    x = mean + NormalDist().inv_cdf(probability) * math.sqrt(mean * (1 - mean) / (a + b + 1))
    low, high = 0.0, 1.0
    for _ in range(_MOST_STEPS):
        if not low < x < high:
            x = (low + high) / 2
            if x in (low, high):
                break
        weight = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)
        if x < (a + 1) / (a + b + 2):
            excess = weight * _continued_fraction(x, a, b) / a - probability
        else:
            excess = 1 - weight * _continued_fraction(1 - x, b, a) / b - probability
        low, high = (low, x) if excess > 0 else (x, high)
        step = excess * x * (1 - x) / max(weight, _TINY)
        settled = abs(step) < _LAST_STEP * min(x, 1 - x)
        x -= step
        if settled:
            break
    return min(max(x, low), high)


def t_critical(confidence: float, degrees: int) -> float:
    """The t that holds `confidence` of the distribution between -t and t."""
    x = beta_quantile(confidence, 0.5, degrees / 2)
    return math.sqrt(degrees * x / (1 - x))


def _continued_fraction(x: float, a: float, b: float) -> float:
    """The fraction in the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1) or _TINY)
    value, change, m = lower, 0.0, 0
    while abs(change - 1) > 1e-13:
        m += 1
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            lower = 1 / (1 + term * lower or _TINY)
            upper = 1 + term / upper or _TINY
            change = upper * lower
            value *= change
    return value
