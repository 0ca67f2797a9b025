"""Whether a prediction is right: field by field, and for each metric."""

import itertools
from dataclasses import dataclass
from typing import Any

from smoking_eval.extraction.notes import ACCEPTED_RANGES, TEN_FIELDS
from smoking_eval.run.manifest import Manifest
from smoking_eval.run.records import Record
from smoking_eval.tasks.smoking.eligibility import decide
from smoking_eval.tasks.smoking.fields import (
    CORE_FIELDS,
    FIELDS,
    GUIDELINES,
    NUMBER_FIELDS,
    PACK_YEAR_FIELDS,
    QUIT_DATE_FIELDS,
    Value,
    Values,
)

Accepted = dict[str, Any]

METRICS = (
    *FIELDS,
    "complete",
    "pack_years_all",
    "quit_date_all",
    "pack_years_smokers",
    "quit_date_dated",
    *GUIDELINES,
)
DEFAULT_TOLERANCE = {TEN_FIELDS: 0.1, ACCEPTED_RANGES: 0.5}
DATE_LENGTHS = {"year": 4, "month": 7, "day": 10}
# 20.1 - 20 is a little over 0.1 in floats.
_SLACK = 1e-9


@dataclass(frozen=True)
class Scoring:
    profile: str
    fields: tuple[str, ...]
    tolerance: float
    date_precision: str = "day"  # dates are compared no finer than this

    @classmethod
    def of(cls, manifest: Manifest) -> "Scoring":
        dataset, scoring = manifest.dataset, manifest.scoring
        tolerance = DEFAULT_TOLERANCE[dataset.profile] if scoring.tolerance is None else scoring.tolerance
        return cls(dataset.profile, tuple(dataset.fields), tolerance, scoring.date_precision)

    @property
    def metrics(self) -> tuple[str, ...]:
        """The metrics that a key with these fields supports."""
        scored = set(self.fields)
        supported = {
            "complete": True,
            "pack_years_all": not scored.isdisjoint(PACK_YEAR_FIELDS),
            "quit_date_all": not scored.isdisjoint(QUIT_DATE_FIELDS),
            "pack_years_smokers": {"smoking_status", "pack_years"} <= scored,
            "quit_date_dated": "quit_date" in scored,
            **dict.fromkeys(GUIDELINES, scored.issuperset(CORE_FIELDS)),
        }
        return tuple(name for name in METRICS if name in scored or supported.get(name))

    def matches(self, field: str, value: Value, key: Values, accepted: Accepted) -> bool:
        expected = key[field]
        if field in NUMBER_FIELDS:
            span = accepted.get(field) or (None if expected is None else (expected, expected))
            return _within(value, span, self.tolerance)
        if field == "quit_date":
            if accepted.get("quit_year"):
                return _within(int(value[:4]) if isinstance(value, str) else None, accepted["quit_year"], 0)
            length = DATE_LENGTHS["year" if self.profile == ACCEPTED_RANGES else self.date_precision]
            return _cut(value, length) == _cut(expected, length)
        if field == "quit_date_precision" and isinstance(value, str) and isinstance(expected, str):
            finest = DATE_LENGTHS[self.date_precision]
            return min(DATE_LENGTHS[value], finest) == min(DATE_LENGTHS[expected], finest)
        return value == expected

    def check(self, values: Values | None, key: Values, accepted: Accepted) -> dict[str, bool]:
        """Each scored field. One that was not supplied is wrong, even where the key is null."""
        given = values or {}
        return {
            name: name in given and self.matches(name, given[name], key, accepted) for name in self.fields
        }

    def outcomes(self, record: Record, *, raw: bool = False) -> dict[str, bool]:
        """Each metric whose denominator holds this record. `raw` scores it before normalization."""
        values = record.raw if raw else record.prediction
        right = self.check(values, record.key, record.accepted)
        outcomes = {**right, "complete": all(right.values())}
        for metric, group in (("pack_years_all", PACK_YEAR_FIELDS), ("quit_date_all", QUIT_DATE_FIELDS)):
            if verdicts := [right[name] for name in group if name in right]:
                outcomes[metric] = all(verdicts)
        status = record.key.get("smoking_status")
        if "pack_years" in right and status in ("current", "former"):
            outcomes["pack_years_smokers"] = right["pack_years"]
        dated = record.key.get("quit_date") or record.accepted.get("quit_year")
        if "quit_date" in right and dated and status in ("former", None):
            outcomes["quit_date_dated"] = right["quit_date"]
        for guideline, (predicted, true) in self.decisions(record, values).items():
            outcomes[guideline] = predicted in true
        return outcomes

    def decisions(self, record: Record, values: Values | None) -> dict[str, tuple[str | None, list[str]]]:
        """Each guideline's decision from `values` (None without any), and the decisions that are right."""
        if not all(name in self.fields for name in CORE_FIELDS):
            return {}
        visit = record.inputs["encounter_date"]
        patient = (record.inputs["age"], int(visit[:4]) if visit else None)
        # Both sides use the scored fields alone: a key with no bounds cannot say that they straddle 20.
        predicted = decide({name: values.get(name) for name in self.fields}, *patient) if values else {}
        derived = [decide(key, *patient) for key in _extremes(record.key, record.accepted)]
        return {
            name: (predicted.get(name), record.accepted.get(name) or sorted({each[name] for each in derived}))
            for name in GUIDELINES
        }


def _extremes(key: Values, accepted: Accepted) -> list[Values]:
    """The key at each end of the ranges that it accepts."""
    totals = set(accepted.get("pack_years") or [key["pack_years"]])
    dates = {str(int(year)) for year in accepted.get("quit_year") or ()} or [key["quit_date"]]
    return [
        {**key, "pack_years": total, "quit_date": date} for total, date in itertools.product(totals, dates)
    ]


def _within(value: Value, span: Any, tolerance: float) -> bool:
    if not isinstance(value, int | float) or span is None:
        return value is None and span is None
    return bool(span[0] - tolerance - _SLACK <= value <= span[1] + tolerance + _SLACK)


def _cut(date: Value, length: int) -> Value:
    return date[:length] if isinstance(date, str) else date
