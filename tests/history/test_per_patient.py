"""`--per-patient`, and the timelines that `generate` writes for it."""

import csv
import io
from pathlib import Path

import pytest
from support import projects

from smoking_eval.tasks.smoking.cohort.timelines import timeline_files

PER_PATIENT = ("--notes=notes.csv", "--gold=answers.csv", "--per-patient", "--as-of=2026-12-01")
ANSWERS = (
    "patient_id,smoking_status,pack_years,quit_date,uspstf2021\nMRN1,never,0,,not_eligible\nMRN2,current,23,,eligible\n"
    "MRN3,former,99,2001,not_eligible\nMRN4,current,,,insufficient\n"
)


@pytest.fixture(autouse=True)
def _answers(project):
    project.write("answers.csv", ANSWERS)


def test_each_patient_and_field_is_a_pytest_case(project, tmp_path):
    done = projects.Project(tmp_path).pytest(*PER_PATIENT)
    assert "1 failed, 15 passed" in done.last_line
    assert "test_field[rules-MRN3-pack_years]" in done.stdout


def test_gates_reports_and_comparisons_apply(project):
    done = project.run(
        *PER_PATIENT,
        "--provider=rules",
        "--fail-under=complete=0.8",
        "--fail-under=uspstf2021_sensitivity=1",
        "--out=a",
    )
    assert (done.status, "4 patients" in done.text, "GATE FAILED" in done.text) == (1, True, True)
    assert [gate["passed"] for gate in project.summary()["gates"]] == [False, True]
    assert project.scores("rules")["screening"]["uspstf2021"]["eligible"] == 1
    assert project.run(*PER_PATIENT, "--provider=latest-note", "--out=b").status == 0
    assert project.scores("latest-note")["screening"]["uspstf2021"]["missed_ids"] == ["MRN2"]
    assert "0 patients fixed and 1 broke" in project.command("compare", "a", "b").text
    project.write("fixed.csv", ANSWERS.replace("99", "45"))
    assert project.command("report", "--out=a", "--no-plots").status == 0
    assert project.command("report", "--out=a", "--no-plots", "--gold=fixed.csv", "--to=c").status == 0
    project.out = Path("c")
    assert project.scores("rules")["metrics"]["complete"]["correct"] == 4
    assert project.run(*PER_PATIENT, "--as-of=2026-01-01", "--provider=rules", "--out=d").status == 0
    assert (
        "patients as of 2026-12-01 and patients as of 2026-01-01" in project.command("compare", "a", "d").text
    )


def test_notes_are_bought_once_and_a_patient_costs_their_sum(project, server):
    assert project.run(*PER_PATIENT, "--private").status == 0
    costs = sorted(record["usd"] for record in project.records())
    assert sum(costs) == pytest.approx(project.spending()["spent_usd"])
    assert costs[-1] > 1.5 * costs[0] > 0
    assert "MRN" not in project.written()
    assert (
        project.command("screen", "notes.csv", "--as-of=2026-12-01", "--provider=openai", "-o=a.csv").status
        == 0
    )
    assert project.command("cassettes", "--prune", *PER_PATIENT, "--provider=openai").status == 0
    assert len(server.requests) == len(project.cassettes()) == 5


def test_a_missing_note_leaves_its_patient_missing(project):
    project.write("saved.csv", "note_id,smoking_status\nn1,never\nn2,current\nn5,former\nn6,current\n")
    assert project.run(*PER_PATIENT, "--provider=file:saved.csv").status == 1
    assert [each["patient_id"] for each in project.records() if each["outcome"] == "missing"] == ["MRN2"]


@pytest.mark.parametrize(
    ("answers", "arguments", "cause"),
    [
        (ANSWERS, PER_PATIENT[:-1], "go together"),
        (ANSWERS, PER_PATIENT[2:], "needs notes and an answer key"),
        (ANSWERS + "MRN7,never,0,,not_eligible\n", PER_PATIENT, "has no note in"),
        (ANSWERS.rpartition("MRN4")[0], PER_PATIENT, "no row for 1 patient"),
        (
            "note_id,patient_id,smoking_status\nn2,MRN2,current\nn3,MRN2,current\n",
            PER_PATIENT,
            "not a row a note",
        ),
        (
            "patient_id,smoking_status,as_of\nMRN1,never,2020-01-01\n",
            PER_PATIENT,
            "another date than --as-of",
        ),
    ],
)
def test_an_answer_key_that_does_not_fit_is_refused(project, answers, arguments, cause):
    project.write("answers.csv", answers)
    done = project.run(*arguments, "--provider=rules")
    assert (done.status, cause in done.text) == (4, True)


def test_timelines_are_seeded_and_hold_every_kind_of_event():
    files = timeline_files(3, 200)
    assert files == timeline_files(3, 200) != timeline_files(4, 200)
    rows = list(csv.DictReader(io.StringIO(files["patient_profiles.csv"])))
    tags = {tag for row in rows for tag in row["timeline_tags"].split(";")}
    assert tags >= {
        "relapse",
        "quit_while_charted",
        "copied_text",
        "silent_visit",
        "wrong_never",
        "wrong_total",
        "died",
    }
    assert {row["uspstf2021"] for row in rows} == {"eligible", "not_eligible", "insufficient"}


def test_the_rules_recover_lives_that_the_latest_note_does_not(project):
    project.command("generate", "--timelines", "--patients=80", "--seed=7")
    done = project.run(
        "--dataset=timelines",
        "--per-patient",
        "--as-of=2026-01-01",
        "--provider=rules",
        "--provider=latest-note",
    )
    right = [project.scores(spec)["metrics"]["complete"]["correct"] for spec in ("rules", "latest-note")]
    assert (right[0], right[1] < 60, "score of rules is circular" in done.text) == (80, True, True)
