"""What one provider's requests came to: failures, cost, time, tokens and the models served."""

import math
from collections import Counter
from collections.abc import Sequence

from smoking_eval.run.records import MISSING, UNUSABLE, Json, Record
from smoking_eval.stats.descriptive import mean, percentile


def failures(records: Sequence[Record]) -> Json:
    outcomes = Counter(record.outcome for record in records)
    return {
        "missing": outcomes[MISSING],
        "missing_ids": [
            {"patient_id": record.patient_id, "trial": record.trial, "error": record.error}
            for record in records
            if record.outcome == MISSING
        ],
        **{outcome: outcomes[outcome] for outcome in UNUSABLE},
        "stale": sum(record.stale for record in records),
        "retries": sum(record.retries for record in records),
    }


def cost(records: Sequence[Record]) -> Json:
    # A call that brought no answer and no bill must not thin out the price of those that did.
    made = [record.usd for record in records if record.outcome != MISSING or record.usd]
    known = [usd for usd in made if usd is not None]
    total = math.fsum(known)
    return {
        "usd": _fine(total) if known else None,
        "usd_per_1000": _fine(1000 * total / len(known)) if known else None,
        "priced": len(known),
        "unpriced": len(made) - len(known),
    }


def latency(records: Sequence[Record]) -> Json:
    answered = [record.latency_s for record in records if record.outcome != MISSING]
    times = sorted(time for time in answered if time is not None)
    return {
        "mean": _fine(mean(times)) if times else None,
        "median": _fine(percentile(times, 0.5)) if times else None,
        "p95": _fine(percentile(times, 0.95)) if times else None,
        "timed": len(times),
        "untimed": len(answered) - len(times),
    }


def tokens(records: Sequence[Record]) -> dict[str, int] | None:
    totals: dict[str, int] = {}
    for record in records:
        for kind, count in (record.usage or {}).items():
            totals[kind] = totals.get(kind, 0) + count
    return dict(sorted(totals.items())) or None


def provenance(records: Sequence[Record]) -> Json:
    models = Counter(record.served_model for record in records if record.served_model)
    times = [record.called_at for record in records if record.called_at]
    return {
        "served_models": dict(sorted(models.items())),
        "mixed_models": len(models) > 1,
        "called": {"first": min(times), "last": max(times)} if times else None,
    }


def _fine(value: float) -> float:
    """Drops float noise and nothing that a gate could tell apart."""
    return round(value, 12)
