"""One note given directly. It is read as a table's cells are, so that both make the same request."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.notes import note_text
from smoking_eval.extraction.notes import Note

Parsed = TypeVar("Parsed")


def one_note(text: object, age: object, sex: object, visit: object) -> Note:
    if not isinstance(text, str):
        raise InputError(f"the note must be text, not {type(text).__name__}")
    day = visit.date() if isinstance(visit, datetime) else visit
    return Note(
        _read("the note", note_text, text),
        _read("age", values.parse_age, age),
        _read("sex", values.parse_sex, sex),
        _read("encounter_date", lambda cell: values.parse_visit_date(cell, None), day),
    )


def _read(name: str, parse: Callable[[str], Parsed], given: object) -> Parsed:
    try:
        return parse("" if given is None else str(given))
    except ValueError as error:
        raise InputError(f"{name} {error}") from None
