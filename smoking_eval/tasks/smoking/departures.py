"""Warnings about a key that departs from the policy, and would mark right answers wrong."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from smoking_eval.extraction.dataset.columns import ReadOptions
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.run.formats import some
from smoking_eval.run.records import Values
from smoking_eval.tasks.smoking.fields import TEN_FIELDS, precision_of

# Fewer values than this may share a habit by chance.
_ENOUGH_FOR_A_HABIT = 20


def _quit_date_status(key: Values) -> str:
    if key["smoking_status"] in ("current", "never"):
        return "not_applicable"
    return "documented" if key["quit_date"] else "not_documented"


def _bounds_fit(key: Values) -> bool:
    kind = key["pack_years_kind"]
    expected = (kind in ("range", "lower_bound"), kind in ("range", "upper_bound"))
    return (key["pack_years_lower"] is not None, key["pack_years_upper"] is not None) == expected


# The fields that a rule needs, whether a row breaks it, and what to say.
_Rule = tuple[set[str], Callable[[Values], object], str]
_RULES: list[_Rule] = [
    (
        {"smoking_status", "pack_years"},
        lambda key: key["smoking_status"] == "never" and key["pack_years"] != 0,
        "never smokers have blank or non-zero pack_years; the policy gives them 0, so write 0",
    ),
    (
        {"smoking_status", "quit_date"},
        lambda key: key["smoking_status"] != "former" and key["quit_date"],
        "a quit_date is given for a patient who is not a former smoker; the policy gives none, so clear it",
    ),
    (
        {"quit_date", "quit_date_basis"},
        lambda key: (key["quit_date"] is None) != (key["quit_date_basis"] is None),
        "quit_date and quit_date_basis are not both given or both empty",
    ),
    (
        {"smoking_status", "quit_date", "quit_date_status"},
        lambda key: key["quit_date_status"] != _quit_date_status(key),
        "quit_date_status does not follow from smoking_status and quit_date",
    ),
    (
        {"pack_years", "pack_years_kind"},
        lambda key: (key["pack_years"] is None) != (key["pack_years_kind"] == "unknown"),
        "pack_years_kind does not match pack_years; it is unknown just when there is no value",
    ),
    (
        {"pack_years", "pack_years_basis"},
        lambda key: (key["pack_years"] is None) != (key["pack_years_basis"] == "not_documented"),
        "pack_years_basis does not match pack_years; it is not_documented just when there is no value",
    ),
    (
        {"smoking_status", "pack_years_basis"},
        lambda key: (key["smoking_status"] == "never") != (key["pack_years_basis"] == "never_smoker"),
        "pack_years_basis does not match smoking_status; it is never_smoker just for never smokers",
    ),
    (
        {"pack_years_kind", "pack_years_lower", "pack_years_upper"},
        lambda key: not _bounds_fit(key),
        "the bounds do not match pack_years_kind; only a range or a one-sided bound has them",
    ),
]
_PRECISION_RULE: _Rule = (
    {"quit_date", "quit_date_precision"},
    lambda key: key["quit_date_precision"] != (key["quit_date"] and precision_of(str(key["quit_date"]))),
    "quit_date_precision does not match quit_date; correct one, or pass --date-precision=year",
)


def departures(
    sheet: Sheet, keys: Sequence[Values], visits: Sequence[date | None], profile: str
) -> list[str]:
    """`keys` and `visits` are in the order of the sheet's rows."""
    by_year = sheet.options.date_precision == "year"
    found = [
        (cause, [index for index, key in enumerate(keys) if breaks(key)])
        for fields, breaks, cause in (_RULES if by_year else [*_RULES, _PRECISION_RULE])
        if fields <= keys[0].keys()
    ]
    late = [
        index
        for index, (key, visit) in enumerate(zip(keys, visits, strict=True))
        if visit and key.get("quit_date") and str(key["quit_date"]) > visit.isoformat()
    ]
    found.append(("quit_date is after the visit; by the policy that patient is a current smoker", late))
    warnings = [f"{_rows(sheet, indexes)}: {cause}" for cause, indexes in found if indexes]
    if profile == TEN_FIELDS:
        warnings += [
            f"{sheet.table.where}: {habit}"
            for habit in _habits(keys, sheet.options, named_years=sheet.is_vague("quit_date"))
        ]
    return warnings


def _habits(keys: Sequence[Values], options: ReadOptions, *, named_years: bool) -> Iterator[str]:
    """Those that the run's options do not already allow for."""
    dates = [
        str(key["quit_date"]) for key in keys if key.get("quit_date") and options.date_precision != "year"
    ]
    days = [text for text in dates if precision_of(text) == "day"]
    finer = [text for text in dates if precision_of(text) != "year"]
    padded = "where the policy keeps the note's precision"
    if days and all(text[4:] == "-01-01" for text in finer):
        yield f"every full quit date is on 1 January, {padded}; pass --date-precision=year to compare years"
    elif (
        days
        and "quit_date_precision" not in keys[0]
        and options.date_precision == "day"
        and _look_padded(days, finer)
    ):
        yield (
            f"most full quit dates are on the first of a month, {padded}; pass --date-precision=month "
            "or --date-precision=year"
        )
    elif not finer and len(dates) >= (1 if named_years else _ENOUGH_FOR_A_HABIT):
        yield "every quit date is a bare year; if notes give months or days, pass --date-precision=year"
    amounts = [number for key in keys if isinstance(number := key.get("pack_years"), float) and number]
    whole = len(amounts) >= _ENOUGH_FOR_A_HABIT and all(number.is_integer() for number in amounts)
    if whole and options.tolerance is None:
        yield "every pack_years is a whole number; if they were rounded, pass --tolerance=0.5"


def _look_padded(days: list[str], finer: list[str]) -> bool:
    """A spreadsheet turns every month into its first day, so that none is left."""
    return len(days) == len(finer) and 2 * sum(text.endswith("-01") for text in days) > len(days)


def _rows(sheet: Sheet, indexes: list[int]) -> str:
    numbers = some([str(sheet.table.numbers[index]) for index in indexes], 3)
    return f"{sheet.table.where}, {sheet.table.unit}{'s' * (len(indexes) > 1)} {numbers}"
