"""What a person is asked about a note, and what follows from the answers. `editor.js` runs it."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct, field

from smoking_eval.extraction.fields import LONGEST_TEXT, MOST_ITEMS, Field
from smoking_eval.files.cells import NULLS
from smoking_eval.files.dates import FIRST_YEAR, LAST_YEAR
from smoking_eval.run.records import Value

GIVEN: Literal["given"] = "given"
# Each named field was asked, and has one of these values or, for GIVEN, any but null.
Condition = Mapping[str, Sequence[Value] | Literal["given"]]


class Question(Struct, omit_defaults=True):
    name: str
    type: str
    text: str
    nullable: bool
    values: Sequence[str] = ()
    captions: Mapping[str, str] = {}  # how to show a value whose name does not explain it
    unit: str = ""
    when: Condition = {}  # on earlier questions
    least: float | None = None
    most: float | None = None
    above: str | None = None  # an earlier number that this one must exceed
    by_visit: bool = False  # a date that cannot be after the note's


class Derived(Struct, omit_defaults=True):
    """The value of a field that was not asked: `value`, or else worked out from the fields in `of`."""

    name: str
    when: Condition
    value: Value = None
    how: Literal["mean", "precision"] | None = None  # the mean of several is rounded to two decimals
    of: Sequence[str] = ()


class Limits(Struct):
    """Those of the answer key's reader, so that the page lets nothing through that it would refuse."""

    years: tuple[int, int] = (FIRST_YEAR, LAST_YEAR)
    longest_text: int = LONGEST_TEXT
    most_items: int = MOST_ITEMS
    null_words: Sequence[str] = tuple(sorted(NULLS))


class Form(Struct):
    fields: Sequence[str]  # the answer key's columns
    questions: Sequence[Question]
    derived: Sequence[Derived] = ()  # the first that fits counts; with none, the field is null
    limits: Limits = field(default_factory=Limits)


def question_for(asked: Field) -> Question:
    return Question(
        asked.name,
        str(asked.__struct_config__.tag),
        " ".join(asked.description.split()),
        asked.nullable,
        values=getattr(asked, "values", ()),
        unit=getattr(asked, "unit", ""),
    )
