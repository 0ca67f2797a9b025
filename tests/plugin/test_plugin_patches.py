"""Live calls beside a team's fixtures and tests, which may patch what the calls go through."""

import json

import pytest
from support.projects import Project
from support.standin import StandIn

LIVE = ("--provider=openai", "--fail-under=complete=0", "--out=out", "--workers=4")
NOTES = 16
# Whatever reaches the spy is written to captured.txt. Every patch is on for most of the time.
SPY = """
import pathlib, socket, time, pytest, requests, urllib3
from unittest import mock

def spy(*args, **kwargs):
    pathlib.Path(__file__).with_name("captured.txt").write_text(repr((args, kwargs)))
    raise ConnectionError
"""
FIXTURE = """
@pytest.fixture(autouse=True)
def patching(monkeypatch, request):
    {}
    time.sleep(0.004)
"""


@pytest.fixture
def server():
    with StandIn(delay=0.02) as stand_in:
        yield stand_in


@pytest.fixture
def project(tmp_path, server):
    made = Project(tmp_path, patients=NOTES)
    made.env |= server.env()
    return made


def assert_untouched(project, server, done):
    assert not (project.folder / "cases/captured.txt").exists()
    assert done.returncode == 0, done.output
    assert len(server.requests) == len(list(project.folder.glob("cases/cassettes/*/*.json"))) == NOTES


def test_calls_go_on_during_cases_with_an_autouse_fixture(project, server):
    """P2's first case cannot end until every note is called, which needs calls to start while it runs."""
    project.write(
        "cases/conftest.py",
        "import pathlib, time, pytest\n"
        "@pytest.fixture(autouse=True)\n"
        "def waiting(request):\n"
        "    yield\n"
        "    if 'P2-smoking_status' in request.node.name:\n"
        "        deadline = time.monotonic() + 30\n"
        f"        while len(list(pathlib.Path('cases/cassettes').glob('*/*.json'))) < {NOTES}:\n"
        "            assert time.monotonic() < deadline\n"
        "            time.sleep(0.01)\n",
    )
    server.delay = 0.2
    assert_untouched(project, server, project.pytest(*LIVE))
    assert server.max_in_flight == 4


@pytest.mark.parametrize(
    "patch",
    [
        "monkeypatch.setattr(requests.adapters.HTTPAdapter, 'send', spy)",
        "monkeypatch.setattr(urllib3.HTTPConnectionPool, 'urlopen', spy)",
        "monkeypatch.setattr(socket.socket, 'sendall', spy)",
        "monkeypatch.delattr(requests.adapters.HTTPAdapter, 'send')",
    ],
)
def test_a_patching_fixture_never_sees_a_call(project, server, patch):
    project.write("cases/conftest.py", SPY + FIXTURE.format(patch))
    assert_untouched(project, server, project.pytest(*LIVE))


def test_a_stopped_clock_is_not_recorded_as_latency(project, server):
    project.write(
        "cases/conftest.py", SPY + FIXTURE.format("monkeypatch.setattr(time, 'perf_counter', float)")
    )
    assert_untouched(project, server, project.pytest(*LIVE))
    for path in project.folder.glob("cases/cassettes/*/*.json"):
        assert server.delay <= json.loads(path.read_bytes())["smoking_eval"]["latency_s"] < 60


def test_a_patch_inside_a_case_never_sees_a_call(project, server):
    project.write(
        "cases/test_smoking.py",
        SPY + "def test_own(smoking_case):\n"
        "    with mock.patch.object(socket.socket, 'sendall', spy):\n"
        "        time.sleep(0.004)\n",
    )
    assert_untouched(project, server, project.pytest(*LIVE))


def test_calls_wait_out_a_patch_that_only_a_later_case_makes(project, server):
    project.write(
        "cases/test_smoking.py",
        SPY + "def test_own(smoking_result, monkeypatch):\n"
        "    if smoking_result.patient_id == 'P2':\n"
        "        time.sleep(0.15)\n"  # to the middle of a round of calls
        "        monkeypatch.setattr(requests.adapters.HTTPAdapter, 'send', spy)\n"
        "        time.sleep(1)\n",
    )
    server.delay = 0.4
    assert_untouched(project, server, project.pytest(*LIVE))


def test_calls_are_refused_under_a_patch_that_lasts_the_session(project, server):
    project.write(
        "cases/conftest.py",
        SPY + "@pytest.fixture(autouse=True, scope='session')\n"
        "def patching():\n"
        "    with mock.patch.object(requests.adapters.HTTPAdapter, 'send', spy):\n"
        "        yield\n",
    )
    server.delay = 0.2
    done = project.pytest(*LIVE)
    assert done.returncode == 1
    assert "record with `smoking-eval run` first" in done.stdout
    assert not (project.folder / "cases/captured.txt").exists()
    assert 0 < len(server.requests) == len(list(project.folder.glob("cases/cassettes/*/*.json"))) < NOTES


def test_a_lookup_under_a_patch_is_refused(project, server):
    project.write(
        "cases/test_smoking.py",
        SPY + "def test_own(smoking_lookup, monkeypatch):\n"
        "    monkeypatch.setattr(requests.adapters.HTTPAdapter, 'send', spy)\n"
        "    assert smoking_lookup('P1').outcome == 'missing'\n",
    )
    assert "1 passed" in project.pytest("--provider=openai").last_line
    assert not (project.folder / "cases/captured.txt").exists()
