"""Live calls under pytest and xdist, against the loopback stand-in."""

import json
import os
import shutil
import signal
import socket
import sys
import time

import pytest
from support.projects import ROOT, Project, finish, numbers
from support.standin import ACCOUNT, KEY, StandIn, Tokens, faults

BOTH = ("--provider=openai", "--provider=typesafe", "--fail-under=complete=0")
GATED = ("--provider=openai", "--fail-under=complete=0", "--out=out")


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def project(tmp_path, server):
    made = Project(tmp_path / "project", patients=30)
    made.env |= server.env()
    return made


def test_one_call_a_patient_and_provider_then_replay_with_no_key_and_no_server(tmp_path):
    project = Project(tmp_path, patients=30)
    with StandIn() as server:
        project.env |= server.env()
        live = project.pytest(*BOTH, "-n2", "--out=live")
    assert live.returncode == 0, live.output
    assert len(server.requests) == len({(each.format, each.text) for each in server.requests}) == 60
    assert live.stdout.index("30 needed") < live.stdout.index("[100%]")
    project.env = {name: value for name, value in project.env.items() if not name.endswith("_KEY")}
    assert project.pytest(*BOTH, "--record-mode=none", "--out=replay").returncode == 0
    assert numbers(project.summary("replay")) == numbers(project.summary("live"))
    assert project.summary("live")["providers"]["openai"]["cost"]["usd"] > 0
    for path in filter(os.path.isfile, tmp_path.rglob("*")):
        assert KEY.encode() not in path.read_bytes()
        assert ACCOUNT.encode() not in path.read_bytes()


def test_one_budget_holds_for_all_workers(tmp_path, server):
    project = Project(tmp_path, patients=150)
    project.env |= server.env()
    server.usage = Tokens(input=2000, output=100)
    done = project.pytest(*GATED, "--max-cost=1", "-n2")
    spent = project.summary()["providers"]["openai"]["cost"]["usd"]
    assert done.returncode == 1
    assert 0.5 < spent <= 1
    assert len(server.paid) == 150 - project.summary()["providers"]["openai"]["missing"]


def test_one_budget_holds_for_two_suites(tmp_path, server):
    project = Project(tmp_path, patients=100)
    project.env |= server.env()
    shutil.copy(ROOT / "cases/test_symptomcheck.py", tmp_path / "cases")
    server.usage = Tokens(input=1000, output=1000)
    roles = [f"--{role}_llm=chat-latest" for role in ("doctor", "patient", "evaluator")]
    assert project.pytest("--provider=openai", *roles, "--max-cost=1").returncode == 1
    bought = [
        json.loads(path.read_bytes())["smoking_eval"] for path in tmp_path.glob("cases/cassettes/*/*.json")
    ]
    assert 0.5 < sum(each["usd"] for each in bought) <= 1


@pytest.mark.parametrize(
    "looking", ["--collect-only", "--setup-plan", "--setup-only", "--dry-run", "--show-request=P2"]
)
def test_looking_spends_nothing(project, server, looking):
    done = project.pytest(*GATED, looking)
    assert done.returncode == 0, done.output
    assert not server.requests
    assert not (project.folder / "out").exists()


def test_a_collection_error_spends_nothing(project, server):
    project.write("cases/test_broken.py", "import nothing_of_this_name\n")
    assert project.pytest(*GATED).returncode == 2
    assert not server.requests


def test_only_the_selected_patients_are_called(project, server):
    project.pytest(*GATED, "-k", "P17 or P23-quit_date", "-n2")
    assert len(server.requests) == 2


@pytest.mark.parametrize("barrier", ["--block-network", "--record-mode=none"])
def test_a_barrier_reaches_the_background_threads(project, server, barrier):
    done = project.pytest(*GATED, barrier)
    assert done.returncode == 1
    assert barrier in done.stdout
    assert not server.requests


def test_allowed_hosts_pass_a_blocked_network(project, server):
    assert project.pytest(*GATED, "--block-network", "--allowed-hosts=127.0.0.1").returncode == 0
    assert len(server.requests) == 30


def test_disable_recording_neither_reads_nor_writes_cassettes(project, server):
    project.pytest(*GATED, "--limit=2", "--out=two")
    project.pytest(*GATED, "--disable-recording")
    assert len(server.requests) == 32
    assert len(list(project.folder.glob("cases/cassettes/*/*.json"))) == 2


def test_record_mode_works_without_pytest_recording(project, server):
    assert project.pytest(*GATED, "-p", "no:recording", "--record-mode=none").returncode == 1
    assert not server.requests


def test_a_refused_key_ends_with_a_summary(project, server):
    server.fault = lambda request, number: faults.bad_key()
    done = project.pytest(*GATED, "-n2")
    assert done.returncode == 1
    assert len(server.requests) <= 12
    assert project.summary()["providers"]["openai"]["missing"] == 30
    assert KEY[-4:] not in done.output


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize(
    ("number", "workers"),
    [(signal.SIGINT, "-n0"), (signal.SIGTERM, "-n0"), (signal.SIGINT, "-n2"), (signal.SIGTERM, "-n2")],
)
def test_an_interrupt_saves_the_replies_in_flight(project, server, number, workers):
    server.delay = 0.5
    process = project.start("pytest", *GATED, "--workers=2", workers, start_new_session=True)
    while len(server.requests) < 4 and process.poll() is None:
        time.sleep(0.01)
    # A terminal's Ctrl-C reaches the workers too.
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    assert finish(process).returncode == 2
    assert len(server.paid) < 30
    assert project.summary()["finished"] is False
    server.delay = 0
    assert project.pytest(*GATED).returncode == 0
    assert len(server.requests) == 30


def test_workers_that_share_no_disk_pay_once_even_if_one_crashes(project, server, tmp_path):
    project.write(
        "cases/conftest.py",
        "import os\n"
        "def pytest_runtest_call(item):\n"
        "    if 'P7-pack_years' in item.name:\n"
        "        os._exit(1)\n",
    )
    gateways = []
    for name in ("east", "west"):
        shutil.copytree(project.folder, tmp_path / name, ignore=shutil.ignore_patterns("data"))
        gateways += ["--tx", f"popen//chdir={tmp_path / name}"]
    done = project.pytest(*GATED, "-d", *gateways)
    assert "crashed" in done.stdout
    assert done.returncode == 1
    assert len(server.requests) == 30
    assert not [*tmp_path.glob("?est/**/*.json"), *tmp_path.glob("east/**/*.json")]
    assert project.command("run", *GATED, "--out=alone", "--record-mode=none").returncode == 0
    assert numbers(project.summary()) == numbers(project.summary("alone"))


def test_socket_gateways_on_loopback_give_the_same_summary(project, server, tmp_path):
    shutil.copytree(project.folder, tmp_path / "far", ignore=shutil.ignore_patterns("data"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    far = project.start("execnet.script.socketserver", f"127.0.0.1:{port}", cwd=tmp_path / "far")
    try:
        assert "Entering Accept loop" in far.stdout.readline()
        done = project.pytest(*GATED, "-d", "--tx", f"socket=127.0.0.1:{port}//chdir={tmp_path / 'far'}")
    finally:
        far.kill()
        far.communicate()
    assert done.returncode == 0, done.output
    assert len(server.requests) == 30
    assert project.summary()["finished"]


def test_tx_without_d_says_that_it_runs_here(project):
    assert "--tx does nothing without -d" in project.pytest("--tx", "popen").stdout


def test_a_teams_test_may_change_directory(project, server):
    server.delay = 0.05
    project.write(
        "cases/conftest.py",
        "import pytest\n"
        "@pytest.fixture(autouse=True)\n"
        "def elsewhere(monkeypatch, tmp_path):\n"
        "    monkeypatch.chdir(tmp_path)\n",
    )
    assert project.pytest(*GATED, "--workers=4").returncode == 0
    assert len(list(project.folder.glob("cases/cassettes/*/*.json"))) == len(server.requests) == 30


def test_a_teams_own_cassette_never_records_our_calls(project, server):
    server.delay = 0.05
    project.write(
        "cases/test_own.py",
        "import pytest, time\n"
        "@pytest.mark.vcr\n"
        "def test_other():\n"
        "    time.sleep(0.5)\n"
        "@pytest.mark.vcr\n"
        "def test_with_ours(smoking_result):\n"
        "    assert smoking_result.outcome == 'ok'\n",
    )
    done = project.pytest(*GATED, "--record-mode=once", "--workers=2")
    assert done.returncode == 0, done.output
    assert len(server.requests) == 30
    assert not list(project.folder.rglob("*.yaml"))


def test_a_call_asked_for_inside_a_teams_cassette_is_refused(project, server):
    project.write(
        "cases/test_own.py",
        "import pytest\n"
        "@pytest.mark.vcr\n"
        "def test_own(smoking_lookup):\n"
        "    assert 'would record the API key' in smoking_lookup('P1').error\n",
    )
    assert (
        "1 passed" in project.pytest("cases/test_own.py", "--provider=openai", "--record-mode=once").last_line
    )
    assert not server.requests
