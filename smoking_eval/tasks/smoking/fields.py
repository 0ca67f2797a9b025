"""The ten fields and the values that each may take. `docs/reference/smoking.md` defines them."""

import re
from collections.abc import Sequence
from typing import ClassVar

from smoking_eval.extraction.dataset.values import parse_amount
from smoking_eval.extraction.fields import (
    DATE_LENGTHS,
    DateField,
    Field,
    LabelField,
    Notation,
    NumberField,
    Rules,
    within,
)
from smoking_eval.files.cells import LONGEST_VALUE, known
from smoking_eval.run.records import Accepted, Value

# The two kinds of answer key.
TEN_FIELDS, ACCEPTED_RANGES = "ten_fields", "accepted_ranges"

_UNITS = re.compile(r"(?<=\d)[ -]?(?:(?:pack|pk)[ -]?(?:years?|yrs?)|py)$", re.IGNORECASE)
# Those of electronic health records among them. "Smoker, current status unknown" is unknown by the policy.
# The numbers are SNOMED CT's codes.
_STATUS_WORDINGS = {
    "current": "smoker, current smoker, currently smoking, currently smokes, active, active smoker, "
    "current every day smoker, current some day smoker, every day, some days, daily smoker, "
    "occasional smoker, heavy tobacco smoker, light tobacco smoker, smokes tobacco daily, "
    "occasional tobacco smoker, cigarette smoker, occasional cigarette smoker, heavy cigarette smoker, "
    "moderate cigarette smoker, light cigarette smoker, 77176002, 65568007, 449868002, 428041000124106, "
    "428071000124103, 428061000124105",
    "former": "ex, ex-smoker, former smoker, past, past smoker, previous, previous smoker, "
    "prior smoker, quit, ex-cigarette smoker, ex-tobacco smoker, stopped smoking, 8517006, 281018007",
    "never": "never smoker, never smoked, non-smoker, lifelong non-smoker, never smoked tobacco, "
    "passive smoke exposure never smoker, 266919005, 8392000",
    "unknown": "unk, not documented, not recorded, never assessed, unknown if ever smoked, "
    "smoker current status unknown, not asked, tobacco smoking consumption unknown, 266927001",
}
# As in "Ex-smoker (finding)" and "8517006 |Ex-smoker|".
_SNOMED = re.compile(
    r"(?:\d{6,18} ?\|)?([^|]*?) ?(?:\((?:finding|situation|life style)\))?\|?", re.IGNORECASE
)
_SYNONYMS = {
    "smoking_status": {
        each: label for label, listed in _STATUS_WORDINGS.items() for each in listed.split(",")
    },
    "pack_years_kind": {"approx": "approximate"},
    "pack_years_basis": {"computed": "calculated", "never": "never_smoker"},
}


class _RequiredLabel(LabelField, frozen=True, kw_only=True):
    nullable: ClassVar[bool] = False

    def synonyms(self) -> dict[str, str]:
        return _SYNONYMS.get(self.name, {})

    def parse(self, cell: str, notation: Notation) -> Value:
        if "not_applicable" in self.values and cell.strip().lower() == "n/a":
            return "not_applicable"
        term = _SNOMED.fullmatch(cell.strip()) if len(cell) <= LONGEST_VALUE else None
        return super().parse(term[1] if term and term[1] else cell, notation)


class _PackYears(NumberField, frozen=True, kw_only=True):
    def parse(self, cell: str, notation: Notation) -> Value:
        return parse_amount(_UNITS.sub("", known(cell)), decimal_commas=notation.decimal_commas)


class _QuitDate(DateField, frozen=True, kw_only=True):
    @property
    def question(self) -> str:
        return self.description  # the policy says how to write it

    def accepted_range(self, accepted: Accepted) -> Sequence[float] | None:
        return accepted.get("quit_year")

    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        if years := self.accepted_range(accepted):
            return isinstance(value, str) and within(int(value[:4]), years, 0)
        if rules.profile == ACCEPTED_RANGES:
            rules = Rules(rules.profile, date_precision="year")
        return super().matches(value, expected, accepted, rules)


class _Precision(LabelField, frozen=True, kw_only=True):
    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        if isinstance(value, str) and isinstance(expected, str):
            finest = DATE_LENGTHS[rules.date_precision]
            return min(DATE_LENGTHS[value], finest) == min(DATE_LENGTHS[expected], finest)
        return value == expected


DEFINITIONS: tuple[Field, ...] = (
    _RequiredLabel(
        name="smoking_status",
        description="What is the patient's cigarette smoking status at this visit?",
        values=("current", "former", "never", "unknown"),
    ),
    _PackYears(name="pack_years", description="What is the patient's pack-year total?"),
    _PackYears(name="pack_years_lower", description="What lower bound on pack-years does the note document?"),
    _PackYears(name="pack_years_upper", description="What upper bound on pack-years does the note document?"),
    _RequiredLabel(
        name="pack_years_kind",
        description="What kind of value is the pack-year total?",
        values=("exact", "approximate", "range", "lower_bound", "upper_bound", "unknown"),
    ),
    _RequiredLabel(
        name="pack_years_basis",
        description="Where does the pack-year total come from?",
        values=("stated", "calculated", "never_smoker", "not_documented"),
    ),
    _QuitDate(name="quit_date", description="When did the patient last quit smoking?"),
    _Precision(
        name="quit_date_precision",
        description="How precise is the quit date?",
        values=("year", "month", "day"),
    ),
    LabelField(
        name="quit_date_basis",
        description="Where does the quit date come from?",
        values=("stated", "relative"),
    ),
    _RequiredLabel(
        name="quit_date_status",
        description="Is a quit date documented?",
        values=("documented", "not_documented", "not_applicable"),
    ),
)

FIELDS = tuple(field.name for field in DEFINITIONS)
PACK_YEAR_FIELDS = tuple(name for name in FIELDS if name.startswith("pack_years"))
QUIT_DATE_FIELDS = tuple(name for name in FIELDS if name.startswith("quit_date"))
NUMBER_FIELDS = tuple(field.name for field in DEFINITIONS if isinstance(field, NumberField))
CORE_FIELDS = ("smoking_status", "pack_years", "quit_date")
LABELS = {field.name: field.options for field in DEFINITIONS if field.options}


def precision_of(quit_date: str) -> str:
    """The precision of `YYYY`, `YYYY-MM` or `YYYY-MM-DD`."""
    return ("year", "month", "day")[quit_date.count("-")]


def at_stated_precision(quit_date: Value, precision: Value) -> Value:
    """Undo the padding of a spreadsheet or a date type: 2015-03-01 at month precision is 2015-03."""
    if not isinstance(quit_date, str) or precision not in ("year", "month"):
        return quit_date
    length = DATE_LENGTHS[precision]
    return quit_date[:length] if quit_date[length:] in ("-01", "-01-01") else quit_date
