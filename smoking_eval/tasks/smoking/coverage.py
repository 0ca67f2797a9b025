"""Whether the options allowed a right answer at all. Worked out after inference, since it needs the key."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import Accepted, Options, Record, Value, Values
from smoking_eval.tasks.smoking.fields import LABELS, PACK_YEAR_FIELDS, QUIT_DATE_FIELDS
from smoking_eval.tasks.smoking.normalize import normalize

# The numbers that each kind takes its value from when the others are null. Answers that contradict each other
# normalize to what consistent ones could, so they need not be tried.
_GOVERNED = {
    "exact": ("pack_years",),
    "approximate": ("pack_years",),
    "range": ("pack_years_lower", "pack_years_upper"),
    "lower_bound": ("pack_years_lower",),
    "upper_bound": ("pack_years_upper",),
    "unknown": (),
}


def covered(scoring: Scoring, options: Options, key: Values, accepted: Accepted) -> bool:
    """Whether some choice of options normalizes to the key."""
    return any(
        all(
            _reachable(scoring, group, status, options, key, accepted)
            for group in (PACK_YEAR_FIELDS, QUIT_DATE_FIELDS)
        )
        for status in scoring.right_options("smoking_status", options, key, accepted)
    )


def lacked_candidate(scoring: Scoring, record: Record, field: str) -> bool:
    """Whether a wrong field is so because the right number or date was not offered."""
    if field == "smoking_status":
        return False
    group = PACK_YEAR_FIELDS if field in PACK_YEAR_FIELDS else QUIT_DATE_FIELDS
    key, accepted = record.key, record.accepted
    if field not in LABELS:
        could_be_right = bool(scoring.right_options(field, record.options, key, accepted))
    else:
        # Precision follows the date, and the other labels are forced once there is no value to describe.
        valued = (record.prediction or {}).get(group[0]) is not None
        could_be_right = valued and field != "quit_date_precision"
    if could_be_right:
        return False
    alone = dataclasses.replace(scoring, fields=tuple(name for name in group if name in scoring.fields))
    return not covered(alone, record.options, key, accepted)


def _reachable(
    scoring: Scoring, group: Sequence[str], status: Value, options: Options, key: Values, accepted: Accepted
) -> bool:
    # Given the status, pack-years and the quit date normalize independently.
    scored = [name for name in group if name in scoring.fields]
    fitting = {name: scoring.right_options(name, options, key, accepted) for name in group}
    for choice in _pack_year_choices(fitting) if group is PACK_YEAR_FIELDS else _date_choices(fitting):
        values = normalize({"smoking_status": status, **dict.fromkeys(group), **choice})
        if all(scoring.matches(name, values[name], key, accepted) for name in scored):
            return True
    return False


def _pack_year_choices(fitting: Options) -> Iterator[Values]:
    for kind, basis in itertools.product(fitting["pack_years_kind"], fitting["pack_years_basis"][:1]):
        names = _GOVERNED[str(kind)]
        for numbers in itertools.product(*(fitting[name] for name in names)):
            yield {
                "pack_years_kind": kind,
                "pack_years_basis": basis,
                **dict(zip(names, numbers, strict=True)),
            }


def _date_choices(fitting: Options) -> Iterator[Values]:
    for date, basis in itertools.product(fitting["quit_date"], fitting["quit_date_basis"][:1]):
        yield {"quit_date": date, "quit_date_basis": basis}
