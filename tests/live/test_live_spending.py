"""Tiers, overruns, `smoking_eval.extract` inside a run, and replies that must not be bought again."""

import json
import signal
import sys
import threading

import pytest
from msgspec.structs import replace
from support.live_project import only_for
from support.standin import Tokens, faults

from smoking_eval.calls.cassette_file import read_file, write_file
from smoking_eval.providers.base import Usage

SPEC, NESTED = "python:pipeline:extract", "smoking_eval.extract(openai)"
DIRECT = "import smoking_eval\ndef extract(note): return smoking_eval.extract(note, provider='openai')"
THREADED = """
import smoking_eval
from concurrent.futures import ThreadPoolExecutor
def extract(note):
    with ThreadPoolExecutor() as pool:
        return pool.submit(smoking_eval.extract, note, provider='openai').result()
"""
USAGE = Tokens(input=2000, output=3000)  # $0.10 for chat-latest, whose worst case is about $0.17


@pytest.mark.parametrize(
    ("spec", "tokens", "served", "usd"),
    [
        ("anthropic:claude-haiku-5-5", Tokens(100_000, 0), {}, 0.01),
        ("anthropic:claude-haiku-5-5", Tokens(60_000, 1000, cached=60_000), {}, 0.0355),
        ("openai:gpt-6-sol", Tokens(300_000, 1000), {}, 1.215),
        ("openai:gpt-6-sol", Tokens(20_000, 1000), {"service_tier": "default"}, 0.05),
        ("openai:gpt-6-sol", Tokens(20_000, 1000), {"service_tier": "priority"}, 0.1),
        ("openai:gpt-6-sol", Tokens(300_000, 1000), {"service_tier": "flex"}, 0.6075),
        ("openai:chat-latest", Tokens(20_000, 1000), {"service_tier": "priority"}, None),
        ("fast", Tokens(10_000, 1000), {}, 0.12),
        ("azure", Tokens(0, 0, cache_write=40_000), {}, 0.1),
        *((spec, Tokens(0, 0), {}, None) for spec in ("openai", "anthropic", "typesafe", "openai-decisions")),
    ],
)
def test_a_call_costs_what_its_maker_bills(project, server, spec, tokens, served, usd):
    project.configure(
        "[smoking-eval.provider.fast]\ntype = anthropic\nmodel = claude-opus-5-5\n"
        'parameters = {"speed": "fast"}\n'
        f"[smoking-eval.provider.azure]\nurl = {server.url}?api-version=1\nmodel = ward\n"
        'price = {"input": 2, "output": 10}'
    )
    server.usage, server.fault = tokens, lambda *_: faults.amended(**served)
    for _ in range(2):
        assert project.run(f"--provider={spec}", "--limit=1").status == 0
        assert project.records()[0].get("usd") == pytest.approx(usd)
    assert len(server.requests) == 1


def test_the_budget_reserves_at_the_tier_asked_for(project, server):
    section = '[smoking-eval.provider.quick]\ntype = openai\nparameters = {"service_tier": "priority"}'
    project.configure(section)
    assert "no room" in project.run("--provider=quick:gpt-6-sol", "--max-cost=0.1").text
    assert "a price for the service tier" in project.run("--provider=quick", "--max-cost=9").text
    assert server.requests == []
    assert project.run("--provider=openai:gpt-6-sol", "--max-cost=0.1").status == 0


def test_zero_counts_that_an_earlier_release_recorded_as_free_are_unknown(project, server):
    server.usage = Tokens(0, 0)
    project.run("--limit=1")
    (path,) = project.cassettes()
    write_file(path, replace(read_file(path), usage=Usage(), usd=0.0))
    project.run("--limit=1")
    assert (project.records()[0].get("usd"), len(server.requests)) == (None, 1)


def test_an_overrun_is_reported(project, server):
    server.usage = Tokens(input=100_000, output=0)
    assert "$0.30 over --max-cost" in project.run("--max-cost=0.2").text
    assert (project.spending()["over_budget_usd"], len(server.requests)) == (0.3, 1)
    assert "over --max-cost" in (project.out / "report.md").read_text("utf-8").replace("\\", "")


@pytest.mark.parametrize(("source", "usd"), [(DIRECT, 0.1), (THREADED, None)])
def test_extract_in_a_provider_keeps_to_the_runs_budget_and_mode(project, server, source, usd):
    project.write("pipeline.py", source)
    server.usage = USAGE
    assert "cannot know what your own code will" in project.run(f"--provider={SPEC}", "--dry-run").text
    assert "--record-mode=none forbids" in project.run(f"--provider={SPEC}", "--record-mode=none").text
    assert server.requests == []
    result = project.run(f"--provider={SPEC}", "--max-cost=0.3", "--workers=4")
    assert (result.status, len(server.requests), project.spending(NESTED)["spent_usd"]) == (1, 2, 0.2)
    assert f"Spent this time, {NESTED}: $0.20; 2 calls made" in result.text
    assert project.run(f"--provider={SPEC}", "--cassettes=elsewhere").status == 0
    assert len(server.requests) == 4
    assert [record.get("usd") for record in project.records()] == [usd] * 4


def test_extract_makes_no_call_while_a_dry_run_loads_the_provider(project, server):
    project.write("pipeline.py", DIRECT + "\nextract('A warm-up note.')")
    assert "dry-run is set" in project.run(f"--provider={SPEC}", "--dry-run").text
    assert server.requests == []


def test_the_configured_budget_holds_for_all_of_a_programs_calls(project, server):
    project.configure("max-cost = 0.3")
    server.usage = USAGE
    program = "import smoking_eval\nfor n in range(4): smoking_eval.extract(f'Room {n}.', provider='openai')"
    _, errors = project.start(launch=("-c", program)).communicate()
    assert "NoAnswerError: openai: not called: --max-cost=0.3 has no room" in errors
    assert len(server.requests) == 2


def test_a_whole_reply_in_a_temporary_file_is_used_and_a_part_is_not(project, server):
    project.run()
    whole, part = (path.rename(path.with_name(f".{path.name}.7-8.tmp")) for path in project.cassettes()[:2])
    part.write_bytes(part.read_bytes()[:200])
    assert project.run().status == 0
    assert (len(server.requests), len(project.cassettes()), whole.exists()) == (5, 4, False)


def test_a_git_lfs_pointer_says_how_to_get_the_cassette(project, server):
    project.run()
    project.cassettes()[0].write_text("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n")
    result = project.run()
    assert (result.status, len(server.requests)) == (4, 4)
    assert "git lfs pull" in result.text
    assert "delete" not in result.text


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("mode", ["once", "all"])
def test_an_interrupted_extract_resumes_with_the_same_command(project, server, mode):
    def interrupt(server, request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        server.closing.wait(0.2)
        return server.answer(request)

    command = [
        "extract",
        "notes.csv",
        "--provider=openai",
        "--workers=1",
        "--out=a.jsonl",
        f"--record-mode={mode}",
    ]
    server.fault = lambda _, arrival: interrupt if arrival == 2 else None
    assert (project.command(*command).status, len(server.requests)) == (2, 2)
    assert (project.command(*command).status, len(server.requests)) == (0, 4)
    rows = map(json.loads, (project.folder / "a.jsonl").read_text("utf-8").splitlines())
    assert [bool(row.get("error")) for row in rows] == [False] * 4
    assert project.command(*command).status == 4


def test_an_unfinished_extract_that_was_corrected_is_not_overwritten(project, server):
    command = ["extract", "notes.csv", "--provider=openai", "--out=a.csv"]
    server.fault = only_for(2, faults.too_long())
    assert [project.command(*command).status for _ in range(2)] == [1, 1]
    project.write("a.csv", "corrected")
    assert "may hold corrections" in project.command(*command).text


def test_running_out_of_threads_advises_fewer_workers(project, server, monkeypatch):
    start = threading.Thread.start

    def start_two(thread):
        if thread.name == "smoking-eval_2":
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_two)
    server.delay = 0.1
    result = project.run("--workers=50")
    assert result.status == 4
    assert "use fewer --workers than 50" in result.text
    assert len(project.cassettes()) == len(server.paid) < 4
