"""Notes as exports leave them: with markup, damaged, flattened, or with the age only in the text."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.smoking import READ

import smoking_eval
from smoking_eval.cli import main
from smoking_eval.extraction.dataset import load_folder
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import document
from smoking_eval.tasks.smoking.reading import read_note

PLAIN = "Knee pain.\nEx-smoker, 20–30 pack-years, quit 2015.\nAlcohol: none"
QUOTE = "Ex-smoker, 20–30 pack-years, quit 2015."
RTF = (
    r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}\fs20 Knee pain.\par Ex-{\b smoker}, 20\'9630 pack-years,"
    r" quit 2015.\par Alcohol:\tab none\par}"
)
STORED = {
    "page": "<!DOCTYPE html><html><head><style>p {quit: 1999}</style></head><body><p>Knee pain.</p>"
    "<p class='a'>Ex-<b>smoker</b>,\n 20&ndash;30&nbsp;pack-years, quit 2015.</p><p>Alcohol: none</p>",
    "line breaks": PLAIN.replace("\n", "<BR>"),
    "bold in plain text": PLAIN.replace("Ex-smoker", "<b>Ex-smoker</b>"),
    "struck out": f"<div><del>Current smoker.</del></div><div>{QUOTE}</div>",
    "escaped page": f"&lt;p&gt;Knee pain.&lt;/p&gt;&lt;p&gt;{QUOTE}&lt;/p&gt;",
    "entities": PLAIN.replace("–", "&#8211;"),
    "rtf": RTF,
    "excel": PLAIN.replace("\n", "_x000D_\n"),
    "garbled": PLAIN.encode().decode("cp1252"),
    "garbled as latin-1": PLAIN.encode().decode("latin-1"),
    "garbled as mac roman": PLAIN.encode().decode("mac_roman"),
    "garbled twice": PLAIN.encode().decode("cp1252").encode().decode("cp1252"),
    "written breaks": PLAIN.replace("\n", "\\n"),
    "flattened": PLAIN.replace("\n", "  "),
}


@pytest.mark.parametrize("text", STORED.values(), ids=STORED)
def test_a_stored_note_reads_as_the_plain_one_with_the_same_evidence(text):
    found = smoking_eval.extract(text, age=60, encounter_date="2024-01-01")
    assert found == smoking_eval.extract(PLAIN, age=60, encounter_date="2024-01-01")
    assert (found["pack_years"], found["quit_date"], found["evidence"]) == (25, "2015", QUOTE)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("<p>Smokes <1 ppd for 20 years, BP >140.</p>", 20),
        ("<p><NAME> smokes 1 ppd for 20 years.</p>", 20),
        ("Smokes 1Â½ ppd for 20 years.", 30),
        ("Café owner. Smokes 1Â½ ppd for 20 years.", 30),
        (
            "<table><tr><td>Smoking status</td><td>Current</td></tr>"
            "<tr><td>Pack-years</td><td>33</td></tr></table>",
            33,
        ),
        (
            "<table>\n<tr>\n<th>Smoking status</th>\n<th>Packs/day</th>"
            "<th>Quit date</th><th>Years</th></tr>\n"
            "<tr><td><p>Current</p></td>\n<td>2</td><td></td><td>11</td></tr></table>",
            22,
        ),
        (
            r"{\rtf1 \trowd Smoking status\cell Packs/day\cell Years\cell\row"
            r" \trowd Current\cell 2\cell 11\cell\row}",
            22,
        ),
        ("<p>Smoker: <input type=radio name=a>No <input type=radio checked>Yes</p><p>8 pack-years</p>", 8),
        ("<div>" * 3000 + "Smokes 1 ppd for 20 years.", 20),
    ],
    ids=lambda value: str(value)[:30],
)
def test_cleaning_loses_none_of_the_note(text, total):
    found = smoking_eval.extract(text)
    assert (found["smoking_status"], found["pack_years"]) == ("current", total)


def test_models_are_sent_the_note_as_it_is_stored():
    assert document(Note(RTF)).endswith(RTF)


def test_evidence_quotes_the_note_and_not_its_rewording():
    note = "Seen at [**Hospital 12**]. Quit smoking in [**2139**]. Lives alone, near [**Location 4**]."
    assert smoking_eval.extract(note)["evidence"] == "Quit smoking in [**2139**]."


def test_the_report_marks_the_evidence_in_the_cleaned_note(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open("notes.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["patient_id", "note", "smoking_status"], ["A", RTF, "never"]])
    main(["run", "--notes=notes.csv", "--gold=notes.csv", "--out=out"])
    page = Path("out/report.html").read_text("utf-8")
    [note] = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])["notes"]
    assert note["pieces"][1::2] == [QUOTE]


def test_a_plain_note_imports_no_cleaning_library():
    code = "import sys, smoking_eval; smoking_eval.extract('Smokes <1 ppd – café.'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"ftfy", "striprtf", "openpyxl"} & set(loaded.split())


PIECES = [
    r"{\rtf1",
    r"{",
    r"}",
    r"\par",
    r"\u-1",
    r"\uc",
    r"\'9",
    r"\'e9",
    r"\ansicpg9",
    r"<p>",
    r"</p>",
    r"<td>",
    r"<tr>",
    r"<pre>",
    r"<!--",
    r"&#0;",
    r"&amp;",
    r"_x000D_",
    r"Â½",
    r"â€",
    r"[**",
    r"**]",
    r"2-3",
    r"2139",
    r"___",
    r"_X_",
    r"[x]",
    r"☐",
    r"Smoker",
    r"Types:",
    r"Pipe",
    r"Packs/Day",
    r"Years",
    r"quit",
    r"Tobacco:",
    r"|",
    r"1.",
    r"2.",
    r"64-year-old",
    r"Date:",
]


@given(st.lists(st.sampled_from([*PIECES, " ", "  ", "\t", "\n", "\0"]), max_size=30).map("".join))
def test_evidence_lies_within_any_damaged_note(text):
    note = Note(text)
    assert all(0 <= start < end <= len(note.readable) for start, end in read_note(note).evidence)


def assert_same_when_flattened(notes):
    for labelled in notes:
        flat = replace(labelled.note, text=labelled.note.text.replace("\n", "  "))
        assert read_note(flat).values == read_note(labelled.note).values, flat.id


def test_the_cohort_reads_the_same_with_spaces_for_line_breaks():
    assert_same_when_flattened(load_folder(Path(__file__).parents[2] / "data", READ).notes[:200])


@pytest.mark.parametrize("name", ["basic", "messy", "complex"])
def test_outside_notes_read_the_same_with_spaces_for_line_breaks(reference_data, name):
    assert_same_when_flattened(load_folder(reference_data / "wright" / name, READ).notes)


@pytest.mark.parametrize(
    ("text", "age"),
    [
        ("This is a 57 year-old man.", 57),
        ("57 y.o. female with cough", 57),
        ("HPI: 57F with cough", 57),
        ("Name: A B   Age: 57   Sex: F", 57),
        ("Age/Sex: 57/M", 57),
        ("A fifty-seven-year-old woman.", 57),
        ("A man aged 57 came in.", 57),
        ("She is 57 years of age.", 57),
        ("He is 57, and well.", 57),
        ("She is a 57-year-old mother of three.", 57),
        ("Her 82-year-old mother lives with her. The patient is a 57-year-old nurse.", 57),
        ("Brought in by his wife, this 57-year-old man has a cough.", 57),
        ("DOB: 03/04/1960\nDate of service: 03/03/2018", 57),
        ("A 102-year-old woman.", 102),
        ("A 7-month-old boy. His 57-year-old grandmother smokes.", 0),
        ("Lives with her 57-year-old husband.", None),
        ("Her husband is 57 years old.", None),
        ("Her husband came too. He is 57 years old.", None),
        ("Father, 57 years old, has COPD.", None),
        ("Family history:\nMother\nAge: 57", None),
        ("Started smoking when he was 17 years old.", None),
        ("Quit at 57 y/o.", None),
        ("Quit age: 57", None),
        ("Temp: 98 F. Walks 50 m.", None),
        ("Vitals: 98F, 120/80", None),
        ("Has a 15-year-old hip implant.", None),
    ],
)
def test_only_the_patients_own_age_is_taken_from_the_text(text, age):
    assert read_note(Note(text)).age == age


@pytest.mark.parametrize(
    ("text", "visit"),
    [
        ("Record date: 2081-05-20", "2081-05-20"),
        ("DATE OF NOTE: MAR 03, 2015@10:22", "2015-03-03"),
        ("Date of birth: 1/2/1950\nDate: 3/4/2019", "2019-03-04"),
        ("2012-10-04\n\nKnee pain.", "2012-10-04"),
        ("Chest Clinic\nMonday, March 4, 2019\n\nDear colleague,", "2019-03-04"),
        ("Progress note - 3/4/2019\nKnee pain.", "2019-03-04"),
        ("She was last seen on 3/4/2019.", None),
        ("Last visit date: 3/4/2019", None),
        ("Quit date:\n3/4/2019", None),
        ("Smoking status: Former\n  Quit date: 3/4/2019", None),
        ("Tobacco: quit\nDate: 2009", None),
    ],
)
def test_only_the_visits_own_date_is_taken_from_the_text(text, visit):
    assert read_note(Note(text)).visit == visit


def test_the_texts_age_and_date_decide_only_where_none_is_given():
    note = "Visit date: 2020-05-01\nA 66-year-old man who quit smoking in 2010, with 40 pack-years."
    assert smoking_eval.extract(note)["uspstf2021"] == "eligible"
    assert smoking_eval.extract(note, age=45)["uspstf2021"] == "not_eligible"
    assert smoking_eval.extract(note, encounter_date=date(2030, 1, 1))["uspstf2021"] == "not_eligible"


@pytest.mark.parametrize("stray", ["<!-- ", "<s> ", "<title> ", "<script> ", "drinks <half a glass ", "<? "])
def test_markup_that_is_never_closed_hides_nothing(stray):
    found = smoking_eval.extract(f"<b>Social history</b>\n{stray}\nShe quit smoking in 2011.")
    assert (found["smoking_status"], found["quit_date"]) == ("former", "2011")
