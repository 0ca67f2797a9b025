"""Whether the options allowed a right answer at all. Worked out after inference, since it needs the key."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from smoking_eval.extraction.scoring import Accepted, Scoring
from smoking_eval.tasks.smoking.fields import PACK_YEAR_FIELDS, QUIT_DATE_FIELDS, Value, Values
from smoking_eval.tasks.smoking.normalize import normalize

Options = Mapping[str, Sequence[Value]]

# The numbers that each kind takes its value from.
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
        for status in _fitting(scoring, "smoking_status", options, key, accepted)
    )


def _fitting(scoring: Scoring, field: str, options: Options, key: Values, accepted: Accepted) -> list[Value]:
    if field not in scoring.fields:
        return list(options[field])
    return [value for value in options[field] if scoring.matches(field, value, key, accepted)]


def _reachable(
    scoring: Scoring, group: Sequence[str], status: Value, options: Options, key: Values, accepted: Accepted
) -> bool:
    # Given the status, pack-years and the quit date normalize independently.
    scored = [name for name in group if name in scoring.fields]
    fitting = {name: _fitting(scoring, name, options, key, accepted) for name in group}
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
