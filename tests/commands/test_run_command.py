import pytest
from projects import Project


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
