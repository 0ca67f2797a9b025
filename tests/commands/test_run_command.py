import pytest
from support.projects import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_with_no_gate_wrong_fields_exit_0(project):
    done = project.command("run", "--out=out")
    assert done.returncode == 0
    assert "8/10" in done.stdout


def test_predictions_that_lack_a_main_field_are_pointed_out(project):
    project.table("saved.csv", ["patient_id", "smoking_status"], [["P1", "current"]])
    assert "has no pack_years column" in project.command("run", "--provider=file:saved.csv").stderr


def test_a_line_of_powershell_in_the_env_file_is_not_passed_over(project):
    project.write(".env", '$env:OPENAI_API_KEY="secret"\n')
    done = project.command("run", "--provider=openai")
    assert ".env, line 1: expected NAME=value" in done.stderr
    assert "secret" not in done.output


def test_a_private_runs_folder_is_not_named_after_its_files(project):
    (project.folder / "data").rename(project.folder / "zebulon")
    assert project.command("run", "--dataset=zebulon", "--private").returncode == 0
    assert [path.name[:15] for path in (project.folder / "results").iterdir()] == ["private-dataset"]


def test_the_published_results_are_never_a_target(project):
    done = project.command("run", "--out=results/published/mine")
    assert (done.returncode, "never a target" in done.stderr) == (4, True)


def test_a_note_whose_candidates_were_cut_is_reported(project):
    flood = " ".join(f"Smoked {n} pack-years." for n in range(1, 60))
    project.table("notes.csv", ["patient_id", "text"], [["P1", flood], ["P2", "Smoked 9 pack-years."]])
    project.key("key.csv", 2, 0)
    assert project.command("run", "--notes=notes.csv", "--gold=key.csv", "--out=out").returncode == 0
    assert project.summary()["candidate_coverage"]["cut"] == ["P1"]


def test_gold_alone_is_another_key_for_the_configured_notes(project):
    project.configure("fail-under = complete=0.99")
    project.key("corrected.csv", 10, 1)
    assert project.command("run", "--gold=corrected.csv", "--out=out").returncode == 0
    assert project.summary()["providers"]["rules"]["metrics"]["complete"]["correct"] == 9
    assert project.command("run", "--gold=data/patient_profiles.csv").returncode == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\naddopts = -q --limit=3\n"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q --limit=3'\n"),
        ("pytest.toml", "[pytest]\naddopts = ['--limit', '3']\n"),
        ("setup.cfg", "[tool:pytest]\naddopts = --limit=3\n"),
    ],
)
def test_addopts_count_wherever_pytest_keeps_them(project, name, text):
    (project.folder / "pytest.ini").unlink()
    project.write("smoking-eval.ini", "[smoking-eval]\ndataset = data\n")
    project.write(name, text)
    assert "3 notes are valid" in project.command("run", "--dry-run").stdout


def test_settings_in_both_files_are_refused(project):
    project.write("smoking-eval.ini", "[smoking-eval]\nlimit = 1\n")
    assert "move its [smoking-eval] sections" in project.command("run").stderr


def test_a_typed_baseline_is_never_ignored(project):
    project.configure("baseline = earlier")
    assert project.command("run", "--baseline=nowhere", "--fail-under=complete=0.5").returncode == 4


def test_an_unfinished_run_does_not_destroy_a_finished_one(project):
    project.write(
        "flaky.py", "import os\ndef extract(note):\n    return {'smoking_status': os.environ['STATUS']}\n"
    )
    run = ("run", "--provider=python:flaky:extract", "--out=out")
    for status in ("current", None, None):
        project.env = {"STATUS": status} if status else {}
        done = project.command(*run)
    assert (done.returncode, "last-finished" in done.stdout) == (1, True)
    assert project.command("report", "--out=out/last-finished", "--no-plots").returncode == 0
    assert project.summary("out/last-finished")["finished"]
    project.env = {"STATUS": "current"}
    assert project.command(*run).returncode == 0
    assert not (project.folder / "out/last-finished").exists()


def test_saved_predictions_with_tokens_and_no_cost_are_priced_by_the_list(project):
    project.write("prices.json", '{"models": {"ours": {"input": 2, "output": 10}}}')
    header = ["patient_id", "smoking_status", "model", "input_tokens", "output_tokens", "usd"]
    rows = [["P1", "current", "ours", 1000, 100, ""], ["P2", "current", "ours", 1000, 100, 1]]
    project.table("saved.csv", header, [*rows, ["P3", "current", "unlisted", 1000, 100, ""]])
    done = project.command(
        "run", "--provider=file:saved.csv", "--pricing=prices.json", "--limit=3", "--out=out"
    )
    cost = project.summary()["providers"]["file:saved.csv"]["cost"]
    assert (cost["usd"], cost["unpriced"]) == (pytest.approx(1.003), 1)
    assert "priced by the list" in done.stdout
    project.table("saved.csv", header, [*rows, ["P3", "current", "", 1000, 100, ""]])
    project.command("run", "--provider=file:saved.csv", "--pricing=prices.json", "--limit=3", "--out=one")
    assert project.summary("one")["providers"]["file:saved.csv"]["cost"]["usd"] == pytest.approx(1.006)


def test_a_run_goes_on_in_the_folder_that_the_first_release_named(project):
    project.write("pytest.ini", "[pytest]\n")
    assert "cohort-rules-a1432bd4\n" in project.command("run", "--limit=2", "--no-plots").stdout
