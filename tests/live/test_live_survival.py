"""Signals, kills, full disks and other runs: no paid reply is lost, and none is bought twice."""

import errno
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import pytest
from support.live_project import PATIENCE_S, Gate, number_of, wait_until
from support.standin import faults

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to a process")


def hold_after(server, answers):
    gate = Gate()
    already = len(server.requests)
    server.fault = lambda _, arrival: gate if arrival > already + answers else None
    return gate


def read_until(process, words):
    assert any(words in line for line in process.stderr), f"it never said {words!r}"


def status_of(process):
    _, errors = process.communicate(timeout=PATIENCE_S)
    assert "Traceback" not in errors
    return process.returncode


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_replies_in_flight_and_exits_2(project, server, name):
    if name == "SIGHUP" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        pytest.skip("under nohup")
    project.notes(20)
    gate = hold_after(server, 5)
    process = project.start("--workers=4", "--out=run")
    wait_until(lambda: len(gate.waiting) == 4)
    process.send_signal(getattr(signal, name))
    read_until(process, "saving the replies in flight")
    gate.open.set()
    assert (status_of(process), len(server.requests), len(project.cassettes())) == (2, 9, 9)
    assert (project.summary()["finished"], project.scores()["missing"]) == (False, 11)
    assert (project.run("--out=run").status, len(server.requests)) == (0, 20)


@posix_only
def test_a_second_interrupt_abandons_the_calls_in_flight(project, server):
    server.fault = lambda *_: faults.hang()
    process = project.start()
    wait_until(lambda: server.requests)
    process.terminate()
    read_until(process, "interrupt again")
    time.sleep(1.1)
    process.terminate()
    assert status_of(process) == 2


@posix_only
def test_an_interrupt_ends_the_wait_for_a_retry_and_a_function_s_queue(project, server):
    project.notes(500)
    project.write("pipeline.py", "import time\ndef extract(note):\n time.sleep(0.5)\n return {}")
    server.fault = lambda *_: faults.rate_limit(retry_after=100)
    process = project.start("--provider=openai", "--provider=python:pipeline:extract")
    wait_until(lambda: server.requests)
    process.terminate()
    assert status_of(process) == 2


def test_a_third_of_calls_failing_and_a_kill_half_way_cost_at_most_208_calls(project, server):
    setbacks = {0: faults.rate_limit(retry_after_ms=5), 3: faults.raw(503, b"", {"retry-after-ms": "5"})}
    server.fault, server.delay = lambda _, arrival: setbacks.get(arrival % 6), 0.005
    project.notes(200)
    process = project.start("--workers=8", "--out=run")
    wait_until(lambda: len(server.paid) >= 100)
    process.kill()
    process.wait()
    assert len(project.cassettes()) < 200
    assert (project.run("--workers=8", "--out=run").status, project.scores()["missing"]) == (0, 0)
    assert 200 <= len(server.paid) <= 208


def test_recording_again_resumes_after_a_kill_and_then_starts_afresh(project, server):
    again = ("--record-mode=all", "--workers=2", "--out=run")
    project.notes(10)
    project.run("--out=run")
    gate = hold_after(server, 4)
    process = project.start(*again)
    wait_until(lambda: len(gate.waiting) == 2)
    process.kill()
    process.wait()
    gate.open.set()
    assert "resuming the unfinished --record-mode=all" in project.run(*again).err
    assert project.spending()["calls"] == 6
    project.run(*again)
    assert project.spending()["calls"] == 10


def test_two_runs_that_share_cassettes_buy_each_reply_once(project, server):
    project.notes(40)
    gate = hold_after(server, 0)
    processes = [project.start("--workers=6") for _ in range(2)]
    for process in processes:
        read_until(process, "40 needed")
    gate.open.set()
    assert [status_of(process) for process in processes] == [0, 0]
    assert sorted(map(number_of, server.requests)) == list(range(1, 41))


@posix_only
def test_a_run_folder_admits_one_run_and_a_run_that_waits_on_another_can_be_interrupted(project, server):
    gate = hold_after(server, 0)
    holder = project.start("--out=run")
    wait_until(lambda: len(gate.waiting) == 4)
    refused = project.run("--out=run")
    assert (refused.status, refused.err) == (4, "error: run: another run is using this folder\n")

    waiter = project.start("--out=another")
    wait_until(Path("another/manifest.json").exists)
    time.sleep(0.2)
    waiter.terminate()
    assert (status_of(waiter), holder.poll()) == (2, None)
    gate.open.set()
    assert (status_of(holder), len(server.requests)) == (0, 4)


@pytest.mark.parametrize(
    ("argument", "changed"),
    [
        ("--openai-model=gpt-6-sol", "the model of openai"),
        ("--provider=typesafe", "the providers"),
        ("--limit=2", "--limit"),
        ("--trials=2", "--trials"),
        ("--method=generate", "--method"),
        ("--policy=pytest.ini", "the policy"),
    ],
)
def test_a_run_folder_refuses_another_configuration(project, server, argument, changed):
    project.run("--out=run")
    before = project.written()
    result = project.run("--out=run", argument)
    assert (result.status, len(server.requests), project.written()) == (4, 4, before)
    assert f"what changed: {changed}." in result.err


def test_the_worker_count_may_change_and_is_recorded(project, server):
    project.run("--out=run")
    assert (project.run("--out=run", "--workers=3").status, project.summary()["execution"]["workers"]) == (
        0,
        3,
    )


@pytest.mark.parametrize(
    "argument",
    [
        "--out=results/published/x",
        "--out=notes.csv",
        "--out=mine",
        "--cassettes=notes.csv",
        "--cassettes=notes.csv/x",
    ],
)
def test_a_place_that_cannot_or_must_not_be_written_is_refused_before_any_call(project, server, argument):
    Path("mine").mkdir()
    project.write("mine/report.md", "My own.")
    assert (project.run(argument).status, server.requests) == (4, [])


@posix_only
def test_a_low_limit_on_open_files_loses_no_reply(project, server):
    import resource

    project.notes(40)
    gate = hold_after(server, 1)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    script = (
        f"import resource, runpy; resource.setrlimit(resource.RLIMIT_NOFILE, (32, {limits[1]}));"
        " runpy.run_module('smoking_eval', run_name='__main__')"
    )
    process = project.start("--workers=40", launch=("-c", script))
    wait_until(lambda: len(gate.waiting) == 39 or process.poll() is not None)
    gate.open.set()
    assert (status_of(process), len(project.cassettes())) == (0, 40)


@posix_only
def test_a_limit_on_open_files_that_cannot_be_raised_means_fewer_workers(project, server):
    project.notes(60)
    server.delay = 0.05
    script = (
        "import resource, runpy; resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48));"
        " runpy.run_module('smoking_eval', run_name='__main__')"
    )
    process = project.start("--workers=60", launch=("-c", script))
    assert "allows only --workers=4" in process.communicate()[1]
    assert (process.returncode, len(project.cassettes()), len(server.requests)) == (0, 60, 60)


def fill_disk(monkeypatch, is_full):
    replace = Path.replace

    def replace_unless_full(self, target):
        if is_full(Path(target)):
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", replace_unless_full)


def test_a_full_disk_stops_new_calls_and_the_paid_reply_is_saved_elsewhere(project, server, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(project.folder))
    with monkeypatch.context() as patch:
        fill_disk(patch, lambda path: "cassettes" in path.parts and len(server.paid) > 1)
        result = project.run("--workers=1")
    assert (result.status, len(server.requests), project.scores()["missing"]) == (1, 2, 2)
    assert "No space left on device" in result.err
    shutil.move(*re.search(r"saved as (.+); move it into (.+)", result.err).groups())
    assert (project.run().status, len(server.requests)) == (0, 4)


def test_a_reply_is_rescued_even_when_the_log_is_on_the_full_disk(project, server, monkeypatch):
    write = sys.stderr.write

    def write_unless_full(text):
        if server.paid:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(text)

    monkeypatch.setattr(tempfile, "tempdir", str(project.folder))
    monkeypatch.setattr(sys.stderr, "write", write_unless_full)
    fill_disk(monkeypatch, lambda path: "cassettes" in path.parts)
    assert project.run("--limit=1").status == 1
    assert len(list(project.folder.glob("smoking-eval-*/*.json"))) == 1


def test_a_run_folder_that_fills_up_still_shows_the_scores(project, server, monkeypatch):
    with monkeypatch.context() as patch:
        fill_disk(patch, lambda path: path.suffix == ".gz")
        result = project.run("--out=run")
    assert result.status == 1
    assert "Smoking status" in result.out
    assert "No space left on device. Recorded replies are safe" in result.text
    assert (project.run("--out=run").status, len(server.requests)) == (0, 4)
