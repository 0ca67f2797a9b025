"""A file as people really save it gives the clean file's result."""

import csv
import gzip
import json
from datetime import date, datetime
from pathlib import Path

import pytest
from support.smoking import READ
from support.their_files import KEY, NOTES, as_csv, as_jsonl, as_objects, as_xlsx, changed, headed, save

from smoking_eval.extraction.dataset import load_files


def cells(rows, change):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def decimal_comma(cell):
    return str(cell).replace(".", ",") if isinstance(cell, float) else cell


def from_r(rows):
    numbered = changed([[""], *([str(number)] for number in range(1, len(rows)))])
    return as_csv(
        [
            [*number, *row]
            for number, row in zip(numbered, cells(rows, lambda c: "NA" if c is None else c), strict=True)
        ],
        quoting=csv.QUOTE_NONNUMERIC,
    )


def with_other_sheets(book):
    book.create_sheet("Read me", 0).append(["Exported for the screening study"])
    old = book.copy_worksheet(book.worksheets[1])
    old.sheet_state = "hidden"


EXPORTS = {
    "byte-order mark": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "Windows-1252": lambda rows: as_csv(rows).encode("cp1252"),
    "UTF-8 with a pasted byte": lambda rows: as_csv(rows).encode().replace("é".encode(), b"\xe9"),
    "Excel's Unicode text": lambda rows: as_csv(rows, "\t", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda rows: as_csv(rows).encode("utf-16-be"),
    "CRLF in cells too": lambda rows: as_csv(rows).replace("\n", "\r\n"),
    "CRLF converted twice": lambda rows: as_csv(rows).replace("\n", "\r\r\n"),
    "CR alone": lambda rows: as_csv(rows).replace("\n", "\r"),
    "decimal commas": lambda rows: as_csv(cells(rows, decimal_comma), ";"),
    "declared separator": lambda rows: "sep=;\n" + as_csv(rows, ";"),
    "title rows": lambda rows: [["Smoking study, wave 2"], ["Run by", "Informatics"], [], *rows],
    "empty rows": lambda rows: [*rows[:2], [], [None] * len(rows[0]), *rows[2:], []],
    "spare columns": lambda rows: [[*row, None, None] for row in rows],
    "two exports joined": lambda rows: as_csv(rows[:3]) + "\ufeff" + as_csv([rows[0], *rows[3:]]),
    "typed headers": lambda rows: headed(rows, *(f" {name.replace('_', ' ').title()} " for name in rows[0])),
    "padded cells": lambda rows: cells(rows, lambda cell: f" {'' if cell is None else cell} "),
    "R's write.csv": from_r,
    "sqlcmd": lambda rows: (
        as_csv([rows[0], ["---"] * len(rows[0]), *cells(rows, lambda c: "NULL" if c is None else c)[1:]], "|")
        + "\n(4 rows affected)\n"
    ),
    "gzipped CSV": lambda rows: gzip.compress(as_csv(rows).encode()),
    "JSONL": as_jsonl,
    "gzipped JSONL": lambda rows: gzip.compress(as_jsonl(rows).encode()),
    "JSON list": lambda rows: json.dumps(as_objects(rows), indent=2),
    "xlsx": as_xlsx,
    "xlsx with a title": lambda rows: as_xlsx([["Chart review"], [], *rows]),
    "xlsx with other sheets": lambda rows: as_xlsx(rows, with_other_sheets),
}


def patients(notes=NOTES, key=KEY):
    return load_files(Path(save("n", notes)), Path(save("k", key)), READ).notes


def test_the_clean_files_are_read_as_written(desk):
    first, second, *_ = patients()
    assert (first.note.id, first.note.text, first.note.age) == ("001", NOTES[1][4], 61)
    assert (first.note.sex, first.note.encounter_date) == ("female", date(2024, 3, 14))
    assert first.key == {"smoking_status": "former", "pack_years": 20, "quit_date": "2015"}
    assert second.key == {"smoking_status": "current", "pack_years": 12.5, "quit_date": None}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_an_export_gives_the_clean_result(desk, export):
    assert patients(export(NOTES), export(KEY)) == patients()
    scored = desk.score(predictions=export(KEY))
    assert (scored.status, scored.right()) == (0, 4)


@pytest.mark.parametrize(
    "columns",
    [
        {"smoking_status": ["Ex-Smoker", " CURRENT ", "non smoker", "Former smoker"]},
        {
            "smoking_status": [
                "Quit",
                "Current Every Day Smoker",
                "Passive Smoke Exposure - Never Smoker",
                "Past",
            ]
        },
        {"pack_years": ["20.0", "12,5", "0", "35 pack-years"]},
        {"quit_date": ["2015.0", "NA", "NULL", "March 2019"]},
        {"quit_date": ["2,015", "n/a", "nan", "03/2019"]},
        {"quit_date": ["2015", "\\N", "-", "Mar-19"]},
        {"patient_id": [1, 2, 3, 4]},
        {"patient_id": ["1.0", "2.0", "3.0", "4.0"]},
        {"patient_id": ['="001"', '="002"', '="003"', '="004"']},
    ],
    ids=str,
)
def test_other_spellings_of_a_value(desk, columns):
    assert patients(key=changed(KEY, **columns)) == patients()
    assert desk.score(predictions=changed(KEY, **columns)).right() == 4


def test_rows_pair_by_id_in_any_order(desk):
    assert patients(key=[KEY[0], *reversed(KEY[1:])]) == patients()


def test_common_names_need_no_option(desk):
    notes = headed(NOTES, "PAT_MRN_ID", "Age", "Gender", "CONTACT_DATE", "NOTE_TEXT")
    assert patients(notes, headed(KEY, "mrn", "status", "Pack Yrs", "Date quit")) == patients()


def test_column_maps_their_names_in_every_file(desk):
    notes = headed(NOTES, "case", "age", "sex", "seen", "dictation")
    key = headed(KEY, "Fall Nr.", "smoking_status", "pack_years", "quit_date")
    mapped = ["patient_id=case", "patient_id=Fall Nr.", "encounter_date=seen", "dictation=progress_note"]
    scored = desk.score(*(f"--column={each}" for each in mapped), notes=notes, key=key)
    assert (scored.right(), scored.records[0]["inputs"]["encounter_date"]) == (4, "2024-03-14")


def test_excel_cells_are_read_as_they_are_shown(desk):
    def formats(book):
        book.active["D5"].number_format = "mmm-yy"
        for cell in book.active["A"][1:]:
            cell.number_format = "000"

    key = changed(KEY, patient_id=[1, 2, 3, 4], quit_date=[2015, None, None, datetime(2019, 3, 1)])
    notes = changed(
        NOTES, patient_id=[1, 2, 3, 4], encounter_date=[date.fromisoformat(r[3]) for r in NOTES[1:]]
    )
    assert patients(as_xlsx(notes), as_xlsx(key, formats)) == patients()


def test_a_merged_cell_holds_for_each_of_its_rows(desk):
    key = as_xlsx(
        changed(KEY, site=["north", None, "south", None]), lambda book: book.active.merge_cells("E2:E3")
    )
    assert [patient.audit["site"] for patient in patients(key=key)] == ["north", "north", "south", ""]


def test_a_padded_date_is_cut_to_its_stated_precision(desk):
    key = changed(
        KEY,
        quit_date=["2015-01-01", None, None, "2019-03-01"],
        quit_date_precision=["year", None, None, "month"],
    )
    assert [patient.key["quit_date"] for patient in patients(key=key)] == ["2015", None, None, "2019-03"]


@pytest.mark.parametrize(
    ("dates", "option", "first"),
    [
        (["03/04/2020", "11/25/2020"], [], "2020-03-04"),
        (["03/04/2020", "25/11/2020"], [], "2020-04-03"),
        (["03/04/2020", "05/06/2020"], ["--date-order=mdy"], "2020-03-04"),
        (["03/04/2020", "05/06/2020"], ["--date-order=dmy"], "2020-04-03"),
    ],
)
def test_the_file_or_the_option_settles_the_order_of_day_and_month(desk, dates, option, first):
    scored = desk.score(*option, notes=changed(NOTES, encounter_date=dates * 2))
    assert scored.records[0]["inputs"]["encounter_date"] == first


def test_one_file_may_hold_notes_and_key(desk):
    both = changed(KEY, **{name: column for name, *column in zip(*NOTES, strict=True)})
    assert patients(both, both) == patients()


def test_a_folder_of_notes_takes_its_inputs_from_the_key(desk):
    for row, encoding in zip(NOTES[1:], ["cp1252", "utf-16", "utf-8-sig", "utf-8"], strict=True):
        save(f"study/notes/{row[0]}.TXT", (row[4] + "\n").replace("\n", "\r\n").encode(encoding))
    save("study/notes/._001.txt", b"\x00\x05\x16\x07")
    inputs = {name: column for name, *column in zip(*(row[:4] for row in NOTES), strict=True)}
    save("study/answers.csv", changed(KEY, **inputs))
    found = load_files(Path("study/notes"), Path("study/answers.csv"), READ).notes
    assert found == patients()
    assert desk.run("--dataset=study", f"--provider=file:{save('p', KEY)}").right() == 4
