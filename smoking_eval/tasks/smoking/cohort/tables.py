"""The cohort as the text of its two CSV files."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence

from smoking_eval.tasks.smoking.cohort.answers import answer_cells, scenario_tags
from smoking_eval.tasks.smoking.cohort.clinic import draw_context
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.history import draw_history, draw_person
from smoking_eval.tasks.smoking.cohort.makeup import draw_slots
from smoking_eval.tasks.smoking.cohort.notes import write_note
from smoking_eval.tasks.smoking.cohort.phrasebook import layout, table
from smoking_eval.tasks.smoking.fields import FIELDS

DEFAULT_SEED = 1
DEFAULT_PATIENTS = 1000
MOST_PATIENTS = 100_000

_NOTE_LENGTHS = range(900, 2001)
# In case a history cannot be told at that length in its family's layout.
_MOST_ATTEMPTS_TO_FIT = 200
INPUT_COLUMNS = ("patient_id", "age", "sex", "encounter_date", "progress_note")
_KEY_COLUMNS = ("patient_id", *FIELDS, "format_family", "context", "scenario_tags", "evidence")


def cohort_files(seed: int = DEFAULT_SEED, patients: int = DEFAULT_PATIENTS) -> dict[str, str]:
    """Each file's name and content."""
    inputs, keys = zip(*_rows(Dice(seed), patients), strict=True)
    return dataset_files([INPUT_COLUMNS, *inputs], [_KEY_COLUMNS, *keys])


def _rows(dice: Dice, patients: int) -> Iterator[tuple[list[str], list[str]]]:
    written: set[str] = set()
    voices = {family: lines[0] for family, lines in table("families").items()}
    for position, slot in enumerate(draw_slots(dice, patients, voices), 1):
        person = draw_person(dice, slot.sex, birth_date_shown="{dob}" in layout(slot.family))
        history = draw_history(dice, person, slot)
        for attempt in itertools.count(1):
            context = draw_context(dice, person, history, slot.family)
            note = write_note(dice, slot, person, history, context)
            fits = len(note.text) in _NOTE_LENGTHS or attempt > _MOST_ATTEMPTS_TO_FIT
            if fits and note.text not in written:
                break
        written.add(note.text)
        patient_id = f"P{position:04}"
        values = answer_cells(history)
        tags = scenario_tags(person, history) + (["misspelling"] if note.misspelled else [])
        yield (
            [patient_id, str(person.age), person.sex, person.visit.isoformat(), note.text],
            [patient_id, *values, slot.family, context, ";".join(tags), " | ".join(note.evidence)],
        )


def dataset_files(notes: Sequence[Sequence[str]], answers: Sequence[Sequence[str]]) -> dict[str, str]:
    """Each table starts with its header."""
    return {"model_inputs.csv": _csv_file(notes), "patient_profiles.csv": _csv_file(answers)}


def _csv_file(rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
