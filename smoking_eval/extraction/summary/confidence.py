"""Calibration of a provider that says how sure it is."""

from collections.abc import Sequence

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.stats.calibration import (
    Calibration,
    CalibrationScores,
    Forecast,
    ReviewPoint,
    calibration,
    review_curve,
)


class Confidence(Calibration):
    """Over every field, and then for each."""

    fields: dict[str, CalibrationScores]
    review: list[ReviewPoint]


def confidence(cases: Sequence[Case], scoring: Scoring) -> Confidence | None:
    """None for a provider that gives no probabilities."""
    if not any(case.record.probabilities or case.record.confidence for case in cases):
        return None
    by_field: dict[str, list[Forecast]] = {name: [] for name in scoring.fields}
    notes = []
    for case in cases:
        record = case.record
        # A probability belongs to the option chosen, so it is judged before normalization.
        right = case.right_raw
        chances = []
        for name in scoring.fields if record.raw else ():
            if (chance := record.chance(name)) is not None:
                by_field[name].append((chance, right[name]))
                chances.append(chance)
        # A note with no answer is the first that anyone would review.
        notes.append((min(chances, default=0.0), case.right["complete"]))
    pooled = [forecast for forecasts in by_field.values() for forecast in forecasts]
    if not pooled:
        return None
    fields = {name: calibration(forecasts) for name, forecasts in by_field.items() if forecasts}
    scores = {name: CalibrationScores(each.answers, each.ece, each.brier) for name, each in fields.items()}
    overall = calibration(pooled)
    return Confidence(overall.answers, overall.ece, overall.brier, overall.bins, scores, review_curve(notes))
