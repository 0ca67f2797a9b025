"""The ten fields and the values that each may take. `docs/data_dictionary.md` defines them."""

Value = str | float | None
# A field that is absent was not supplied; None is an answer ("null").
Values = dict[str, Value]

PACK_YEAR_FIELDS = (
    "pack_years",
    "pack_years_lower",
    "pack_years_upper",
    "pack_years_kind",
    "pack_years_basis",
)
QUIT_DATE_FIELDS = ("quit_date", "quit_date_precision", "quit_date_basis", "quit_date_status")
FIELDS = ("smoking_status", *PACK_YEAR_FIELDS, *QUIT_DATE_FIELDS)
NUMBER_FIELDS = ("pack_years", "pack_years_lower", "pack_years_upper")
CORE_FIELDS = ("smoking_status", "pack_years", "quit_date")

LABELS: dict[str, tuple[str | None, ...]] = {
    "smoking_status": ("current", "former", "never", "unknown"),
    "pack_years_kind": ("exact", "approximate", "range", "lower_bound", "upper_bound", "unknown"),
    "pack_years_basis": ("stated", "calculated", "never_smoker", "not_documented"),
    "quit_date_precision": ("year", "month", "day", None),
    "quit_date_basis": ("stated", "relative", None),
    "quit_date_status": ("documented", "not_documented", "not_applicable"),
}

GUIDELINES = ("uspstf2021", "acs2023")
DECISIONS = ("eligible", "not_eligible", "insufficient")


def precision_of(quit_date: str) -> str:
    """The precision of `YYYY`, `YYYY-MM` or `YYYY-MM-DD`."""
    return ("year", "month", "day")[quit_date.count("-")]


def show(value: Value) -> str:
    """A value as people read it: `20`, not `20.0`."""
    if value is None:
        return "null"
    return value if isinstance(value, str) else f"{value:.10g}"
