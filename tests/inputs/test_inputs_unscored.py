"""Notes with no key: telling one note from a table of them."""

from pathlib import Path

import pytest
from support.smoking import READ
from support.their_files import KEY, NOTES, as_csv, changed, save

from smoking_eval.extraction.dataset import load_notes


def load(name):
    return load_notes(Path(name), READ)


@pytest.mark.parametrize(
    "text",
    ["Progress Note\nSmokes, daily.", "MRN | Age | Sex\n001 | 61 | F\nSmokes.", "Note: smokes, daily."],
)
def test_a_note_that_looks_like_a_table_is_one_note(desk, text):
    assert [(row.id, row.text) for row in load(save("visit.txt", text))] == [("visit", text)]


def test_a_table_saved_as_text_is_a_table(desk):
    rows = load(save("export.txt", as_csv(NOTES, "\t").encode("utf-16")))
    assert [(row.id, row.text) for row in rows] == [(row[0], row[4]) for row in NOTES[1:]]


def test_rows_with_no_id_are_numbered(desk):
    assert [row.id for row in load(save("notes.csv", changed(NOTES, patient_id=None)))] == list("1234")


def test_a_dataset_folder_lends_its_inputs_and_its_answers_are_not_read(desk):
    save("study/model_inputs.csv", changed(NOTES, age=None))
    save("study/patient_profiles.csv", changed(KEY, age=[50, 51, 52, 53], smoking_status=["to do"] * 4))
    assert [row.age for row in load("study")] == [50, 51, 52, 53]
