"""The answer key, worked out from the facts by the rules of the extraction policy."""

from fractions import Fraction

from smoking_eval.extraction.fields import DATE_LENGTHS, show
from smoking_eval.run.records import Values
from smoking_eval.tasks.smoking.cohort.facts import PACKS_A_DAY, Exposure, History, Person, Quantity
from smoking_eval.tasks.smoking.cohort.makeup import RELATIVE_QUITS
from smoking_eval.tasks.smoking.fields import FIELDS

_KINDS_IN_ORDER = ("range", "lower_bound", "upper_bound", "approximate", "exact")


def pack_years(exposure: Exposure) -> Quantity | None:
    if exposure.total or not exposure.periods:
        return exposure.total
    periods = exposure.periods
    kinds = [quantity.kind for period in periods for quantity in (period.rate.amount, period.years)]
    return Quantity(
        min(kinds, key=_KINDS_IN_ORDER.index),
        sum((p.rate.packs * p.years.low for p in periods), Fraction()),
        sum((p.rate.amount.high * PACKS_A_DAY[p.rate.unit] * p.years.high for p in periods), Fraction()),
    )


def midpoint(quantity: Quantity) -> Fraction:
    return (quantity.low + quantity.high) / 2


def near_twenty(exposure: Exposure) -> bool:
    total = pack_years(exposure)
    return total is not None and 18 <= midpoint(total) <= 22


def answer_cells(history: History) -> list[str]:
    """The ten fields, as the answer key's file holds them."""
    values = {"smoking_status": history.status, **_pack_year_fields(history), **_quit_fields(history)}
    return ["" if (value := values.get(name)) is None else show(value) for name in FIELDS]


def scenario_tags(person: Person, history: History) -> list[str]:
    tags = [history.scenario]
    if quit := history.quit:
        tags.append(quit.form)
        if quit.form in RELATIVE_QUITS:
            tags.append("relative_quit_date")
        if quit.precision and 14 <= person.visit.year - quit.day.year <= 16:
            tags.append("near_15_years_quit")
    if near_twenty(history.exposure):
        tags.append("near_20_pack_years")
    if history.relapse:
        tags.append("relapse")
    if history.stale:
        tags.append("stale_entry")
    return tags + [f"distractor_{name}" for name in history.distractors]


def _pack_year_fields(history: History) -> Values:
    if history.status == "never":
        return {"pack_years": 0.0, "pack_years_kind": "exact", "pack_years_basis": "never_smoker"}
    total = pack_years(history.exposure)
    if total is None:
        return {"pack_years_kind": "unknown", "pack_years_basis": "not_documented"}
    return {
        "pack_years": _rounded(midpoint(total)),
        "pack_years_lower": _rounded(total.low) if total.kind in ("range", "lower_bound") else None,
        "pack_years_upper": _rounded(total.high) if total.kind in ("range", "upper_bound") else None,
        "pack_years_kind": total.kind,
        "pack_years_basis": "stated" if history.exposure.total else "calculated",
    }


def _quit_fields(history: History) -> Values:
    quit = history.quit
    if history.status in ("current", "never"):
        return {"quit_date_status": "not_applicable"}
    if quit is None or quit.precision is None:
        return {"quit_date_status": "not_documented"}
    return {
        "quit_date": quit.day.isoformat()[: DATE_LENGTHS[quit.precision]],
        "quit_date_precision": quit.precision,
        "quit_date_basis": "relative" if quit.form in RELATIVE_QUITS else "stated",
        "quit_date_status": "documented",
    }


def _rounded(value: Fraction) -> float:
    return float(round(value, 2))
