"""Ten independent answers made into one consistent record. `docs/reference/smoking.md` has the table."""

from smoking_eval.run.records import Value, Values
from smoking_eval.tasks.smoking.fields import FIELDS, precision_of
from smoking_eval.tasks.smoking.reconcile import reconcile

# Raise it with any change of result, and keep the earlier rules: `report` checks a run by those that made it.
REVISION = 2

_NEVER_SMOKED: Values = {
    "pack_years": 0.0,
    "pack_years_lower": None,
    "pack_years_upper": None,
    "pack_years_kind": "exact",
    "pack_years_basis": "never_smoker",
}
_NO_PACK_YEARS: Values = {
    "pack_years": None,
    "pack_years_lower": None,
    "pack_years_upper": None,
    "pack_years_kind": "unknown",
    "pack_years_basis": "not_documented",
}
_NO_DATE: Values = {"quit_date": None, "quit_date_precision": None, "quit_date_basis": None}


def normalize(raw: Values, revision: int = REVISION) -> Values:
    """A field absent from `raw` overrides nothing, and stays absent unless other answers entail it."""
    status = raw.get("smoking_status")
    if revision >= 2:
        raw = {**raw, **reconcile(raw)}
    values = {**raw, **_pack_years(status, raw), **_quit_date(status, raw)}
    return {name: values[name] for name in FIELDS if name in values}


def _pack_years(status: Value, raw: Values) -> Values:
    if status == "never":
        return _NEVER_SMOKED
    kind, basis = raw.get("pack_years_kind"), raw.get("pack_years_basis")
    if kind == "unknown":
        return _NO_PACK_YEARS
    amount = _amount(kind, raw)
    total = {**raw, **amount}.get("pack_years", "absent")
    if total == "absent":
        return amount
    if total is None:
        # With no kind to govern them, bounds stand as they were given.
        bounded = raw.get("pack_years_lower") is not None or raw.get("pack_years_upper") is not None
        return {} if kind is None and bounded else _NO_PACK_YEARS
    if status is not None and basis == "never_smoker" and total == 0:
        return _NO_PACK_YEARS
    if basis == "not_documented" or (basis == "never_smoker" and status is not None):
        return {**amount, "pack_years_basis": "stated"}
    return amount


def _amount(kind: Value, raw: Values) -> Values:
    """The value and bounds that `kind` allows."""
    value, lower, upper = (raw.get(name) for name in ("pack_years", "pack_years_lower", "pack_years_upper"))
    if kind in ("exact", "approximate"):
        return {"pack_years_lower": None, "pack_years_upper": None}
    if kind == "lower_bound":
        return _one_sided("lower", "upper", raw)
    if kind == "upper_bound":
        return _one_sided("upper", "lower", raw)
    if kind != "range" or "pack_years_lower" not in raw or "pack_years_upper" not in raw:
        return {}
    if isinstance(lower, int | float) and isinstance(upper, int | float):
        if lower == upper:
            return {"pack_years": lower, "pack_years_kind": "exact", **_amount("exact", raw)}
        low, high = sorted((lower, upper))
        return {"pack_years": round((low + high) / 2, 2), "pack_years_lower": low, "pack_years_upper": high}
    # A range with an end missing is whatever is left of it.
    if value is None and (lower is not None or upper is not None):
        remainder = "lower_bound" if lower is not None else "upper_bound"
    else:
        remainder = "approximate"
    return {"pack_years_kind": remainder, **_amount(remainder, raw)}


def _one_sided(side: str, other: str, raw: Values) -> Values:
    bound = raw.get(f"pack_years_{side}")
    if bound is None:
        bound = raw.get("pack_years")
    if bound is None:
        return {f"pack_years_{other}": None}
    return {"pack_years": bound, f"pack_years_{side}": bound, f"pack_years_{other}": None}


def _quit_date(status: Value, raw: Values) -> Values:
    if status in ("current", "never"):
        return {**_NO_DATE, "quit_date_status": "not_applicable"}
    if status == "unknown":
        return {**_NO_DATE, "quit_date_status": "not_documented"}
    if "quit_date" not in raw:
        return {}
    date = raw["quit_date"]
    if not isinstance(date, str):
        if status is None and raw.get("quit_date_status") != "documented":
            return _NO_DATE
        return {**_NO_DATE, "quit_date_status": "not_documented"}
    dated: Values = {"quit_date_precision": precision_of(date), "quit_date_status": "documented"}
    if "quit_date_basis" in raw and raw["quit_date_basis"] is None:
        dated["quit_date_basis"] = "stated"
    return dated
