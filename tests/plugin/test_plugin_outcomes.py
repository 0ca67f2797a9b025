from xml.etree import ElementTree

import pytest
from support.projects import Project, numbers


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_with_no_gate_wrong_fields_fail_and_say_why(project):
    done = project.pytest("--out=out")
    assert done.returncode == 1
    assert "2 failed, 28 passed" in done.last_line
    assert "FAILED cases/test_smoking.py::test_field[rules-P1-pack_years]" in done.stdout
    assert "pack_years: expected 5, got 21" in done.stdout
    assert "note: Smokes 1 pack a day, with a 21 pack-year history" in done.stdout
    assert "candidates: null, 0, 21" in done.stdout
    assert "--fail-under=complete=" in done.stdout
    assert project.summary()["providers"]["rules"]["metrics"]["complete"]["correct"] == 8


@pytest.mark.parametrize(("threshold", "status"), [("0.8", 0), ("80%", 0), ("0.81", 1)])
def test_a_gate_decides_the_status(project, threshold, status):
    done = project.pytest(f"--fail-under=complete={threshold}")
    assert done.returncode == status
    assert "28 passed, 2 wrong" in done.last_line
    assert "failed" not in done.last_line
    assert "expected 5, got 22" in done.stdout
    assert ("GATE FAILED" in done.stdout) == bool(status)


def test_both_entry_points_and_xdist_give_one_summary(project):
    project.configure("fail-under = complete=0.5\ncluster-by = site")
    assert project.pytest("--out=one").returncode == 0
    assert project.pytest("--out=two", "-n2").returncode == 0
    assert project.command("run", "--out", "three").returncode == 0
    one, two, three = (numbers(project.summary(out), latency=False) for out in ("one", "two", "three"))
    assert one == two == three
    assert one["gates"][0]["passed"]


def test_gates_on_the_command_line_replace_those_in_the_file(project):
    project.configure("fail-under = complete=0.99")
    assert project.pytest().returncode == 1
    assert project.pytest("--fail-under=smoking_status=1").returncode == 0


def test_configured_gates_are_skipped_on_another_dataset(project):
    project.configure("fail-under = complete=0.5")
    project.key("other.csv", 10, 1)
    done = project.pytest("--notes=data/model_inputs.csv", "--gold=other.csv")
    assert "skipping the configured gate" in done.stdout
    assert (done.returncode, "1 failed" in done.last_line) == (1, True)


def test_a_gate_never_excuses_an_ordinary_test(project):
    project.write("cases/test_own.py", "def test_own():\n    assert 1 == 2\n")
    done = project.pytest("--fail-under=complete=0.5")
    assert done.returncode == 1
    assert "1 failed, 28 passed, 2 wrong" in done.last_line


def test_a_gate_never_excuses_a_missing_prediction(project):
    rows = [[f"P{n}", "current", 20 + n, ""] for n in range(1, 10)]
    project.table("saved.csv", ["patient_id", "smoking_status", "pack_years", "quit_date"], rows)
    done = project.pytest("--provider=file:saved.csv", "--fail-under=complete=0.1", "--out=out")
    assert done.returncode == 1
    assert "3 failed, 25 passed, 2 wrong" in done.last_line
    assert project.summary()["finished"] is False


@pytest.mark.parametrize("others", [["tests"], ["tests", "-n2"], ["-k", "nothing"]])
def test_a_typed_gate_with_no_cases_behind_it_fails(project, others):
    project.write("tests/test_own.py", "def test_own():\n    pass\n")
    done = project.pytest(*others, "--fail-under=complete=0.5")
    assert done.returncode == 1
    assert "complete has no cases" in done.stdout


@pytest.mark.parametrize(
    ("cut", "status"),
    [
        (["-k", "P3"], 0),
        (["-k", "P2", "-n2"], 1),
        (["-k", "pack_years"], 1),
        (["cases/test_smoking.py::test_field[rules-P2-pack_years]"], 1),
        (["--lf"], 1),
        (["-x"], 1),
        (["-x", "-n2"], 1),
    ],
)
def test_a_run_cut_down_applies_no_gate_and_leaves_the_files_alone(tmp_path, cut, status):
    project = Project(tmp_path, patients=40, settings="fail-under = complete=0.5\nout = out")
    assert project.pytest().returncode == 0
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    done = project.pytest(*cut)
    assert done.returncode == status
    assert "Partial run" in done.stdout
    assert "gate passed" not in done.stdout
    assert "wrong" not in done.last_line
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_stopping_at_the_last_case_does_not_pass_over_unrun_tests(tmp_path):
    project = Project(tmp_path, patients=1, wrong=0)
    project.table("data/patient_profiles.csv", ["patient_id", "pack_years"], [["P1", 5]])
    project.write("cases/test_zzz.py", "def test_own():\n    assert False\n")
    assert project.pytest("-x", "--fail-under=complete=0").returncode == 1


@pytest.mark.parametrize("gate", [[], ["--fail-under=complete=0"]])
def test_hundreds_of_wrong_fields_do_not_bury_the_table(tmp_path, gate):
    project = Project(tmp_path, patients=300, wrong=300)
    done = project.pytest(*gate)
    assert "300" in done.last_line
    shown = sum(line.startswith(("FAILED ", "test_field[")) for line in done.stdout.splitlines())
    assert f"{300 - shown} more" in done.stdout
    assert len(done.stdout.splitlines()) <= 50
    assert "Smoking status" in "\n".join(done.stdout.splitlines()[-40:])


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_junit_fails_on_gates_and_real_failures_only(project, workers):
    project.write(
        "cases/test_own.py",
        "def test_own(smoking_lookup):\n    result = smoking_lookup('P1')\n    assert not result\n",
    )
    project.pytest(workers, "--junitxml=j.xml", "--fail-under=complete=0.9", "--fail-under=quit_date=1", "-l")
    text = (project.folder / "j.xml").read_text("utf-8")
    suite = ElementTree.fromstring(text).find("testsuite")
    failed = {case.get("name") for case in suite.findall("testcase[failure]")}
    assert failed == {"test_own", "gate[rules/complete]"}
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["33", "2", "2"]
    assert "Zebulon" not in text


def test_junit_holds_no_note_text_with_no_gate(project):
    project.pytest("--junitxml=j.xml", "-o", "junit_logging=all")
    text = (project.folder / "j.xml").read_text("utf-8")
    assert len(ElementTree.fromstring(text).findall(".//failure")) == 2
    assert "Zebulon" not in text


def test_private_keeps_ids_and_notes_out_of_case_names_and_messages(project):
    done = project.pytest("--private", "-v", "--junitxml=j.xml")
    assert "2 failed" in done.last_line
    stored = [project.folder / "j.xml", *(project.folder / ".pytest_cache/v/cache").iterdir()]
    for text in (done.output, *(path.read_text("utf-8") for path in stored)):
        assert "Zebulon" not in text
        assert "-P1-" not in text


def test_pdb_stops_at_a_wrong_field(project):
    process = project.start("pytest", "--pdb", "-k", "P1-pack_years")
    stdout, _ = process.communicate("p smoking_case.result.predicted['pack_years'] * 2\nquit\n", timeout=120)
    assert "42.0" in stdout


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
@pytest.mark.parametrize("typed", [True, False])
def test_bad_input_is_one_message_and_exit_4(project, workers, typed):
    project.table("data/patient_profiles.csv", ["patient_id", "smoking_status"], [["P1", "sometimes?"]])
    done = project.pytest(workers, *["--provider=rules"] * typed)
    assert done.returncode == 4
    assert done.output.count("sometimes?") == 1
    assert "patient_profiles.csv" in done.stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--provider=opnai", "Did you mean openai?"),
        ("--fail-under=complet=0.5", "Did you mean complete?"),
        ("--fail-under=0.5", "METRIC=VALUE"),
        ("--limit=0", "--limit must be a whole number"),
        ("--provider=openai", "OPENAI_API_KEY is not set"),
    ],
)
def test_bad_usage_exits_4(project, option, message):
    done = project.pytest(option)
    assert done.returncode == 4
    assert message in done.stderr
