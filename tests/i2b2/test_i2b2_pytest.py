"""The pytest plugin, in a project that holds the shipped cases."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.i2b2_files import EXAMPLE, Corpus, Ran, drug, fact, span, xml

CASES = Path(__file__).parents[2] / "cases"
OWN_FILES = ("--i2b2-system=system", "--i2b2-gold=gold")


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    corpus = Corpus(tmp_path, capsys)
    corpus.write("conftest.py", 'pytest_plugins = ["smoking_eval.plugin"]\n')
    corpus.write("pytest.ini", "[pytest]\ntestpaths = cases\n[smoking-eval]\nfail-under = complete=0\n")
    shutil.copytree(CASES, tmp_path / "cases", ignore=shutil.ignore_patterns("cassettes", "__pycache__"))
    monkeypatch.chdir(tmp_path)
    return corpus


def run(*arguments):
    # Other plugins would take most of each run's time to import.
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "pytest", *map(str, arguments)]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False)
    return Ran(ran.returncode, ran.stdout, ran.stderr)


def tally(ran):
    return re.fullmatch(r"=+ (.*) in .*", ran.out.splitlines()[-1])[1]


@pytest.mark.parametrize("workers", [[], ["-p", "xdist.plugin", "-n", "2"]], ids=["alone", "xdist"])
@pytest.mark.parametrize(("track", "gate", "status"), [("cr", "f1=0.93", 0), ("phi", "precision=0.881", 1)])
def test_both_entry_points_give_the_same_table_and_gates(project, workers, track, gate, status):
    system, gold = EXAMPLE / track / "system", EXAMPLE / track / "gold"
    command = project.command(track, system, gold, f"--fail-under={gate}")
    ran = run(f"--i2b2-system={system}", f"--i2b2-gold={gold}", f"--fail-under={gate}", *workers)
    assert (ran.status, command.status) == (status, status)
    remarks = command.err.replace("--compat", "--i2b2-compat")
    assert f"Track: {track}\n\n{command.out.rstrip()}\n{remarks}" in ran.out
    assert tally(ran) == "1 passed, 3 wrong"


def test_with_no_gate_a_wrong_document_fails_and_says_why(project):
    project.add([span("AGE", 13, 15)], [span("AGE", 13, 15)])
    project.add(
        [span("NAME/PATIENT", 0, 11)], [span("AGE", start, start + 1) for start in range(11)], "100-02"
    )
    ran = run(*OWN_FILES, "--junitxml=junit.xml")
    assert (ran.status, tally(ran)) == (1, "1 failed, 1 passed")
    assert "wrong: 1 false negative, 11 false positives\n" in ran.out
    assert "false negative  NAME/PATIENT  0-11  Ann Lee-Roy\n" in ran.out
    assert "... and 2 more" in ran.out
    assert "--fail-under=f1=0.9" in ran.out
    assert "Lee-Roy" not in Path("junit.xml").read_text(encoding="utf-8")
    names = [case.get("name") for case in ElementTree.parse("junit.xml").iter("testcase")]
    assert names == ["test_document[100-01]", "test_document[100-02]"]


def test_with_no_option_there_is_no_case_and_no_skip(project):
    ran = run("cases/test_i2b2.py")
    assert (ran.status, tally(ran)) == (pytest.ExitCode.NO_TESTS_COLLECTED, "no tests ran")


def test_track_filter_and_systems_reach_the_scorer(project):
    tags = [fact(), fact(time="after DCT"), drug("statin"), span("AGE", 13, 15)]
    project.add(tags, tags[1:]).write("other/100-01two.xml", xml(tags[:2]))
    flags = ("filter=CAD,before DCT", "conjunctive", "invert")
    ran = run(*OWN_FILES, "--i2b2-system=other", "-v", *(f"--i2b2-{flag}" for flag in flags))
    assert "test_document[100-01] PASSED" in ran.out
    assert "test_document[two-100-01] FAILED" in ran.out
    assert (
        project.command("cr", "system", "other", "gold", *(f"--{each}" for each in flags)).out.rstrip()
        in ran.out
    )
    assert tally(run(*OWN_FILES, "--i2b2-track=phi")) == "1 passed"


def test_a_missing_file_is_a_wrong_case_unless_compat(project):
    project.add([fact()], [fact()]).add([], None, "100-02")
    ours, official = run(*OWN_FILES), run(*OWN_FILES, "--i2b2-compat")
    assert (tally(ours), tally(official)) == ("1 failed, 1 passed", "1 passed")
    assert "wrong: the system has no file\n" in ours.out
    assert "100-02.xml: the system has no file for 100-02, so it is skipped" in official.out


def test_a_partial_run_scores_what_ran_and_applies_no_gate(project):
    project.add([fact()], [fact()]).add([fact()], [], "100-02")
    ran = run(*OWN_FILES, "--fail-under=f1=1", "-k", "100-01")
    assert (ran.status, tally(ran)) == (0, "1 passed, 1 deselected")
    assert re.search(r"\n \(1\) .* F1 +1\.0 +1\.0\ngate not judged: .*\nPartial run", ran.out, re.DOTALL)


def test_gates_go_to_the_suite_that_has_their_metric(project):
    project.add([fact(), drug("statin")], [fact()])
    ran = run(*OWN_FILES, "--provider=rules", "--limit=1", "--no-plots", "--fail-under=recall=0.6")
    assert ran.status == 1
    assert "gate passed: rules/complete" in ran.out
    assert "GATE FAILED: recall is 0.5 " in ran.out


def test_private_shows_no_text_and_no_file_name(project):
    project.add([span("NAME/PATIENT", 0, 11)], [], "731-01").add([], None, "731-02")
    ran = run(*OWN_FILES, "--private")
    assert "test_document[document1]" in ran.out
    assert "false negative  NAME/PATIENT  0-11\n" in ran.out
    assert "--private withholds 2 warning(s)" in ran.out
    assert not re.search("Lee-Roy|731-0", ran.out + ran.err)


def test_the_fixture_gives_a_documents_scores(project):
    project.add([span("NAME/PATIENT", 0, 11)], [span("NAME/PATIENT", 0, 3)])
    project.write(
        "test_own.py",
        """
def test_own(i2b2_document):
    assert (i2b2_document.system, i2b2_document.name, i2b2_document.missing) == ("", "100-01", False)
    token = i2b2_document.sections["HIPAA Token"]
    assert token == {"tp": 1, "fp": 0, "fn": 2, "precision": 1, "recall": 1 / 3, "f1": 0.5}
    missed = i2b2_document.errors[1]
    assert (missed.error, missed.tag, missed.time) == ("false negative", "NAME/PATIENT", None)
    assert (missed.start, missed.end, missed.text) == (0, 11, "Ann Lee-Roy")
    assert repr(i2b2_document) == "<Document 100-01>"
""",
    )
    assert tally(run(*OWN_FILES, "test_own.py")) == "1 passed"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--i2b2-gold=gold"], "need both"),
        ([*OWN_FILES, "--i2b2-track=deid"], "must be one of cr, phi"),
        ([*OWN_FILES, "--fail-under=complete=0.9"], "unknown metric"),
        ([*OWN_FILES, "--max-drop=f1=0.9"], "only --fail-under"),
        (["--i2b2-system=broken", "--i2b2-gold=gold"], "100-01.xml: malformed XML"),
    ],
)
def test_bad_input_stops_the_session(project, arguments, cause):
    project.add([fact()], [fact()]).write("broken/100-01.xml", "<root>")
    ran = run(*arguments)
    assert ran.status == 4
    assert cause in ran.err
    assert "Traceback" not in ran.out + ran.err
