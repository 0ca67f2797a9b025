import csv
import io
import json
from datetime import date, datetime

import pytest
from support.projects import Project
from support.standin import StandIn, faults

import smoking_eval

NOTE = "Former smoker, 1 pack a day for 30 years. Quit 5 years ago."


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, patients=4)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_table_gives_fields_decisions_and_evidence(project):
    done = project.command("extract", "data/model_inputs.csv")
    first = rows(done.stdout)[0]
    assert (done.returncode, done.stderr) == (0, "")
    assert (first["patient_id"], first["smoking_status"], first["pack_years"]) == ("P1", "current", "21")
    assert (first["uspstf2021"], first["acs2023"], first["quit_date"]) == ("eligible", "eligible", "")
    assert "21 pack-year" in first["evidence"]


@pytest.mark.parametrize("name", ["key.csv", "key.jsonl"])
def test_the_output_can_be_corrected_and_used_as_a_key(project, name):
    assert project.command("extract", "data/model_inputs.csv", "--out", name).returncode == 0
    key = project.folder / name
    key.write_text(key.read_text("utf-8").replace("22", "40"), "utf-8")
    project.command("run", "--notes=data/model_inputs.csv", f"--gold={name}", "--out=out")
    metrics = project.summary()["providers"]["rules"]["metrics"]
    assert (metrics["complete"]["correct"], metrics["quit_date_basis"]["correct"]) == (3, 4)


def test_corrections_are_not_overwritten(project):
    project.write("key.csv", "corrected")
    assert project.command("extract", "data", "--out=key.csv").returncode == 4
    assert (project.folder / "key.csv").read_text("utf-8") == "corrected"
    assert project.command("extract", "data", "--out=key.csv", "--force").returncode == 0
    notes = "data/model_inputs.csv"
    assert "would overwrite the notes" in project.command("extract", notes, "-o", notes, "--force").stderr


def test_standard_input_takes_one_note_with_its_age_and_date(project):
    done = project.command(
        "extract", "-", "--format=jsonl", "--age=60", "--encounter-date=2020-06-15", stdin=NOTE
    )
    row = json.loads(done.stdout)
    assert (row["pack_years"], row["quit_date"], row["uspstf2021"]) == (30, "2015", "eligible")


def test_a_folder_of_notes_keeps_its_text_as_text(project):
    project.write("notes/007.txt", "=cmd|calc never smoked \x1b[2J – ever")
    assert project.command("extract", "notes", "--out=found.csv").returncode == 0
    (row,) = rows((project.folder / "found.csv").read_text("utf-8-sig"))
    assert (row["patient_id"], row["smoking_status"]) == ("007", "never")
    assert row["evidence"].startswith("'=")
    assert "\x1b" not in row["evidence"]


def test_private_leaves_out_ids_and_evidence(project):
    done = project.command("extract", "data", "--private")
    assert len(rows(done.stdout)) == 4
    assert "Zebulon" not in done.output
    assert "P1," not in done.output


def test_notes_go_only_to_a_provider_named_on_the_command_line(project):
    project.write(
        "pytest.ini",
        "[pytest]\naddopts = --provider=typesafe\n[smoking-eval]\nprovider = openai\nlimit = 1\n",
    )
    with StandIn() as server:
        project.env |= server.env()
        assert len(rows(project.command("extract", "data").stdout)) == 4
    assert not server.requests


def test_a_model_is_paid_once_for_extract_and_run(project):
    with StandIn() as server:
        project.env |= server.env()
        assert "4 needed" in project.command("extract", "data", "--provider=openai", "--dry-run").stdout
        assert project.command("extract", "data", "--provider=openai").returncode == 0
        assert project.command("run", "--provider=openai").returncode == 0
    assert len(server.requests) == 4


def test_a_note_with_no_answer_has_an_error_and_no_values(project):
    with StandIn() as server:
        project.env |= server.env()
        server.fault = lambda request, number: faults.too_long() if "22 pack" in request.text else None
        done = project.command("extract", "data", "--provider=openai")
    assert done.returncode == 1
    assert [(bool(row["error"]), bool(row["acs2023"])) for row in rows(done.stdout)][:2] == [
        (False, True),
        (True, False),
    ]


@pytest.mark.parametrize("visit", ["2020-06-15", date(2020, 6, 15), datetime(2020, 6, 15, 9, 30)])
def test_one_note_from_python(visit):
    found = smoking_eval.extract(NOTE, age=60, encounter_date=visit)
    assert (found["smoking_status"], found["pack_years"], found["quit_date"]) == ("former", 30, "2015")
    assert (found["uspstf2021"], "Quit 5 years ago" in found["evidence"]) == ("eligible", True)
    assert smoking_eval.extract(NOTE)["acs2023"] == "insufficient"


@pytest.mark.parametrize(
    ("note", "inputs"),
    [
        ("", {}),
        (None, {}),
        (NOTE, {"age": 300}),
        (NOTE, {"encounter_date": "03/04/2020"}),
        (NOTE, {"provider": "x"}),
    ],
)
def test_bad_input_from_python(note, inputs):
    with pytest.raises(smoking_eval.InputError):
        smoking_eval.extract(note, **inputs)


def test_a_model_from_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with StandIn() as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        found = smoking_eval.extract(NOTE, provider="openai")
        assert found == smoking_eval.extract(NOTE, provider="openai")
        assert found.keys() == smoking_eval.extract(NOTE).keys()
        assert len(server.requests) == 1
        server.fault = lambda request, number: faults.refusal()
        with pytest.raises(smoking_eval.NoAnswerError, match="refused"):
            smoking_eval.extract("Never smoked.", provider="openai")


def test_private_masks_free_text_in_the_sex_column(project):
    project.table("notes.csv", ["patient_id", "sex", "text"], [["P1", "see Zebulon", NOTE]])
    assert "zebulon" not in project.command("extract", "notes.csv", "--private").output.lower()


def test_the_configured_notes_are_read_with_their_configured_columns(project):
    project.table("n.csv", ["patient_id", "text", "deid"], [["P1", "Zebulon smokes.", "Never smoked."]])
    project.write("pytest.ini", "[smoking-eval]\nnotes = n.csv\ngold = k.csv\ncolumn = progress_note=deid\n")
    assert rows(project.command("extract", "n.csv").stdout)[0]["smoking_status"] == "never"


def test_an_out_that_cannot_be_written_is_refused_at_once(project):
    done = project.command("extract", "data", "--out=pytest.ini/found.csv")
    assert (done.returncode, "cannot write in" in done.stderr) == (4, True)
