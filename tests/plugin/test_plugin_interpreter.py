"""Only our own command, or a run of our cases alone, tunes the interpreter, and each restores it."""

import gzip
import json
import sys

import pytest
from support.projects import Project, finish
from support.standin import StandIn

# `look` appends the interpreter's settings to looks.jsonl. As a provider, `extract` looks during a run.
PROBE = """
import csv, gc, json, resource, signal, sys

def look():
    settings = {
        "switch": round(sys.getswitchinterval(), 5),
        "gc": gc.get_threshold()[0],
        "frozen": gc.get_freeze_count() > 10_000,
        "files": resource.getrlimit(resource.RLIMIT_NOFILE)[0],
        "csv": csv.field_size_limit(),
        "signals": [repr(signal.getsignal(each)) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)],
        "stdout": [sys.__stdout__.encoding, sys.__stdout__.errors],
        "profile": repr(sys.getprofile()),
    }
    with open("looks.jsonl", "a") as looks:
        print(json.dumps(settings), file=looks)

def extract(note):
    look()
    return {"smoking_status": "current"}
"""
LIVE = ["--provider=openai", "--fail-under=complete=0"]
PROBED = [*LIVE, "--provider=python:probe:extract"]
TUNED = {"switch": 0.0002, "gc": 100_000}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX limits and signals")


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path, patients=1)
    made.write("probe.py", PROBE)
    with StandIn() as server:
        made.env |= {**server.env(), "PYTHONIOENCODING": "latin-1:strict"}
        yield made


def looks(project, code):
    """The settings before the code, at each look during it, and after it."""
    project.write(
        "program.py",
        "import resource, sys, probe, pytest, smoking_eval\n"
        "from smoking_eval.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))\n"
        f"probe.look()\n{code}\nprobe.look()\n",
    )
    done = finish(project.start("program", encoding="latin-1"))
    assert done.returncode == 0, done.output
    return list(map(json.loads, (project.folder / "looks.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize(
    ("arguments", "call", "frozen"),
    [
        (["run", *PROBED], "main()", True),
        (PROBED, "pytest.main()", True),
        ([*PROBED, "-n1"], "pytest.main()", True),
        ([], f"pytest.main({PROBED})", False),
    ],
    ids=["command", "pytest", "xdist", "pytest in a program"],
)
def test_a_run_that_is_all_ours_is_tuned_and_then_restored(project, arguments, call, frozen):
    before, during, after = looks(project, f"sys.argv[1:] = {arguments}\nassert {call} == 0")
    assert during.items() >= {**TUNED, "frozen": frozen}.items()
    assert during["files"] > before["files"]
    assert after == before


def test_a_program_that_calls_us_keeps_its_settings(project):
    before, during, after = looks(
        project,
        f"assert main({['run', *PROBED]}) == main(['extract', 'data/model_inputs.csv']) == 0\n"
        "smoking_eval.extract('Never smoked.', provider='openai')",
    )
    assert all(during[name] == before[name] for name in ("switch", "gc", "frozen", "files"))
    assert after == before


def test_a_teams_tests_beside_our_cases_keep_their_settings(project):
    for name in ("a", "z"):
        project.write(f"cases/test_{name}.py", "import probe\ndef test_own():\n    probe.look()\n")
    before, *others = looks(project, f"sys.argv[1:] = {LIVE}\nassert pytest.main() == 0")
    assert others == [before] * 3


def test_ctrl_c_in_a_teams_test_is_reported_as_an_interrupted_run(project):
    project.write(
        "cases/test_a.py",
        """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
def test_own():
    signal.raise_signal(signal.SIGINT)
""",
    )
    assert project.pytest(*LIVE, "--out=out").returncode == 2
    assert list(project.summary()["providers"]) == ["openai"]  # a partial run would write no file


def test_ctrl_c_in_code_made_from_a_string_still_ends_our_cases_with_status_2(project):
    """An import that makes dataclasses runs such code just after the first calls go out."""
    project.write(
        "cases/conftest.py",
        "import signal\ndef pytest_runtest_call():\n    exec('signal.raise_signal(signal.SIGINT)')\n",
    )
    assert project.pytest(*LIVE).returncode == 2


def test_garbage_that_a_case_leaves_is_still_finalized(project):
    project.write(
        "cases/test_smoking.py",
        """
import pytest

class Leak:
    def __del__(self):
        raise ValueError("left open")

@pytest.mark.parametrize("number", range(250))
def test_leaks(smoking_result, number):
    if number == 0:
        leak = Leak()
        leak.itself = leak
""",
    )
    assert "ValueError: left open" in project.pytest().output


def test_a_case_that_is_broken_off_while_its_reports_are_made_is_in_them_once(project):
    """As by pytest-timeout's alarm, which fails one test and lets the run go on."""
    project.write(
        "cases/conftest.py",
        """
import pytest
from smoking_eval.extraction.report.draft import Draft

def add_and_fail(self, case, add=Draft.add):
    add(self, case)
    Draft.add = add
    pytest.fail("timed out")

Draft.add = add_and_fail
""",
    )
    assert "timed out" in project.pytest("--out=out", "--record-mode=none").output
    assert project.summary()["providers"]["rules"]["records"] == 1
    rows = (project.folder / "out/predictions.csv").read_text("utf-8").splitlines()
    records = gzip.decompress((project.folder / "out/records.jsonl.gz").read_bytes()).splitlines()
    assert (len(rows), len(records)) == (2, 1)
