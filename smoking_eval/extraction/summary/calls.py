"""What one provider's requests came to: failures, cost, time, tokens and the models served."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType

from smoking_eval.run.records import MISSING, Record
from smoking_eval.stats.descriptive import mean, percentile


class MissingAnswer(Struct):
    patient_id: str
    trial: int
    error: str | None


class UnreadableCell(Struct):
    patient_id: str
    trial: int
    field: str
    cause: str


class Cost(Struct):
    usd: float | None
    usd_per_1000: float | None
    priced: int
    unpriced: int
    from_tokens: bool | UnsetType = UNSET


class Latency(Struct):
    mean: float | None
    median: float | None
    p95: float | None
    timed: int
    untimed: int


class Called(Struct):
    first: str
    last: str


def missing(records: Sequence[Record]) -> list[MissingAnswer]:
    return [
        MissingAnswer(each.patient_id, each.trial, each.error) for each in records if each.outcome == MISSING
    ]


def unreadable(records: Sequence[Record]) -> list[UnreadableCell]:
    return [
        UnreadableCell(each.patient_id, each.trial, *cell)
        for each in records
        for cell in each.unreadable.items()
    ]


def cost(records: Sequence[Record], from_tokens: bool | UnsetType = UNSET) -> Cost:
    # A call that brought no answer and no bill must not thin out the price of those that did.
    made = [record.usd for record in records if record.outcome != MISSING or record.usd]
    known = [usd for usd in made if usd is not None]
    total, unknown = math.fsum(known), len(made) - len(known)
    if not known:
        return Cost(None, None, 0, unknown, from_tokens)
    return Cost(_fine(total), _fine(1000 * total / len(known)), len(known), unknown, from_tokens)


def latency(records: Sequence[Record]) -> Latency:
    answered = [record.latency_s for record in records if record.outcome != MISSING]
    times = sorted(time for time in answered if time is not None)
    if not times:
        return Latency(None, None, None, 0, len(answered))
    median, p95 = (_fine(percentile(times, share)) for share in (0.5, 0.95))
    return Latency(_fine(mean(times)), median, p95, len(times), len(answered) - len(times))


def tokens(records: Sequence[Record]) -> dict[str, int] | None:
    totals: dict[str, int] = {}
    for record in records:
        for kind, count in (record.usage or {}).items():
            totals[kind] = totals.get(kind, 0) + count
    return dict(sorted(totals.items())) or None


def served_models(records: Sequence[Record]) -> dict[str, int]:
    return dict(sorted(Counter(record.served_model for record in records if record.served_model).items()))


def called(records: Sequence[Record]) -> Called | None:
    times = [record.called_at for record in records if record.called_at]
    return Called(min(times), max(times)) if times else None


def _fine(value: float) -> float:
    """Drops float noise and nothing that a gate could tell apart."""
    return round(value, 12)
