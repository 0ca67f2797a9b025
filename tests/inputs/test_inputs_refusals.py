"""Bad input exits 4, with the file, the row and the cause."""

import gzip
import io
import json
import zipfile

import pytest
from support.their_files import KEY, NOTES, as_csv, as_jsonl, as_xlsx, changed, headed, save


def key_with(name, cell):
    """The key with one cell of row 2 changed."""
    return changed(KEY, **{name: [cell, *(row[KEY[0].index(name)] for row in KEY[2:])]})


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [
        ("smoking_status", "sometimes", "is not current, former, never or unknown"),
        ("smoking_status", "former?", "is not current"),
        ("smoking_status", "2", "export the labels, not their codes"),
        ("smoking_status", "", "has no label"),
        ("pack_years", "-1", "is negative"),
        ("pack_years", "999", "is over 500"),
        ("pack_years", "20-30", "is not a number"),
        ("pack_years", "1,500", "decimals or thousands"),
        ("pack_years", "#DIV/0!", "spreadsheet's error"),
        ("quit_date", "03/04/2020", "pass --date-order=mdy or --date-order=dmy"),
        ("quit_date", "2019-02-30", "not a date in the calendar"),
        ("quit_date", "2015.1", "is not a date"),
        ("quit_date", "20089", "Excel, SAS and R count days from different years"),
        ("patient_id", "", "is empty"),
    ],
)
def test_a_bad_cell(desk, name, cell, cause):
    said = desk.refusal(key=key_with(name, cell))
    assert any(f"key, row 2: {name}" in line and cause in line for line in said.splitlines())


def two_tables(book):
    book.copy_worksheet(book.active)


BAD_FILES = [
    ("notes", changed(NOTES, progress_note=None), "no progress_note column (found: patient_id, age"),
    ("notes", NOTES[1:], "if there is no header row, add one"),
    ("notes", NOTES[:1], "no rows below the header"),
    ("notes", b"", "the file is empty"),
    ("notes", changed(NOTES, progress_note=["a", "NULL", "b", "c"]), 'row 3: progress_note "NULL" is empty'),
    ("notes", changed(NOTES, progress_note=None, text=list("abcd"), note=list("efgh")), "could each be"),
    ("notes", [*NOTES, NOTES[1]], 'row 6: patient_id "001" is a duplicate of row 2; several notes'),
    ("notes", changed([*NOTES, NOTES[1]], LINE=[1, 1, 1, 1, 2]), "split over rows by LINE"),
    ("notes", NOTES[:4], 'key, row 5: patient_id "004" has no note'),
    (
        "notes",
        as_csv(NOTES) + "005,60,male,2024-01-01,Smokes, daily\n",
        "row 6: 6 cells where the header names 5",
    ),
    ("notes", as_csv(NOTES) + '005,60,male,2024-01-01,"Cut sho', "row 6: a quote is not closed"),
    ("notes", 'id,text\n001,"Smokes\n002,Never\n003,Height 70"\n', "row 2: a stray quote"),
    ("notes", json.dumps({"id": {"0": "001"}, "text": {"0": "Smokes"}}), 'orient="records"'),
    ("notes", b"\xd0\xcf\x11\xe0" + bytes(100), "old or password-protected Office file"),
    ("notes", b"\x89PNG\r\n\x1a\n\x00\x00\x01\x02", "not text"),
    ("notes", gzip.compress(as_csv(NOTES).encode())[:-20], "damaged or cut short"),
    ("key", KEY[:4], 'notes, row 5: patient_id "004" has no row in key'),
    ("key", [row[:1] for row in KEY], "no column to score"),
    ("key", changed(KEY, patient_id=list("abcd")), 'such as "a" here and "001" there'),
    ("key", changed(KEY, patient_id=["01", "02", "03", "04"]), "no patient_id matches an id in notes"),
    ("key", changed(KEY, patient_id=["1.2E+11"] * 4), "a spreadsheet has rounded this id"),
    ("key", changed(KEY, age=[62, 55, 70, 66]), 'row 2: age "62" conflicts with notes, row 2'),
    ("key", changed(KEY, pack_years_min=[1, 2, 0, 3]), "no pack_years_max column"),
    ("key", as_xlsx(key_with("pack_years", "=2*10")), "recalculate it and save again"),
    ("key", as_xlsx(KEY, two_tables), "could each be the table"),
    ("key", as_xlsx(KEY)[:900], "not a readable xlsx workbook"),
    ("predictions", as_jsonl(KEY) + '{"patient_id": "0', "line 5: not valid JSON"),
    ("predictions", '{"id": "001", "pack_years": 1, "pack_years": 2}', '"pack_years" appears twice'),
    ("predictions", [*KEY, ["009", "never", 0, None]], 'row 6: patient_id "009" is not in the dataset'),
    ("predictions", changed(KEY, patient_id=list("abcd")), "no patient_id matches an id in the dataset"),
    ("predictions", changed([*KEY, KEY[1]], trial=[1, 1, 1, 1, 2], error=[None] * 5), "and one trial"),
]


@pytest.mark.parametrize(("role", "content", "cause"), BAD_FILES, ids=[case[2] for case in BAD_FILES])
def test_a_bad_file(desk, role, content, cause):
    said = desk.refusal(**{role: content})
    assert cause in said
    assert role in said


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--column=report", "write OURS=THEIRS"),
        ("--column=a=b", "neither name is one of ours"),
        ("--column=note_id=visit", "neither the notes nor the key has that column"),
        ("--cluster-by=site", "no audit column 'site'"),
        ("--dataset=.", "not both"),
    ],
)
def test_a_bad_option(desk, option, cause):
    assert cause in desk.refusal(option)


def test_a_folder_that_is_no_dataset(desk):
    assert "no such folder" in desk.run("--dataset=absent").said
    assert "a dataset folder holds model_inputs.csv" in desk.run("--dataset=.").said


def test_all_problems_are_listed_at_once_by_the_rows_that_a_spreadsheet_shows(desk):
    notes = [["Title"], [], *changed(NOTES, age=[61, "old", 70, 200])]
    key = changed(key_with("smoking_status", "maybe"), pack_years=[20, 1, "lots", 3])
    places = [line.split(":")[0].strip() for line in desk.refusal(notes=notes, key=key).splitlines()[1:]]
    assert places == ["notes, row 5", "notes, row 7", "key, row 2", "key, row 4"]


SECRET = "Zebulon"
NAMED = changed(NOTES, patient_id=[f"{SECRET}{n}" for n in range(4)], progress_note=[f"{SECRET} smokes."] * 4)
NAMED_KEY = changed(KEY, patient_id=[row[0] for row in NAMED[1:]])


@pytest.mark.parametrize(
    "tables",
    [
        {"notes": NAMED[1:]},
        {"notes": [*NAMED, NAMED[1]]},
        {"notes": headed(NAMED, "patient_id", "progress_note", "sex", "encounter_date", "age")},
        {"notes": f'{{"{SECRET}": 1, "{SECRET}": 2}}'},
        {"key": NAMED_KEY[:4]},
        {"key": KEY},
        {"key": changed(NAMED_KEY, smoking_status=[SECRET] * 4)},
        {"predictions": KEY},
        {"predictions": [*NAMED_KEY, [SECRET, "never", 0, None]]},
    ],
)
def test_private_messages_quote_no_note_and_no_id(desk, tables):
    tables = {"notes": NAMED, "key": NAMED_KEY, "predictions": NAMED_KEY, **tables}
    assert SECRET in desk.refusal(**tables)
    assert SECRET not in desk.refusal("--private", **tables)


def test_private_messages_name_no_file_of_a_note(desk):
    save(f"study/notes/{SECRET}0.txt", "")
    save(f"study/notes/{SECRET}1.txt", b"\x00\x01\x02\x03\xff")
    save(f"study/notes/{SECRET}9.txt", "Smokes.")
    save("study/answers.csv", NAMED_KEY)
    scored = desk.run("--dataset=study", "--private")
    assert scored.status == 4
    assert "file 1 by name: the note is empty" in scored.said
    assert SECRET not in scored.said


def zip_bomb():
    data = io.BytesIO()
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(257):
            member.write(bytes(1_000_000))
    return data.getvalue()


PAST_A_LIMIT = {
    "notes: larger than the limit of 256 MB": lambda: gzip.compress(bytes(1_000_000)) * 5000,
    "unzipped: larger than the limit of 256 MB": zip_bomb,
    "longer than the limit of 1,000,000 characters": lambda: "id,text\n001," + "a" * 1_000_001,
    "a cell is longer than the limit of 2,000,000": lambda: "id,text\n001," + "a" * 2_000_001,
    "limit of 1,000,000 rows": lambda: "id,text\n" + "1,a\n" * 1_000_001,
    "limit of 16,384 columns": lambda: "id,text" + ",x" * 20_000,
    "limit of 20,000,000 cells": lambda: "id,text\n001,a" + "," * 20_000_001,
    "limit of 100 levels": lambda: '{"id": "001", "text": "a", "more": ' + "[" * 101 + "]" * 101 + "}",
    "line 1: nested deeper": lambda: '{"text": ' + "[" * 1_000_000,
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_input_past_a_limit(desk, cause):
    said = desk.refusal(notes=PAST_A_LIMIT[cause]())
    assert cause in said
    assert len(said) < 1000


def test_a_note_at_the_limit_is_read(desk):
    long = changed(NOTES, progress_note=["a" * 1_000_000, "b", "c", "d"])
    assert desk.score("--dry-run", notes=long).status == 0
