"""Settles pack-year answers that contradict each other, in favour of the best-supported total."""

from smoking_eval.run.records import Value, Values

_LOWER, _UPPER = "pack_years_lower", "pack_years_upper"


def reconcile(raw: Values) -> Values:
    """The answers to change. Beside a real number, a 0 is usually a model's way of saying "none"."""
    kind = raw.get("pack_years_kind")
    value, lower, upper = (_positive(raw.get(name)) for name in ("pack_years", _LOWER, _UPPER))
    if not (value or lower or upper):
        return {}
    # The value, kind and basis each say whether there is a total at all, and two outvote one.
    denied = raw.get("pack_years_basis") in ("not_documented", "never_smoker")
    if kind == "unknown":
        return {"pack_years_kind": _kind_of(value, lower, upper)} if value and not denied else {}
    if kind == "range":
        return _range(raw, value, lower, upper)
    if kind == "lower_bound":
        return _one_sided(_LOWER, value, lower, upper, denied=denied)
    if kind == "upper_bound":
        return _one_sided(_UPPER, value, upper, lower, denied=denied)
    if kind is None or value or denied or "pack_years" not in raw:
        return {}
    return (
        {"pack_years_kind": "range"} if lower and upper and lower != upper else {"pack_years": lower or upper}
    )


def _kind_of(value: float, lower: float | None, upper: float | None) -> str:
    if lower and upper:
        return "range" if lower <= value <= upper else "exact"
    return "lower_bound" if value == lower else "upper_bound" if value == upper else "exact"


def _range(raw: Values, value: float | None, lower: float | None, upper: float | None) -> Values:
    starts_at_zero = raw.get(_LOWER) == 0 and upper and (not value or value < upper)
    if (lower and upper) or starts_at_zero or _LOWER not in raw or _UPPER not in raw:
        return {}
    if value:
        return {"pack_years_kind": "exact" if raw[_LOWER] == raw[_UPPER] == 0 else "approximate"}
    return {"pack_years_kind": "lower_bound" if lower else "upper_bound"}


def _one_sided(
    side: str, value: float | None, bound: float | None, other: float | None, *, denied: bool
) -> Values:
    """The value was asked for directly, so it beats the bound unless the other bound is against it too."""
    if value and bound and other and not min(bound, other) <= value <= max(bound, other):
        return {}
    total = value or bound or (None if denied else other)
    return {side: total} if total else {}


def _positive(value: Value) -> float | None:
    return value if isinstance(value, int | float) and value > 0 else None
