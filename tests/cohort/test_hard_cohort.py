"""The hard cohort, the option that scores it, and the control that it must defeat."""

import contextlib
import functools
import hashlib
import io
import json
import re

import pytest
from support.cohort_rows import in_folder, joined
from support.projects import Project

from smoking_eval.cli import main
from smoking_eval.extraction.task import Candidate
from smoking_eval.tasks.smoking.blind import guess
from smoking_eval.tasks.smoking.cohort.hard import SHA256SUMS, tables

KINDS = {
    "copied_text",
    "ehr_table",
    "older_entry_stands",
    "other_substances",
    "quit_at_event",
    "relapse",
    "relatives_numbers",
    "several_periods",
    "spread_facts",
    "total_against_rate",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hard")
    assert main(["generate", "--difficulty", "hard", "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def rows(folder):
    return in_folder(folder)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    out, printed = tmp_path_factory.mktemp("scored"), io.StringIO()
    options = ["--difficulty=hard", "--limit=300", "--provider=rules", "--provider=blind", "--no-plots"]
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(printed):
        patch.chdir(out)
        assert main(["run", *options, "--out=run"]) == 0
    return out / "run", printed.getvalue()


def test_the_files_have_the_recorded_hashes(folder):
    found = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in SHA256SUMS}
    assert found == SHA256SUMS


def test_a_smaller_cohort_is_the_start_of_a_larger_and_a_seed_changes_it(rows):
    assert joined(tables.hard_files(1, 5).values()) == rows[:5]
    assert joined(tables.hard_files(2, 1).values()) != rows[:1]


def test_notes_are_long_finished_and_hold_their_evidence(rows):
    for row in rows:
        note = row["progress_note"]
        assert 600 <= len(note.split()) <= 1500
        assert not re.search(r"[{}\[\]]|\b(?:copied|outdated|incorrect|in error|stale)\b", note)
        assert all(passage.lower() in note.lower() for passage in row["evidence"].split(" | "))


def test_every_note_has_a_difficulty_and_every_kind_is_common(rows):
    tagged = [row["difficulty"].split(";") for row in rows]
    assert {kind for kinds in tagged for kind in kinds} == KINDS
    assert all(sum(kind in kinds for kinds in tagged) >= 25 for kind in KINDS)


def test_a_quit_tied_to_an_event_is_the_events_year_plus_any_offset(rows):
    offsets = {"2": 2, "two": 2, "3": 3, "three": 3}
    for row in (row for row in rows if "quit_at_event" in row["difficulty"]):
        *_, quit, event = row["evidence"].split(" | ")
        later = re.search(r"(\w+) years after", quit)
        year = int(re.search(r"\d{4}", event)[0]) + (offsets[later[1]] if later else 0)
        assert (int(row["quit_date"][:4]), row["quit_date_basis"]) == (year, "relative")


def test_the_options_hold_the_answer_but_do_not_give_it_away(scored):
    summary = json.loads((scored[0] / "summary.json").read_text())
    complete = {name: each["metrics"]["complete"]["value"] for name, each in summary["providers"].items()}
    assert complete["blind"] <= 0.25
    assert complete["rules"] <= 0.85
    assert summary["candidate_coverage"]["value"] >= 0.95


def test_the_terminal_gives_each_provider_by_kind_of_difficulty(scored):
    for kind in KINDS:
        assert re.search(rf"^{kind} +[\d.]+% of \d+ +[\d.]+% of \d+$", scored[1], re.MULTILINE)


def test_report_checks_such_a_run_against_the_cohort(scored, capsys):
    assert main(["report", "--out", str(scored[0]), "--no-plots"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "the hashes of the notes and the key" in printed
    assert "Not checked" not in printed


def test_pytest_scores_it(tmp_path):
    project = Project(tmp_path)
    done = project.pytest("--difficulty=hard", "--limit=8", "--fail-under=rules/complete=0.1", "--no-plots")
    assert "hard cohort" in done.stdout
    assert "by difficulty" in done.stdout
    assert done.returncode == 0


def test_an_edited_generator_is_pointed_out(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tables, "hard_files", functools.partial(tables.hard_files, 2, 3))
    main(["run", "--difficulty=hard", "--no-plots"])
    assert "does not match its recorded hashes" in " ".join("".join(capsys.readouterr()).split())


def test_the_default_cohorts_gates_are_set_aside(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tables, "hard_files", functools.partial(tables.hard_files, 2, 3))
    (tmp_path / "pytest.ini").write_text("[pytest]\n[smoking-eval]\nfail-under = rules/complete=0.99\n")
    assert main(["run", "--difficulty=hard", "--no-plots"]) == 0
    assert "its dataset is not in this run" in capsys.readouterr().out


def test_it_cannot_be_asked_for_beside_other_notes(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--difficulty=hard", f"--dataset={folder}"]) == 4
    assert "cannot go with --dataset" in capsys.readouterr().err


def test_blind_takes_what_short_lists_give_away():
    numbers = [Candidate(20.0, "1 packs/day x 20 years"), Candidate(30.0, "30 pack-years in the note")]
    values = guess(numbers, [Candidate("2009", "date in the note"), Candidate("2015-06", "date in the note")])
    assert (values["smoking_status"], values["pack_years"], values["quit_date"]) == ("former", 30, "2015-06")
    assert guess([Candidate(None), Candidate(0.0)], [Candidate(None)])["smoking_status"] == "never"
