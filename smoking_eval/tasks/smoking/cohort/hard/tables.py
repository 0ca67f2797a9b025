"""The hard cohort as the text of its two CSV files."""

from smoking_eval.tasks.smoking.cohort.answers import answer_cells, scenario_tags
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.hard.notes import write_note
from smoking_eval.tasks.smoking.cohort.hard.stories import draw_story
from smoking_eval.tasks.smoking.cohort.tables import (
    DEFAULT_PATIENTS,
    DEFAULT_SEED,
    INPUT_COLUMNS,
    dataset_files,
)
from smoking_eval.tasks.smoking.fields import FIELDS

# Not `format_family`, by which intervals are clustered: each note is a fresh draw from one set of wordings.
_KEY_COLUMNS = ("patient_id", *FIELDS, "layout", "context", "scenario_tags", "evidence", "difficulty")
_WORDS = range(600, 1501)


def hard_files(seed: int = DEFAULT_SEED, patients: int = DEFAULT_PATIENTS) -> dict[str, str]:
    """Each file's name and content. A smaller cohort is the start of a larger one."""
    dice = Dice(seed)
    inputs, keys = [list(INPUT_COLUMNS)], [list(_KEY_COLUMNS)]
    while len(inputs) <= patients:
        story = draw_story(dice)
        note, person = write_note(dice, story), story.person
        if len(note.text.split()) not in _WORDS or not note.difficulties:
            continue
        patient_id = f"H{len(inputs):04}"
        values = answer_cells(story.history)
        tags, evidence = ";".join(scenario_tags(person, story.history)), " | ".join(note.evidence)
        inputs.append([patient_id, str(person.age), person.sex, person.visit.isoformat(), note.text])
        difficulty = ";".join(sorted(note.difficulties))
        keys.append([patient_id, *values, note.layout, note.context, tags, evidence, difficulty])
    return dataset_files(inputs, keys)
