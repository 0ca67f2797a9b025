"""Writes a status, a total and a quit date as the ten fields."""

from smoking_eval.run.records import Values
from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly
from smoking_eval.tasks.smoking.reading.times import Point


def _pack_year_values(amount: Amount | None, basis: str) -> Values:
    kind = amount.kind if amount else "unknown"
    low, middle, high = amount.rounded if amount else (None, None, None)
    if kind == "range" and low == high:
        kind = "exact"  # too narrow to survive rounding
    return {
        "pack_years": middle,
        "pack_years_lower": low if kind in ("range", "lower_bound") else None,
        "pack_years_upper": high if kind in ("range", "upper_bound") else None,
        "pack_years_kind": kind,
        "pack_years_basis": basis if amount else "not_documented",
    }


def _quit_values(status: str, quit_at: Point | None) -> Values:
    if quit_at is None or quit_at.day is None:
        absent = "not_applicable" if status in ("current", "never") else "not_documented"
        return {
            "quit_date": None,
            "quit_date_precision": None,
            "quit_date_basis": None,
            "quit_date_status": absent,
        }
    return {
        "quit_date": str(quit_at.day),
        "quit_date_precision": quit_at.day.precision,
        "quit_date_basis": "stated" if quit_at.form == "date" else "relative",
        "quit_date_status": "documented",
    }


def ten_fields(
    status: str, stated: Amount | None, calculated: Amount | None, quit_at: Point | None
) -> Values:
    if status == "never":
        pack_years = _pack_year_values(exactly(0), "never_smoker")
    else:
        pack_years = _pack_year_values(stated or calculated, "stated" if stated else "calculated")
    return {"smoking_status": status, **pack_years, **_quit_values(status, quit_at)}
