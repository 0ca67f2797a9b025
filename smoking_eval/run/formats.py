"""Numbers as every report writes them. A figure that is not known is `n/a`."""

from collections.abc import Sequence

from smoking_eval.files import plain
from smoking_eval.stats.shares import Score

UNKNOWN = "n/a"
count = plain.count


def points(share: float) -> str:
    """A share out of 100. Only a perfect score reads 100.0, and only nothing reads 0.0."""
    return f"{min(max(100 * share, 0.1), 99.9) if 0 < share < 1 else 100 * share:.1f}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{points(share)}%"


def change(difference: float | None, interval: Sequence[float] | None = None) -> str:
    """A difference of shares, in percentage points."""
    if difference is None:
        return UNKNOWN
    if interval:
        return f"{change(difference)} [{', '.join(map(change, interval))}]"
    return f"{'+' if difference > 0 else '-'}{points(abs(difference))}" if difference else "0.0"


class ScoreText(str):
    """The text of a score. It keeps its figures, for a report that can draw them."""

    score: Score


def score(metric: Score | None) -> str:
    """`92.4% [90.1, 94.0] 924/1000`, leaving out the interval where there is none."""
    if metric is None or metric.value is None:
        return "no cases"
    text = ScoreText(f"{estimate(metric)} {metric.correct}/{metric.total}")
    text.score = metric
    return text


def estimate(metric: Score) -> str:
    interval = f" [{', '.join(map(points, metric.ci95))}]" if metric.ci95 else ""
    return f"{percent(metric.value)}{interval}"


def dollars(usd: float | None) -> str:
    if usd is None:
        return UNKNOWN
    return "<$0.0001" if 0 < usd < 0.0001 else plain.dollars(usd)


def seconds(*times: float | None) -> str:
    """One or more times in one unit."""
    known = [time for time in times if time is not None]
    if not known:
        return UNKNOWN
    if max(known) < 0.01:
        return ", ".join(f"{1000 * time:.2f}" for time in known) + " ms"
    return ", ".join(f"{time:.{3 if max(known) < 10 else 1}f}" for time in known) + " s"


def multiple(value: float | None, base: float | None) -> str:
    if value is None or not base:
        return UNKNOWN
    return f"{value / base:,.{2 if value < 10 * base else 1}f}x"


def decimal(value: float | None, places: int = 3) -> str:
    return UNKNOWN if value is None else f"{value:.{places}f}"


def whole(number: int | None) -> str:
    return UNKNOWN if number is None else f"{number:,}"


def p_value(p: float | None) -> str:
    return "<0.0001" if p is not None and p < 0.0001 else decimal(p, 4)


def some(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
