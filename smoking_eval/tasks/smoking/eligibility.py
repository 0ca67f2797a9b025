"""Lung cancer screening eligibility under USPSTF 2021 and ACS 2023."""

from smoking_eval.run.records import Values

GUIDELINE_TITLES = {"uspstf2021": "USPSTF 2021", "acs2023": "ACS 2023"}
GUIDELINES = tuple(GUIDELINE_TITLES)
DECISIONS = ("eligible", "not_eligible", "insufficient")
YOUNGEST, OLDEST = 50, 80
LEAST_PACK_YEARS = 20
MOST_YEARS_SINCE_QUITTING = 15


def decide(values: Values, age: int | None, visit_year: int | None) -> dict[str, str]:
    """Each guideline's decision. One unmet criterion rules out; otherwise a gap makes it `insufficient`."""
    status = values.get("smoking_status")
    shared = [
        None if age is None else YOUNGEST <= age <= OLDEST,
        True if status in ("current", "former") else False if status == "never" else None,
        _enough_pack_years(values),
    ]
    criteria = {"uspstf2021": [*shared, _smoked_recently(values, visit_year)], "acs2023": shared}
    return {guideline: decision(criteria[guideline]) for guideline in GUIDELINES}


def decision(criteria: list[bool | None]) -> str:
    if False in criteria:
        return "not_eligible"
    return "insufficient" if None in criteria else "eligible"


def _enough_pack_years(values: Values) -> bool | None:
    total, kind = values.get("pack_years"), values.get("pack_years_kind")
    lower, upper = values.get("pack_years_lower"), values.get("pack_years_upper")
    if not isinstance(total, int | float):
        return None
    if kind == "lower_bound":
        return True if total >= LEAST_PACK_YEARS else None
    if kind == "upper_bound":
        # The fields do not tell "under 20" from "at most 20", which allows 20.
        return False if total < LEAST_PACK_YEARS else None
    if (
        isinstance(lower, int | float)
        and isinstance(upper, int | float)
        and lower < LEAST_PACK_YEARS <= upper
    ):
        return None
    return total >= LEAST_PACK_YEARS


def _smoked_recently(values: Values, visit_year: int | None) -> bool | None:
    quit_date = values.get("quit_date")
    if values.get("smoking_status") == "current":
        return True
    if not isinstance(quit_date, str) or visit_year is None:
        return None
    return visit_year - int(quit_date[:4]) <= MOST_YEARS_SINCE_QUITTING
