"""What an abstractor must decide about smoking. The other fields follow, just as `normalize` has them."""

from collections.abc import Sequence

from msgspec.structs import replace

from smoking_eval.extraction.labelling.form import GIVEN, Condition, Derived, Form, question_for
from smoking_eval.tasks.smoking.answer_key import MAX_PACK_YEARS
from smoking_eval.tasks.smoking.fields import DEFINITIONS, FIELDS, NUMBER_FIELDS

_STATUS, _KIND, _LOWER, _UPPER = "smoking_status", "pack_years_kind", "pack_years_lower", "pack_years_upper"
_PLAIN = {field.name: question_for(field) for field in DEFINITIONS}
_PLAIN |= {name: replace(_PLAIN[name], least=0, most=MAX_PACK_YEARS) for name in NUMBER_FIELDS}
_NEVER: Condition = {_STATUS: ["never"]}
_DATED: Condition = {"quit_date": GIVEN}

_QUESTIONS = (
    replace(_PLAIN[_STATUS], text="Cigarette smoking at this visit"),
    replace(
        _PLAIN[_KIND],
        text="What pack-year total does the note support?",
        when={_STATUS: ["current", "former", "unknown"]},
        captions={"lower_bound": "at least", "upper_bound": "at most", "unknown": "none"},
    ),
    replace(_PLAIN["pack_years"], text="Pack-years", nullable=False, when={_KIND: ["exact", "approximate"]}),
    replace(_PLAIN[_LOWER], text="At least", nullable=False, when={_KIND: ["range", "lower_bound"]}),
    replace(
        _PLAIN[_UPPER], text="At most", nullable=False, when={_KIND: ["range", "upper_bound"]}, above=_LOWER
    ),
    replace(
        _PLAIN["pack_years_basis"],
        values=("stated", "calculated"),
        when={_KIND: ["exact", "approximate", "range", "lower_bound", "upper_bound"]},
    ),
    replace(_PLAIN["quit_date"], when={_STATUS: ["former"]}, by_visit=True),
    replace(_PLAIN["quit_date_basis"], nullable=False, when=_DATED),
)
_DERIVED = (
    Derived("pack_years", _NEVER, 0),
    Derived("pack_years", {_KIND: ["range"]}, how="mean", of=[_LOWER, _UPPER]),
    Derived("pack_years", {_KIND: ["lower_bound"]}, how="mean", of=[_LOWER]),
    Derived("pack_years", {_KIND: ["upper_bound"]}, how="mean", of=[_UPPER]),
    Derived(_KIND, _NEVER, "exact"),
    Derived("pack_years_basis", _NEVER, "never_smoker"),
    Derived("pack_years_basis", {}, "not_documented"),
    Derived("quit_date_precision", _DATED, how="precision", of=["quit_date"]),
    Derived("quit_date_status", _DATED, "documented"),
    Derived("quit_date_status", {_STATUS: ["current", "never"]}, "not_applicable"),
    Derived("quit_date_status", {}, "not_documented"),
)


def form(names: Sequence[str]) -> Form:
    """An answer key with only some of the fields has too few to derive from, so each is asked."""
    if tuple(names) == FIELDS:
        return Form(names, _QUESTIONS, _DERIVED)
    return Form(names, [_PLAIN[name] for name in names])
