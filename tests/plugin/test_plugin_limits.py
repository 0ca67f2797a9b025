"""Under pytest, the budget, interrupts, a blocked network and --private hold for every call."""

import os
import signal
import sys

import pytest
from support.live_project import Gate, wait_until
from support.projects import Project, finish
from support.standin import StandIn, Tokens

LIVE = ("--provider=openai", "--fail-under=complete=0", "--out=out")
OWN_TESTS = """
import pytest, smoking_eval
@pytest.mark.parametrize("number", range(6))
def test_own(number, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    smoking_eval.extract(f"Bed {number}. Never smoked.", provider="openai")
"""
# The options as pytest-socket declares them. It is no dependency, since it would slow every pytest run.
SOCKET_OPTIONS = """
def pytest_addoption(parser):
    parser.addoption("--disable-socket", action="store_true")
    parser.addoption("--allow-hosts")
"""
TALKATIVE = """
import logging, threading, warnings
def talk(note):
    warnings.warn(note)
    try:
        raise ValueError(note)
    except ValueError:
        logging.getLogger("ward").exception("cannot read %s", note)
        if threading.current_thread().name == "own":
            raise
def extract(note):
    talk(note)
    thread = threading.Thread(target=talk, args=[note], name="own")
    thread.start()
    thread.join()
    return {"smoking_status": note[-20:]}
"""


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def project(tmp_path, server):
    made = Project(tmp_path / "project", patients=2, wrong=0)
    made.env |= server.env()
    return made


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_extract_in_a_teams_tests_spends_the_runs_one_budget(project, server, workers):
    project.write("cases/test_own.py", OWN_TESTS)
    server.usage, server.delay = Tokens(input=2000, output=3000), 0.1
    done = project.pytest("--max-cost=0.4", "--out=out", workers)
    assert "3 failed" in done.last_line, done.output
    assert len(server.requests) == len(list(project.folder.glob("cases/cassettes/*/*.json"))) == 3
    assert project.summary()["execution"]["providers"]["smoking_eval.extract(openai)"]["spent_usd"] == 0.3


def test_extract_in_a_test_keeps_to_the_record_mode_and_is_reported_with_no_case_of_ours(project, server):
    project.write("cases/test_own.py", OWN_TESTS)
    assert "--record-mode=none forbids" in project.pytest("cases/test_own.py", "--record-mode=none").output
    assert server.requests == []
    assert "smoking_eval.extract(openai): $0.0390; 6 calls made" in project.pytest("cases/test_own.py").output


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize(("number", "workers"), [(signal.SIGINT, "-n0"), (signal.SIGTERM, "-n1")])
def test_no_call_starts_after_a_signal_however_long_pytest_takes_to_stop(tmp_path, server, number, workers):
    project = Project(tmp_path, patients=20)
    project.env |= server.env()
    project.write(
        "cases/conftest.py",
        "import pathlib, time, pytest\n"
        "@pytest.hookimpl(wrapper=True)\n"
        "def pytest_runtestloop():\n"
        "    try:\n"
        "        return (yield)\n"
        "    except KeyboardInterrupt:\n"
        "        pathlib.Path('stopping').touch()\n"
        "        time.sleep(0.5)\n"
        "        raise\n",
    )
    gate = Gate()
    server.fault = lambda *_: gate
    process = project.start("pytest", "cases", *LIVE, "--workers=2", workers)
    wait_until(lambda: len(gate.waiting) == 2)
    os.kill(process.pid, number)
    wait_until((tmp_path / "stopping").exists)
    gate.open.set()
    assert finish(process).returncode == 2
    assert len(server.requests) == len(list(tmp_path.glob("cases/cassettes/*/*.json"))) == 2


def test_an_interrupt_between_two_lines_of_code_ends_the_run_like_any_other(tmp_path):
    project = Project(tmp_path, patients=2)
    project.write(
        "cases/conftest.py",
        "def interrupted():\n"
        "    raise KeyboardInterrupt\n"
        "interrupted.__code__ = interrupted.__code__.replace(co_linetable=b'')\n"
        "def pytest_runtest_logfinish():\n"
        "    interrupted()\n",
    )
    done = finish(project.start("pytest", "cases"))
    assert done.returncode == 2
    assert "saving the replies in flight" in done.output


@pytest.mark.parametrize(
    ("options", "calls"),
    [
        (["--disable-socket"], 0),
        (["--allow-hosts=127.0.0.2"], 0),
        (["--disable-socket", "--allow-hosts=127.0.0.0/8"], 2),
    ],
)
def test_no_note_leaves_for_a_host_that_pytest_socket_blocks(project, server, options, calls):
    project.write("conftest.py", 'pytest_plugins = ["smoking_eval.plugin"]\n' + SOCKET_OPTIONS)
    done = project.pytest(*LIVE, "-p", "no:socket", *options)
    assert (done.returncode, len(server.requests)) == (0 if calls else 1, calls), done.output
    assert calls or f"without {options[0].partition('=')[0]}" in done.output


@pytest.mark.parametrize(
    ("mark", "workers", "calls"),
    [
        ("disable_socket", "-n0", 0),
        ("block_network", "-n0", 0),
        ("allow_hosts(['127.0.0.2'])", "-n1", 0),
        ("allow_hosts('localhost')", "-n0", 2),
    ],
)
def test_marks_that_block_the_network_on_our_cases_hold_for_our_calls(project, server, mark, workers, calls):
    case = f"import pytest\n@pytest.mark.{mark}\ndef test_marked(smoking_result): pass\n"
    project.write("cases/test_own.py", case)
    done = project.pytest(*LIVE, "-p", "no:socket", "-Wignore", workers)
    assert (done.returncode, len(server.requests)) == (0 if calls else 1, calls), done.output
    assert calls or f"without the mark {mark.partition('(')[0]}" in done.output


@pytest.mark.parametrize("way_in", ["pytest", "command"])
def test_a_private_run_withholds_the_text_of_a_providers_warnings_and_logs(project, way_in):
    project.write("ward.py", TALKATIVE)
    options = ["--provider=python:ward:extract", "--private", "--out=out"]
    if way_in == "pytest":
        done = project.pytest(*options, "--junitxml=junit.xml", "-ojunit_logging=all", "--log-cli-level=INFO")
        shown = done.output + (project.folder / "junit.xml").read_text("utf-8")
    else:
        shown = "".join(project.start("smoking_eval", "run", *options).communicate())
    assert "withheld by --private" in shown
    assert "an answer is invalid" in shown
    assert "zebulon" not in shown.lower()
