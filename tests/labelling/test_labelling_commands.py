"""`label`, `agree`, and answer keys that say how they were made or cover only some notes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.labelling import data_of
from support.task_project import KEY
from support.their_files import save

HEADER = ["patient_id", "smoking_status", "pack_years"]


def drawn(project, *options):
    done = project.command("label", "notes.csv", "--labeller=a", "--out=a.html", "--force", *options)
    return [note["id"] for note in data_of("a.html")["notes"]], done


def agreement(project, *files):
    done = project.command("agree", *files, "--out=agreed")
    assert done.status == 0, done.text
    return json.loads(Path("agreed/agreement.json").read_text("utf-8")), done


def test_a_sample_has_the_patients_that_run_picks_and_holds_a_smaller_one(smoking):
    smoking.notes(30)
    five, _ = drawn(smoking, "--sample=5", "--seed=7")
    smoking.run("--provider=rules", "--sample=5", "--seed=7")
    assert sorted(five) == [record["patient_id"] for record in smoking.records()]
    assert drawn(smoking, "--sample=9", "--seed=7")[0][:5] == five != drawn(smoking, "--sample=5")[0]


@pytest.mark.parametrize("margin", ["0.1", "10%", "10"])
def test_a_margin_picks_the_smallest_sample_that_gives_it(smoking, margin):
    from statsmodels.stats.proportion import proportion_confint

    smoking.notes(120)
    ids, done = drawn(smoking, f"--margin={margin}")
    reach = [proportion_confint(n / 2, n, method="beta")[1] - 0.5 for n in (len(ids), len(ids) - 1)]
    assert reach[0] <= 0.1 < reach[1]
    assert "+/-10.0 points" in done.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--margin=5%", "--sample=2"], "not both"),
        (["--margin=wide"], "--margin must be"),
        (["--labeller= "], "--labeller must be"),
        (["--out=notes.csv"], "name a .html file"),
        (["--out=old.html"], "add --force"),
    ],
)
def test_label_refuses(smoking, options, cause):
    smoking.write("old.html", "")
    done = smoking.command("label", "notes.csv", "--labeller=a", "--out=a.html", *options)
    assert (done.status, cause in done.err) == (4, True)


def test_rtf_and_html_are_shown_as_a_person_reads_them_but_a_stray_tag_hides_nothing(smoking):
    texts = [r"{\rtf1 Quit \b 2010\b0.}", "<html><p>Quit <b>2010</b>.</p></html>", "<b>Seen <!-- Quit 2010."]
    save("notes.csv", [["patient_id", "progress_note"], *enumerate(texts)])
    drawn(smoking)
    shown = {note["id"]: note["text"] for note in data_of("a.html")["notes"]}
    assert shown == {"0": "Quit 2010.", "1": "Quit 2010.", "2": texts[2]}


def test_a_sample_larger_than_the_notes_is_said(smoking):
    assert "has only 4" in drawn(smoking, "--sample=9")[1].err


def test_agree_pairs_notes_by_id_and_says_what_it_did_not_compare(smoking):
    save(
        "a.csv", [HEADER, ["01", "never", 0], ["02", "former", 20], ["03", "former", 10], ["04", "never", 0]]
    )
    save(
        "b.csv",
        [[*HEADER, "quit_date"], [3, "current", 14, None], [2, "former", 20.05, 2001], [1, "never", 0, None]],
    )
    found, done = agreement(smoking, "a.csv", "b.csv")
    assert [found[name] for name in ("format", "notes", "labelled_once", "to_adjudicate")] == [1, 3, 1, 2]
    assert found["fields"]["smoking_status"]["kappa"] == pytest.approx(0.5)
    assert found["fields"]["pack_years"]["agreement"]["correct"] == 2
    assert found["fields"]["pack_years"]["difference"]["mean"] == pytest.approx(1.35)
    for said in ("only one answer key has quit_date", "1 note labelled by only one", "cannot show"):
        assert said in done.err


def test_dates_are_compared_at_the_coarser_precision(heart):
    save("a.csv", [["patient_id", "studied"], ["MRN1", "2020-03-01"], ["MRN2", "2019"]])
    save("b.csv", [["patient_id", "studied"], ["MRN1", "2020-03-11"], ["MRN2", "2019-07-04"]])
    studied = agreement(heart, "a.csv", "b.csv")[0]["fields"]["studied"]
    assert (studied["agreement"]["correct"], studied["difference"]["mean"]) == (0, 5)


def test_one_export_with_two_abstractors(smoking):
    rows = [["1--1", "MRN0001", 1], ["1--2", "MRN0001", 2], ["2--1", "MRN0002", 2], ["2--2", "MRN0002", 2]]
    save("export.csv", [["record_id", "mrn", "smoking_status"], *rows])
    found, _ = agreement(smoking, "export.csv", "--codes=smoking_status=1:current,2:former")
    assert (found["abstractors"], found["to_adjudicate"]) == (["abstractor 1", "abstractor 2"], 1)
    assert data_of("agreed/adjudicate.html")["notes"][0]["text"].startswith("Room 1.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gold.csv"], "no note in it was answered by two"),
        (["gold.csv", "gold.csv"], "given twice"),
        (["gold.csv", "other.csv"], "no note is in both"),
        (["other.csv", "same.csv", "--notes=notes.csv"], "no note for X"),
    ],
)
def test_agree_refuses(smoking, arguments, cause):
    for name in ("other.csv", "same.csv"):
        save(name, [HEADER, ["X", "never", 0]])
    done = smoking.command("agree", *arguments, "--out=agreed")
    assert (done.status, cause in done.err) == (4, True)


def test_an_answer_key_for_some_notes_scores_those_once_asked(heart):
    save("gold.csv", KEY[:3])
    assert "covers 2 of the 3 notes; to score only those, pass --labelled-only" in heart.saved(KEY).err
    assert "only those are scored" in heart.saved(KEY, "--labelled-only").err
    assert heart.right()["complete"] == 2
    assert heart.command("report", f"--out={heart.out}", "--no-plots").status == 0
    assert "leaving out 1 that" in (heart.out / "report.md").read_text("utf-8")


def test_a_finished_run_is_scored_again_on_the_notes_that_a_new_answer_key_covers(heart):
    heart.saved(KEY)
    again = [
        "report",
        f"--out={heart.out}",
        f"--gold={save('some.csv', KEY[:3])}",
        "--to=again",
        "--no-plots",
    ]
    assert "pass --labelled-only" in heart.command(*again).err
    assert heart.command(*again, "--labelled-only").status == 0
    heart.out = Path("again")
    assert heart.right()["complete"] == heart.summary()["dataset"]["notes"] == 2
    assert heart.command("report", "--out=again", "--no-plots").status == 0


def test_a_work_list_is_scored_on_the_patients_that_its_answer_key_covers(smoking):
    save("gold.csv", [HEADER, ["MRN0002", "former", 20]])
    options = ["--provider=rules", "--per-patient", "--as-of=2021-01-01"]
    assert "pass --labelled-only" in smoking.run(*options).err
    assert smoking.run(*options, "--labelled-only").status == 0
    assert smoking.summary()["dataset"]["notes"] == 1


def test_pytest_takes_labelled_only(smoking):
    smoking.command("init", "made")
    save("some.csv", [HEADER, ["MRN0002", "former", 20]])
    options = ["--notes=../notes.csv", "--gold=../some.csv", "--labelled-only", "--no-plots", "--out=run"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "cases", *options], cwd="made", capture_output=True
    )
    assert done.returncode == 0, done.stdout
    assert json.loads(Path("made/run/summary.json").read_text("utf-8"))["dataset"]["notes"] == 1


def test_who_and_when_are_no_subgroups_and_a_private_run_names_nobody(smoking):
    rows = [[f"MRN000{n}", "former", 20, "Zebulon", "2024-05-01T10:00:00Z", "east"] for n in range(1, 5)]
    save("gold.csv", [[*HEADER, "labelled_by", "labelled_at", "site"], *rows])
    smoking.run("--provider=rules", "--private")
    assert "labelled by 1 abstractor (2024-05-01, UTC)" in smoking.written()
    assert "Zebulon" not in smoking.written()
    smoking.run("--provider=rules")
    assert set(smoking.scores("rules")["subgroups"]) == {"sex", "age_band", "site"}


def test_a_field_may_have_the_name_of_one_of_the_pages_columns(heart):
    heart.task('format = 1\nname = "t"\n[fields.comment]\ntype = "text"')
    drawn(heart)
    assert data_of("a.html")["header"][2:5] == ["comment", "evidence", "labelling_comment"]


def test_every_spelling_of_unsure_is_counted(smoking):
    smoking.notes(4)
    rows = [[f"MRN000{n}", "never", "a", cell] for n, cell in enumerate(["yes", "Yes", "TRUE", "no"], 1)]
    save("gold.csv", [["patient_id", "smoking_status", "labelled_by", "unsure"], *rows])
    assert smoking.run("--provider=rules").status == 0
    assert "3 notes marked unsure" in (smoking.out / "report.md").read_text("utf-8")


@pytest.mark.parametrize("flags", [[], ["--tolerance=0.5", "--date-precision=year"]])
def test_a_corrected_answer_key_earns_no_advice_that_the_run_already_took(smoking, flags):
    smoking.notes(30)
    rows = [[f"MRN{n:04}", "former", n, "2010-01-01"] for n in range(1, 31)]
    save("gold.csv", [[*HEADER, "quit_date"], *rows])
    assert smoking.run("--provider=rules", *flags).status == 0
    done = smoking.command("report", f"--out={smoking.out}", "--gold=gold.csv", "--no-plots")
    assert done.status == 0
    assert ["pass --tolerance" in done.text, "pass --date-precision" in done.text] == [not flags] * 2
