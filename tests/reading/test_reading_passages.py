"""Model-labelled passages in the styles of the outside sources. `passages/README.md` gives the format."""

from datetime import date
from pathlib import Path

import pytest

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.fields import CORE_FIELDS
from smoking_eval.tasks.smoking.normalize import normalize
from smoking_eval.tasks.smoking.reading import read_note

FOLDER = Path(__file__).with_name("passages")


def load(path):
    """Yields each passage's line number, note and key, and whether it is a known miss."""
    patient = (None, None, None)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("@"):
            age, sex, visit = (None if part == "-" else part for part in line.split()[1:])
            patient = (age and int(age), sex, visit and date.fromisoformat(visit))
        elif line and not line.startswith("#"):
            answer, text = line.lstrip("!").split(" | ", 1)
            status, pack_years, quit_date = (None if part == "-" else part for part in answer.split())
            key = (status, pack_years and float(pack_years), quit_date)
            yield number, Note(text.replace("\\n", "\n"), *patient), key, line.startswith("!")


def cases():
    miss = pytest.mark.xfail(reason="a known limit", strict=True)
    for path in sorted(FOLDER.glob("*.txt")):
        for number, note, key, missed in load(path):
            yield pytest.param(note, key, id=f"{path.stem}:{number}", marks=[miss] if missed else [])


@pytest.mark.parametrize(("note", "key"), list(cases()))
def test_passage(note, key):
    reading = read_note(note)
    assert tuple(reading.values[field] for field in CORE_FIELDS) == pytest.approx(key, abs=0.1)
    assert normalize(reading.values) == reading.values
