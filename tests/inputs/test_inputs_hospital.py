"""Exports as Clarity, OMOP, MIMIC, FHIR servers and REDCap write them."""

import base64
import csv
import gzip
import io
import json
import sys
from datetime import date, datetime
from pathlib import Path

import pytest
from support.smoking import READ
from support.their_files import KEY, NOTES, as_objects, changed, save

from smoking_eval.cli import main
from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import load_abstractor_keys, load_notes
from smoking_eval.extraction.dataset.exports import patient_files
from smoking_eval.extraction.dataset.patients import open_register
from smoking_eval.extraction.notes import Patient

CLARITY = """NOTE_ID,NOTE_CSN_ID,PAT_ID,BIRTH_DATE,CONTACT_DATE_REAL,CONTACT_DATE,LINE,NOTE_TEXT
7,71,Z7,1958-06-02,67000.02,2024-06-01,3, pack-years.
8,80,Z8,1958-06-01,67000,2024-06-01,1,Never smoker.
7,72,Z7,1958-06-02,67000.01,2024-06-01,1,Never smoker.
7,71,Z7,1958-06-02,67000.02,2024-06-01,1,"Smokes daily, 4"
7,71,Z7,1958-06-02,67000.02,2024-06-01,2,5
"""
CODES = "--codes=smoking_status=1:current,2:former,3:never"
CODED = changed(KEY, smoking_status=[2, 1, "3.0", 2])


def find_patient(path, name):
    with open_register(READ) as register:
        register.add_patients(patient_files(Path(path)), named=True)
        return register.find(name)


@pytest.fixture
def extract(desk, capsys):
    def run(*arguments, status=0):
        assert main(["extract", *arguments]) == status, capsys.readouterr().err
        out, said = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), said

    return run


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def attachment(text, kind="text/plain", encoding="utf-8"):
    return {"attachment": {"contentType": kind, "data": base64.b64encode(text.encode(encoding)).decode()}}


def document(name, *content, **more):
    subject = {"reference": "https://ehr.example/fhir/Patient/a/_history/2"}
    return {"resourceType": "DocumentReference", "id": name, "subject": subject, "content": content, **more}


def ndjson(*resources):
    return "".join(json.dumps(each) + "\n" for each in resources)


def test_a_clarity_note_is_its_latest_version_joined_by_line(desk):
    notes = load_notes(Path(save("export.csv", CLARITY)), READ)
    assert [(note.id, note.text, note.age) for note in notes] == [
        ("7", "Smokes daily, 45 pack-years.", 65),
        ("8", "Never smoker.", 66),
    ]
    key = "note_id,smoking_status,pack_years\n7,current,45\n8,never,0"
    scored = desk.score(notes=CLARITY, key=key, predictions=key)
    assert scored.right() == 2
    assert (
        "read PAT_ID as patient_id, CONTACT_DATE as encounter_date, NOTE_TEXT as progress_note" in scored.said
    )


def test_a_note_that_lacks_a_line_is_not_read_in_part(extract):
    rows, said = extract(save("export.csv", CLARITY.replace(",2,5", ",4,5")), status=1)
    assert columns(rows, "note_id") == [("8",)]
    assert "row 2: the rows of this note cannot be joined: a LINE is missing" in said


def test_an_omop_folder_lends_births_sex_and_deaths(desk):
    save(
        "cdm/NOTE.csv",
        "note_id,person_id,note_date,note_datetime,note_text\n1,5,2020-03-01,2020-03-01 09:00,Well",
    )
    person = "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth,birth_datetime\n"
    save("cdm/PERSON.csv", person + "5,8532,1960,4,,1960-04-01 00:00:00\n6,0,1950,,,")
    save("cdm/DEATH.csv", "person_id,death_date\n5,2021-01-02\n6,")
    (note,) = load_notes(Path("cdm"), READ)
    assert (note.age, note.sex, note.birth_date, note.died) == (59, "female", "1960-04", "2021-01-02")
    assert load_notes(Path("cdm/NOTE.csv"), READ) == [note]
    assert find_patient("cdm", "6") == Patient("1950", None, "unknown")


def test_mimic_has_shifted_years_in_notes_keys_and_predictions(desk):
    notes = "note_id,subject_id,charttime,storetime,text\n9-DS-1,9,2181-05-06 00:00:00,2181-05-09 01:00:00,"
    notes += '"Quit smoking in March 2174."'
    key = "note_id,smoking_status,quit_date\n9-DS-1,former,Mar-74"
    patients = save("p.csv", "subject_id,gender,anchor_age,anchor_year,dod\n9,M,60,2178,")
    scored = desk.score(f"--patients={patients}", notes=notes, key=key, predictions=key)
    assert scored.column("inputs") == [{"age": 63, "sex": "male", "encounter_date": "2181-05-06"}]
    assert scored.column("key")[0]["quit_date"] == "2174-03"
    assert scored.right() == desk.run("--notes=notes", "--gold=key").right() == 1


def test_a_fhir_folder_with_numbered_and_gzipped_files(desk):
    visit = {"period": {"start": "2020-01-31T23:30:00-08:00"}}
    formats = (
        attachment("<p>Other</p>", "text/html"),
        attachment("Café", "text/plain; charset=latin-1", "latin-1"),
    )
    first = ndjson(
        document("d1", *formats, context=visit, status="superseded", date="2024-01-01"),
        document("d2", attachment("Wrong chart"), status="entered-in-error"),
    )
    by_encounter = {"encounter": [{"reference": "Encounter/e"}]}
    second = ndjson(document("d3", attachment("Well"), context=by_encounter, date="2024-01-01"))
    save("bulk/DocumentReference.002.ndjson", "")
    save("bulk/DocumentReference.000.ndjson", first)
    save("bulk/DocumentReference.001.ndjson.gz", gzip.compress(second.encode()))
    save(
        "bulk/Encounter.000.ndjson",
        ndjson({"resourceType": "Encounter", "id": "e", "period": {"start": "2021-02-01"}}),
    )
    patient = {"resourceType": "Patient", "id": "a", "birthDate": "1960-02-01", "deceasedBoolean": True}
    save("bulk/Patient.000.ndjson", ndjson(patient))
    notes = load_notes(Path("bulk"), READ)
    assert [(note.id, note.text, note.age, note.died) for note in notes] == [
        ("d1", "Café", 59, "unknown"),
        ("d3", "Well", 61, "unknown"),
    ]
    assert load_notes(Path(save("all.ndjson", first + ndjson(patient))), READ) == notes[:1]
    scored = desk.run(
        "--notes=bulk", "--gold=" + save("key", "note_id,smoking_status\nd1,unknown\nd3,unknown")
    )
    assert [each["age"] for each in scored.column("inputs")] == [59, 61]
    assert "entered in error, which are left out: 1" in scored.said


def test_no_message_prints_an_encoded_note(extract):
    pdf, broken = attachment("%PDF " * 30, "application/pdf"), attachment("Smokes daily. " * 9)
    broken["attachment"]["data"] += "!"
    good = document("d", attachment("Well"))
    rows, said = extract(save("n.ndjson", ndjson(document("p", pdf), document("b", broken), good)), status=1)
    assert len(rows) == 1
    assert "line 1: the note's attachment is not text" in said
    assert "line 2: the note's attachment is not valid base64" in said
    said += extract(save("other.jsonl", ndjson({"id": 1, "content": [broken]})), status=4)[1]
    said += extract(save("bare.csv", f"1,{broken['attachment']['data']}\n2,x"), status=4)[1]
    assert broken["attachment"]["data"][:12] not in said


def test_parquet_reads_as_csv_does(desk, monkeypatch):
    import pyarrow.parquet

    def parquet(rows):
        data = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(as_objects(rows)), data)
        return data.getvalue()

    notes = parquet(changed(NOTES, encounter_date=[datetime.fromisoformat(row[3]) for row in NOTES[1:]]))
    assert load_notes(Path(save("n.parquet", notes)), READ) == load_notes(Path(save("n.csv", NOTES)), READ)
    assert desk.score(notes=notes, key=parquet(KEY), predictions=parquet(KEY)).right() == 4
    assert "damaged or cut short" in desk.refusal(notes=notes[:-20])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in desk.refusal(notes=notes)


def test_codes_are_read_by_their_meanings_which_the_run_keeps(desk):
    assert "--codes=smoking_status=" in desk.refusal(key=CODED)
    assert '"smoking" is not current' in desk.refusal("--codes=smoking_status=1:smoking", key=CODED)
    assert desk.score(CODES, key=CODED).right() == 4
    assert main(["report", "--out=out", "--no-plots"]) == 0


def test_a_double_entry_export_is_a_key_for_each_abstractor(desk):
    both = "record_id,smoking_status\n1--1,current\n1--2,former\n2--1,never\n2--2,never"
    keys = load_abstractor_keys(Path(save("both.csv", both)), READ)
    assert {name: key.rows["1"].key["smoking_status"] for name, key in keys.items()} == {
        "1": "current",
        "2": "former",
    }
    assert "smoking-eval agree key" in desk.refusal(key=both)


def test_rows_of_other_redcap_forms_are_not_answers(desk):
    key = "record_id,redcap_repeat_instrument,mrn,smoking_status,review_complete\n"
    key += "".join(f"{at},,{row[0]},,\n{at},review,,{row[1]},{at % 3}\n" for at, row in enumerate(KEY[1:]))
    scored = desk.score(key=key)
    assert scored.right() == 4
    assert "does not mark the form complete in 3 of 4 rows" in scored.said


def test_snomed_labels_and_codes(desk):
    labels = ["Ex-smoker (finding)", "449868002", "266919005 |Never smoked tobacco (finding)|", "8517006.0"]
    assert desk.score(key=changed(KEY, smoking_status=labels)).right() == 4


def test_a_birth_year_of_two_digits_is_read_against_the_visit(desk):
    notes = "id,dob,visit_date,text\n1,3/14/30,1995-06-01,Well\n2,3/14/30,2140-06-01,Well"
    assert [note.birth_date for note in load_notes(Path(save("n.csv", notes)), READ)] == [
        "1930-03-14",
        "2130-03-14",
    ]
    with pytest.raises(InputError, match="either century"):
        find_patient(save("p.csv", "id,dob\n1,3/14/30"), "1")


def test_a_bad_birth_date_costs_the_age_and_not_the_note(extract):
    notes = "id,dob,visit_date,text\n1,soon,2020-06-01,Smokes.\n2,2021-01-01,2020-06-01,Smokes."
    rows, said = extract(save("n.csv", notes))
    assert columns(rows, "age") == [("",), ("",)]
    assert 'row 2: dob "soon" is not a date' in said
    assert "row 3: the patient has a birth date after the visit" in said
    assert "decisions are left undecided in 2 notes with no age" in said


def test_patients_who_match_no_note_are_refused(extract):
    said = extract(save("n.csv", NOTES), "--patients", save("p.csv", "id,dob\n9,1960-01-01"), status=4)[1]
    assert "none of its patients has a note" in said


def test_a_typed_visit_date_gives_an_age(extract):
    rows, _ = extract(
        save("n.csv", "id,dob,text\n1,1960-07-01,Smokes."), f"--encounter-date={date(2020, 6, 30)}"
    )
    assert columns(rows, "age") == [("59",)]


def test_empty_notes_are_one_line_and_the_rest_are_answered(extract):
    notes = "note_id,text\n0,Never smoker.\n" + "".join(f"{number},\n" for number in range(1, 41))
    rows, said = extract(save("n.csv", notes))
    assert columns(rows, "smoking_status") == [("never",)]
    assert said.count("is empty") == 1
    assert "row 3: text is empty (and 39 more like it" in said


def test_a_birth_in_1905_is_not_a_year_that_excel_took_for_a_date(desk):
    assert find_patient(save("p.csv", "id,dob\n1,1905-06-01"), "1").birth_date == "1905-06-01"


def test_a_file_that_only_has_the_name_of_a_patients_table_is_passed_over(extract):
    save("notes/1.txt", "Never smoker.")
    save("notes/patients.csv", "mrn,ward\n1,B")
    rows, said = extract("notes")
    assert len(rows) == 1
    assert "patients.csv: not read" in said


def test_redcap_checkboxes_are_a_list_and_an_asked_birth_date_is_not_told(desk):
    fields = '[fields.drugs]\ntype = "list"\nvalues = ["aspirin", "statin"]'
    fields += '\n[fields.birth_date]\ntype = "date"'
    task = save("task.toml", f'format = 1\nname = "drugs"\n{fields}')
    both = "id,visit_date,text,birth_date,drugs___1,drugs___2\n1,2020-01-01,Well,1960-01-01,0,1"
    predictions = "id,drugs,birth_date\n1,statin,1960-01-01"
    options = (f"--task={task}", "--codes=drugs=1:aspirin,2:statin")
    scored = desk.score(*options, notes=both, key=both, predictions=predictions)
    assert scored.column("key") == [{"drugs": ["statin"], "birth_date": "1960-01-01"}]
    assert scored.column("inputs")[0]["age"] is None
