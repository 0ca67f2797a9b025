"""A team's own cases, and its other tests."""

import pytest
from support.projects import Project
from support.standin import StandIn


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def test_smoking_result_runs_once_a_provider_and_patient(project):
    project.write(
        "cases/test_own.py",
        "def test_own(smoking_result):\n"
        "    result = smoking_result\n"
        "    assert (result.provider, result.trial, result.outcome, result.usd) == ('rules', 1, 'ok', 0)\n"
        "    assert result.predicted['pack_years'] == 20 + int(result.patient_id[1:])\n"
        "    assert result.right['pack_years'] == (result.expected['pack_years'] != 5)\n"
        "    assert 'Zebulon' in result.note and 'site' in result.audit\n"
        "    result.check('smoking_status', 'pack_years')\n",
    )
    done = project.pytest("cases/test_own.py", "--fail-under=complete=0.8")
    assert done.returncode == 0, done.output
    assert "8 passed, 2 wrong" in done.last_line


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_smoking_lookup_calls_on_demand(project, workers):
    project.write(
        "cases/test_own.py",
        "def test_one(smoking_lookup):\n"
        "    assert smoking_lookup('P3').outcome == smoking_lookup('P3', 'openai').outcome == 'ok'\n"
        "def test_unknown(smoking_lookup):\n"
        "    smoking_lookup('P99')\n",
    )
    with StandIn() as server:
        project.env |= server.env()
        done = project.pytest("cases/test_own.py", "--provider=openai", workers)
    assert "1 failed, 1 passed" in done.last_line
    assert "this run has no patient 'P99'" in done.stdout
    assert len(server.requests) == 1


def test_cases_combine_with_a_teams_parameters_classes_and_marks(project):
    project.write(
        "cases/test_own.py",
        "import pytest\n"
        "class TestOwn:\n"
        "    @pytest.mark.parametrize('field', ['smoking_status', 'quit_date'])\n"
        "    def test_own(self, smoking_result, field):\n"
        "        smoking_result.check(field)\n"
        "@pytest.mark.xfail\n"
        "def test_known(smoking_result):\n"
        "    smoking_result.check()\n",
    )
    done = project.pytest("cases/test_own.py", "--fail-under=complete=0.8")
    assert done.returncode == 0
    assert "20 passed, 2 xfailed, 8 xpassed" in done.last_line
    assert "gate passed" in done.stdout


def test_trials_are_named_in_the_cases(project):
    done = project.pytest("--collect-only", "-q", "--trials=2", "--limit=1")
    assert "test_field[rules-P1-trial2-quit_date]" in done.stdout
    assert "6 tests collected" in done.last_line


def test_other_tests_are_left_alone(project):
    (project.folder / "data/model_inputs.csv").unlink()
    project.configure("fail-under = complete=0.99")
    project.write(
        "tests/test_own.py",
        "import signal, sys\n"
        "def test_own(vcr_config):\n"
        "    assert vcr_config == {}\n"
        "    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL\n"
        "    assert not {'matplotlib', 'requests'} & set(sys.modules)\n",
    )
    done = project.pytest("tests")
    assert done.returncode == 0, done.output
    assert "smoking history" not in done.stdout
    assert not (project.folder / "results").exists()


def test_installing_the_package_adds_no_option_to_another_project(project):
    project.write("conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--provider')\n")
    project.write(
        "tests/test_own.py", "def test_own(request):\n    assert request.config.option.provider == 'aws'\n"
    )
    assert project.pytest("tests", "--provider=aws").returncode == 0


def test_a_path_after_a_space_gets_advice(project, tmp_path):
    Project(tmp_path / "other")
    (tmp_path / "bare").mkdir()
    for path in ("../other/data", "../bare"):
        done = project.pytest("--dataset", path)
        assert done.returncode == 4
        assert f"write --dataset={path}" in done.stderr
    assert "2 failed" in project.pytest("--dataset", "data").last_line


def test_settings_are_found_from_a_subfolder_and_beside_a_pyproject(project):
    (project.folder / "pytest.ini").rename(project.folder / "smoking-eval.ini")
    project.write("pyproject.toml", "[tool.pytest.ini_options]\n")
    assert "2 failed, 28 passed" in project.pytest(cwd=project.folder / "cases").last_line
    assert len(list(project.folder.glob("results/*/summary.json"))) == 1


def test_pytest_recording_still_serves_the_cases_that_want_it(project):
    project.write(
        "cases/test_own.py",
        "import socket, pytest\n"
        "@pytest.fixture(autouse=True)\n"
        "def mode(record_mode, request):\n"
        "    return record_mode\n"
        "def test_named(smoking_result, vcr, mode, pytestconfig, request):\n"
        "    assert (vcr, mode) == (None, 'none')\n"
        "@pytest.mark.vcr\n"
        "def test_marked(smoking_result, vcr):\n"
        "    assert vcr is not None\n"
        "@pytest.mark.block_network\n"
        "def test_blocked(smoking_result):\n"
        "    with pytest.raises(RuntimeError), socket.socket() as client:\n"
        "        client.connect(('127.0.0.1', 9))\n",
    )
    assert "3 passed" in project.pytest("cases/test_own.py", "--limit=1").last_line


def test_our_own_settings_file_is_found_with_c_and_below_pytests(project):
    (project.folder / "pytest.ini").rename(project.folder / "smoking-eval.ini")
    project.write("pytest.ini", "[pytest]\n")
    assert "2 failed, 28 passed" in project.pytest("-c", "pytest.ini").last_line
    project.write("cases/smoking-eval.ini", "[smoking-eval]\ndataset = ../data\nlimit = 1\nno-plots = yes\n")
    assert "1 failed, 2 passed" in project.pytest(cwd=project.folder / "cases").last_line
