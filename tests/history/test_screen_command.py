"""`smoking-eval screen`, from files to files."""

import csv
import json
import re
import shlex
import tempfile
from datetime import date
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from fhir.resources.R4B.observation import Observation
from support.projects import ROOT
from support.standin import faults

COLUMNS = (
    "patient_id age smoking_status pack_years pack_years_projected quit_date uspstf2021 acs2023 needs_review"
    " review_reasons source_notes last_documented"
)


def screen(project, *arguments, notes="notes.csv", out="list.csv"):
    return project.command("screen", str(notes), "--as-of=2026-12-01", f"--out={out}", "--force", *arguments)


def listed():
    with open("list.csv", encoding="utf-8-sig", newline="") as stream:
        return {row["patient_id"]: row for row in csv.DictReader(stream)}


def append(text):
    with open("notes.csv", "a", encoding="utf-8") as stream:
        stream.write(text)


def test_the_most_actionable_come_first_with_reasons_and_counts(project, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    done, rows = screen(project), listed()
    assert (done.status, list(rows)) == (0, ["MRN2", "MRN3", "MRN4", "MRN1"])
    assert list(rows["MRN2"])[:12] == COLUMNS.split()
    assert (
        ",".join(list(rows["MRN2"].values())[:12])
        == "MRN2,63,current,23,24.8,,eligible,eligible,false,,n2; n3,2025-02-01"
    )
    assert "23 pack-years (16 on 2018-02-01" in rows["MRN2"]["why"]
    assert "note n2 (2018-02-01): Current smoker, 1 ppd for 16 years." in rows["MRN2"]["quotes"]
    assert "USPSTF 2021: 1 eligible, 2 not eligible, 1 undecided" in done.text
    assert "4 patients as of 2026-12-01, 1 to review" in done.text
    assert "Ignored 1 note dated after" in done.text
    assert not list(scratch.iterdir())


def test_every_format_holds_the_same_rows_and_text_stays_text(project):
    append("n7,=1+1,61,2025-03-01,Current smoker \x07with 90 pack-years é.\n")
    for suffix in ("csv", "jsonl", "xlsx", "parquet"):
        assert screen(project, out=f"list.{suffix}").status == 0
    lines = [json.loads(line) for line in Path("list.jsonl").read_text("utf-8").splitlines()]
    table = pyarrow.parquet.read_table("list.parquet").to_pylist()
    assert lines == [{**row, "last_documented": str(row["last_documented"])} for row in table]
    sheet = openpyxl.load_workbook("list.xlsx").active
    assert [row[:4] for row in sheet.values][1:] == [tuple(row.values())[:4] for row in lines]
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["L2"].value.date()) == (
        "=1+1",
        "s",
        date(2025, 3, 1),
    )
    assert next(iter(listed())) == "'=1+1"
    assert Path("list.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_observations_are_valid_fhir(project):
    append('n7,MRN 5/x,61,2025-03-01,"Current smoker, more than 30 pack-years."\n')
    assert screen(project, out="list.ndjson").status == 0
    lines = Path("list.ndjson").read_text("utf-8").splitlines()
    found = {}
    for each in map(Observation.model_validate_json, lines):
        found[each.subject.reference or each.subject.identifier.value, each.code.coding[0].code] = each
        assert (each.status, each.category[0].coding[0].code) == ("final", "social-history")
        assert each.effectiveDateTime
    assert len({each.id for each in found.values()}) == len(lines) == 9
    statuses = [found[f"Patient/MRN{n}", "72166-2"].valueCodeableConcept.coding[0].code for n in (1, 2, 3)]
    assert statuses == ["266919005", "77176002", "8517006"]
    assert found["Patient/MRN3", "74010-0"].valueDateTime == "2001"
    bound = found["MRN 5/x", "401201003"].valueQuantity
    assert (bound.comparator, bound.value, bound.code) == (">=", 30, "{pack-years}")
    assert "Needs review" in found["Patient/MRN4", "72166-2"].note[0].text


def test_history_rows_count_as_notes_and_patients_give_deaths(project):
    header = "patient_id,date,smoking_status,packs_per_day,years_smoked\n"
    project.write("history.csv", f"{header}MRN4,2020-03-01,Every Day,1,25\nMRN9,2020-03-01,Former,1,30\n")
    project.write(
        "people.csv", "patient_id,birth_date,death_date\nMRN2,1962-05-06,2026-01-02\nMRN9,1960-01-01,\n"
    )
    done, rows = screen(project, "--history=history.csv", "--patients=people.csv"), listed()
    assert (rows["MRN4"]["pack_years"], rows["MRN4"]["uspstf2021"]) == ("30", "eligible")
    assert (rows["MRN9"]["age"], rows["MRN9"]["acs2023"]) == ("66", "eligible")
    assert (rows["MRN2"]["acs2023"], rows["MRN2"]["why"]) == ("not_eligible", "Died 2026-01-02")
    assert "no note has the id of 1 patient in --history" in done.text
    project.write("history.csv", f"{header}MRN4,2020-03-01,Every Day,20,25\n")
    done = screen(project, "--history=history.csv")
    assert (done.status, 'row 2: packs_per_day "20" is over 10' in done.text) == (4, True)


def test_private_writes_no_id_and_no_text(project):
    project.write(
        "history.csv", "patient_id,date,smoking_status\nMRN9,2020-03-01,Former\nMRN2,2010-01-01,Current\n"
    )
    done = screen(project, "--private", "--history=history.csv")
    assert not re.search(r"MRN|Zebulon|\bn\d\b", Path("list.csv").read_text("utf-8") + done.text)
    assert [row["pack_years"] for row in listed().values()] == ["23", "45", "", "", "0"]


def test_repeated_rows_change_nothing_and_notes_need_no_ids(project):
    screen(project)
    before, lines = listed(), Path("notes.csv").read_text("utf-8").splitlines(keepends=True)
    project.write("notes.csv", "".join([lines[0], *lines[:0:-1], *lines[1:]]))
    assert (screen(project).status, listed()) == (0, before)
    project.write("notes.csv", "".join(line.partition(",")[2] for line in lines))
    assert screen(project).status == 0
    assert [row["why"] for row in listed().values()] == [row["why"] for row in before.values()]


def test_a_row_that_cannot_be_read_flags_its_patient(project):
    append('n7,MRN1,61,2025-13-45,"Current smoker, 40 pack-years."\n')
    assert screen(project).status == 1
    assert "row 8" in listed()["MRN1"]["review_reasons"]


def test_a_model_is_not_sent_later_notes_and_its_refusal_is_flagged(project, server):
    server.fault = lambda request, _: faults.refusal() if "Zebulon" in json.dumps(request.body) else None
    assert screen(project, "--provider=openai").status == 1
    assert len(server.requests) == 5
    assert "no usable answer for note n3" in listed()["MRN2"]["review_reasons"]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--as-of=12/1/2026", "YYYY-MM-DD"),
        ("--out=notes.csv", "overwrite the notes"),
        ("--out=a.pdf", ".xlsx"),
    ],
)
def test_bad_options_are_refused(project, argument, cause):
    done = screen(project, argument)
    assert (done.status, cause in done.text, Path("list.csv").exists()) == (4, True, False)


def test_the_guide_runs_as_written(project):
    commands = re.findall(r"^smoking-eval (.*)$", (ROOT / "docs/screening.md").read_text("utf-8"), re.M)
    assert [project.command(*shlex.split(each)).status for each in commands] == [0, 0, 0]
    assert openpyxl.load_workbook("worklist.xlsx").active.max_row == 51


def test_outside_exports(project, reference_data):
    screen(project, notes=reference_data / "faults/longitudinal.csv")
    rows = listed()
    decided = {
        name: tuple(rows[name][each] == "eligible" for each in ("uspstf2021", "acs2023")) for name in rows
    }
    assert [name for name in "ABCDEFG" if decided[name][0]] == list("ACE")
    assert [name for name in "ABCDEFG" if decided[name][1]] == list("ABCEFG")
    assert (rows["A"]["quit_date"], rows["A"]["needs_review"], rows["E"]["pack_years"]) == (
        "2018",
        "true",
        "22",
    )
    assert screen(project, notes=reference_data / "fhir").status == 0
    rows = list(listed().values())
    assert sorted(row["smoking_status"] for row in rows) == ["former"] * 4 + ["never"] * 9
    assert sum(row["why"].startswith("Died") for row in rows) == 3


def test_an_age_in_the_text_counts_from_the_date_of_its_note(project):
    append('n7,MRN5,,2020-03-01,"58-year-old man, current smoker with 30 pack-years."\n')
    screen(project)
    assert (listed()["MRN5"]["age"], listed()["MRN5"]["uspstf2021"]) == ("64", "eligible")


def test_an_export_gives_the_death_of_a_patient_who_has_only_history_rows(project):
    Path("export").mkdir()
    project.write("export/note.csv", "note_id,person_id,note_date,note_text\n1,11,2020-01-02,Never smoked.\n")
    project.write("export/person.csv", "person_id,year_of_birth\n11,1960\n12,1960\n")
    project.write("export/death.csv", "person_id,death_date\n12,2024-05-06\n")
    project.write("history.csv", "patient_id,date,smoking_status,pack_years\n12,2020-03-01,Current,40\n")
    assert screen(project, "--history=history.csv", notes="export").status == 0
    assert (listed()["12"]["acs2023"], listed()["12"]["why"]) == ("not_eligible", "Died 2024-05-06")


def test_history_joins_the_notes_after_a_spreadsheet_dropped_zeros_and_added_a_total(project):
    append("n7,0041,60,2025-03-01,Current smoker.\nn8,0042,60,2025-03-01,Current smoker.\n")
    rows = "41,2025-04-01,30\n42,2025-04-01,35\n0042,2025-04-01,5\nTotal,,7000\n"
    project.write("history.csv", f"mrn,date,pack_years\n{rows}")
    done, rows = screen(project, "--history=history.csv"), listed()
    totals = {name: row["pack_years"] for name, row in rows.items() if not name.startswith("MRN")}
    # A file that has both 42 and 0042 has kept its zeros, so they are two patients.
    assert totals == {"0041": "30", "0042": "5", "42": "35"}
    assert "history.csv, row 5: rows of totals are no patients" in done.text


@pytest.mark.parametrize(
    "header",
    [
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,dob,death_date,note_date,note_text",
        "Record ID,Repeat Instrument,Repeat Instance,Date of Birth,Date of Death,Note Date,Note Text",
    ],
    ids=["raw", "labels"],
)
def test_a_redcap_record_has_the_birth_and_death_of_its_other_rows(project, header):
    project.write(
        "notes.csv",
        f"{header}\n"
        '1,,,1960-05-05,,,\n1,visit,1,,,2025-03-01,"Current smoker, 40 pack-years."\n'
        '2,visit,1,,,2025-03-01,"Current smoker, 40 pack-years."\n2,,,1961-05-05,2026-01-01,,\n',
    )
    screen(project)
    found = {name: (row["age"], row["uspstf2021"]) for name, row in listed().items()}
    assert found == {"1": ("66", "eligible"), "2": ("65", "not_eligible")}


@pytest.mark.parametrize(("header", "warned"), [("serial", True), ("note_id", False)])
def test_labelling_notes_with_no_ids_is_warned_of(project, header, warned):
    project.write("notes.csv", f"{header},note_text\n1,Never smoked.\n2,Current smoker.\n")
    done = project.command("label", "notes.csv", "--labeller=a", "--out=page.html")
    assert (done.status, "no id column" in done.text) == (0, warned)


def test_column_names_the_columns_that_only_the_history_has(project):
    project.write("history.csv", "who,recorded,daily,lasted\nMRN4,2025-04-01,1.5,20\n")
    names = ("patient_id=who", "encounter_date=recorded", "packs_per_day=daily", "years_smoked=lasted")
    done = screen(project, "--history=history.csv", *(f"--column={name}" for name in names))
    assert done.status == 0, done.text
    assert (listed()["MRN4"]["pack_years"], listed()["MRN4"]["uspstf2021"]) == ("30", "eligible")


def test_a_column_of_deaths_that_is_not_read_is_named(project):
    project.write("patients.csv", "mrn,sex,Date Deceased\nMRN2,F,2025-06-01\n")
    assert '"Date Deceased" is not read' in screen(project, "--patients=patients.csv").text
    done = screen(project, "--patients=patients.csv", "--column=death_date=Date Deceased")
    assert ("is not read" in done.text, listed()["MRN2"]["uspstf2021"]) == (False, "not_eligible")
