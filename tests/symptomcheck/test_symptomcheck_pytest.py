"""SymptomCheck under pytest, with the project's own cases module."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.standin import faults
from support.symptomcheck_runs import CALLS_EACH, DOCTOR, Outcome

PROJECT = Path(__file__).parent.parent.parent
NAMED = ("--file=v.jsonl", f"--doctor_llm={DOCTOR}")


@pytest.fixture
def run_pytest(run):
    shutil.copy(PROJECT / "cases" / "test_symptomcheck.py", ".")
    Path("conftest.py").write_text('pytest_plugins = ["smoking_eval.plugin"]\n', encoding="utf-8")

    def run_it(*options):
        done = subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True, text=True)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run_it


def test_with_no_doctor_there_is_no_case_and_no_skip(run_pytest, server):
    outcome = run_pytest("-q")
    assert (outcome.status, server.requests) == (pytest.ExitCode.NO_TESTS_COLLECTED, [])
    assert "skipped" not in outcome.out


def test_each_vignette_and_experiment_is_a_case_and_collecting_is_free(run_pytest, server):
    outcome = run_pytest(*NAMED, "--num-experiments=2", "--collect-only", "-q")
    assert re.findall(r"test_consultation\[(.*)\]", outcome.out) == [
        f"vignette00{index}-experiment{experiment}" for experiment in (1, 2) for index in range(4)
    ]
    assert server.requests == []


def test_xdist_pays_once_and_gives_the_commands_numbers(run_pytest, run, server):
    outcome = run_pytest(*NAMED, "-n", "2", "--fail-under=top5=0.75", "--junitxml=junit.xml")
    assert outcome.status == 0
    assert "3 passed, 1 wrong" in outcome.out
    assert "Answer 1" not in Path("junit.xml").read_text(encoding="utf-8")
    assert run("--record-mode=none").saved["summary"] == outcome.saved["summary"]
    assert len(server.requests) == 4 * CALLS_EACH


def test_a_missed_gate_fails(run_pytest):
    outcome = run_pytest(*NAMED, "--fail-under=top5=0.8")
    assert outcome.status == 1
    assert "GATE FAILED: top5 is 75.0%" in outcome.out


def test_one_selected_case_buys_one_consultation_and_shows_its_transcript(run_pytest, server):
    outcome = run_pytest(*NAMED, "-k", "vignette003")
    assert (outcome.status, len(server.requests), Path("results").exists()) == (1, CALLS_EACH, False)
    assert "none of the doctor's diagnoses matches" in outcome.out
    assert "Doctor:  Question 1?" in outcome.out
    assert "Vignette indices (seed 0): [3]" in outcome.out


def test_no_gate_excuses_a_failed_call(run_pytest, server):
    server.fault = lambda request, number: faults.too_long() if number == 1 else None
    outcome = run_pytest(*NAMED, "--fail-under=top5=0")
    assert outcome.status == 1
    assert "missing: no reply from the patient" in outcome.out


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--file=avey", "--block-network"], "--block-network forbids it"), (["--private"], "cannot be kept")],
)
def test_a_switch_that_the_run_would_break_stops_it(run_pytest, options, message):
    outcome = run_pytest(*NAMED, *options)
    assert outcome.status == 4
    assert message in outcome.err
