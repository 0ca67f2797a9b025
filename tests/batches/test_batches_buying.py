"""--batch through each way in: prices, cassettes, limits and the failures of single lines."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import symptomcheck_runs as runs
from support.live_project import first, number_of, only_for
from support.standin import ACCOUNT, KEY, Reply, faults

from smoking_eval.calls.batches import buyer, buying
from smoking_eval.providers.registry import BATCH_APIS

# 1,000 tokens in and 50 out, at half of chat-latest's and claude-sonnet-5's rates.
USD = {"openai": 0.00325, "anthropic": 0.00125}


def sizes(server):
    return [len(batch.lines) for batch in server.batches]


def bought(server):
    return sorted(map(number_of, server.paid))


def test_replies_are_recorded_at_half_price_with_no_latency(project, server, maker):
    done = project.run(f"--provider={maker}", "--batch")
    assert done.status == 0, done.text
    assert sizes(server) == [4]
    assert bought(server) == [1, 2, 3, 4]
    spent = project.spending(maker)
    assert (spent["calls"], spent["replayed"], spent["spent_usd"]) == (4, 0, pytest.approx(4 * USD[maker]))
    assert project.scores(maker)["latency_s"]["mean"] is None
    assert done.err.index("stores a batch's notes") < done.err.index("sent batch")
    assert ("outside its HIPAA terms" in done.text) == (maker == "anthropic")
    assert server.stored == []
    assert not list(Path("cases").rglob("batches*"))
    assert KEY not in project.written()
    assert ACCOUNT not in project.written()

    assert project.run(f"--provider={maker}").status == 0
    assert len(server.paid) == 4
    assert project.spending(maker)["replayed"] == 4
    assert project.scores(maker)["cost"]["usd"] == pytest.approx(4 * USD[maker])


def test_a_batch_holds_only_what_live_calls_left_and_the_same_bodies(project, server, maker):
    project.run(f"--provider={maker}", "--limit=1")
    assert "known for only 1 of 4" in project.run(f"--provider={maker}", "--batch").text
    assert sizes(server) == [3]
    assert project.spending(maker)["replayed"] == 1
    project.run(f"--provider={maker}", "--record-mode=new_episodes")
    assert bought(server) == [1, 2, 3, 4]


@pytest.mark.parametrize("command", [["extract"], ["screen", "--as-of=2026-01-01"]])
def test_extract_and_screen_buy_in_batches(project, server, command):
    done = project.command(*command, "notes.csv", "--provider=anthropic", "--batch", "--out=rows.csv")
    assert done.status == 0, done.text
    assert sizes(server) == [4]
    assert len(server.paid) == 4
    assert "MRN0004" in Path("rows.csv").read_text(encoding="utf-8")


def test_pytest_buys_in_batches_unless_the_network_is_blocked(project, server):
    project.write("conftest.py", 'pytest_plugins = ["smoking_eval.plugin"]\n')
    project.write("test_fields.py", "def test_field(smoking_case):\n    pass\n")
    command = [sys.executable, "-m", "pytest", "--provider=openai", "--batch"]
    blocked = subprocess.run([*command, "--block-network"], capture_output=True, text=True, check=False)
    assert "--block-network" in blocked.stdout + blocked.stderr
    assert server.steps == []
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert sizes(server) == [4]
    assert "4 calls made, 0 replayed" in done.stdout


def test_a_cascade_batches_both_of_its_models(project, server):
    project.configure("[smoking-eval.provider.both]\ntype = cascade\nfirst = openai\nthen = anthropic")
    server.fault = lambda request, _: (
        faults.refusal() if (request.format, number_of(request)) == ("openai", 2) else None
    )
    done = project.run("--provider=both", "--batch")
    assert done.status == 0, done.text
    assert [batch.maker for batch in server.batches] == ["openai", "anthropic"]
    assert sum(sizes(server)) == len(server.paid)
    assert 2 in [number_of(request) for request in server.paid if request.format == "anthropic"]


def test_a_dry_run_shows_both_prices(project, server):
    plain, batch = project.run("--dry-run").text, project.run("--dry-run", "--batch").text
    half, live = re.search(r"about (\S+) with --batch, (\S+) without", plain).groups()
    assert float(half[1:]) == pytest.approx(float(live[1:]) / 2, rel=0.1)
    assert f"estimated cost {live}" in plain
    assert f"{live} without" in batch
    assert f"estimated cost {half} in batches" in batch
    assert server.steps == []


def test_what_has_no_batch_api_is_named_before_anything_is_sent(project, server):
    done = project.run("--provider=openai", "--provider=typesafe", "--provider=openai-decisions", "--batch")
    assert done.status == 4
    assert "no batch API for typesafe, openai-decisions" in done.text
    assert server.steps == server.requests == []
    project.run("--provider=typesafe")
    assert project.run("--provider=openai", "--provider=typesafe", "--provider=rules", "--batch").status == 0


def test_symptomcheck_is_refused(project, server):
    runs.write_vignettes(runs.vignette(*each) for each in enumerate(runs.DIAGNOSES))
    done = project.command("symptomcheck", "--file=v.jsonl", f"--doctor_llm={runs.DOCTOR}", "--batch")
    assert done.status == 4
    assert "SymptomCheck cannot use a batch API" in done.text
    assert server.steps == server.requests == []


def test_record_modes_hold(project, server):
    assert project.run("--batch", "--record-mode=none").status == 1
    assert server.steps == []
    project.run()
    assert project.run("--batch", "--record-mode=all").status == 0
    assert sizes(server) == [4]
    assert {record["latency_s"] for record in project.records()} == {None}


def test_the_budget_reserves_each_batchs_worst_case(project, server):
    # A request's worst case is near $0.09, and it costs $0.00325.
    assert project.run("--batch", "--max-cost=0.2").status == 0
    assert sizes(server) == [2, 2]
    project.notes(5)
    done = project.run("--batch", "--max-cost=0.05")
    assert done.status == 1
    assert "--max-cost=0.05 has no room" in done.text
    assert len(server.batches) == 2


@pytest.mark.parametrize("limit", ["requests", "bytes", "memory"])
def test_batches_are_split_at_the_limits(project, server, monkeypatch, limit):
    if limit == "requests":
        monkeypatch.setattr(BATCH_APIS["openai"], "most_requests", 3)
    else:
        monkeypatch.setattr(
            *((buyer, "MOST_BYTES", 20_000) if limit == "bytes" else (buying, "MOST_AT_ONCE", 3))
        )
    assert project.run("--batch").status == 0
    assert len(server.batches) == 2
    assert bought(server) == [1, 2, 3, 4]
    assert limit != "bytes" or all(len(upload["file"]) <= 20_000 for upload in server.uploads)


def test_a_full_queue_gets_smaller_batches_in_turn(project, server):
    project.notes(7)
    server.queue = 2
    assert project.run("--batch").status == 0
    assert sizes(server) == [7, 4, 2, 2, 2, 1]
    assert bought(server) == list(range(1, 8))
    assert not server.stored


def test_a_queue_with_no_room_at_all_stops_the_run(project, server):
    server.queue = 0
    done = project.run("--batch")
    assert done.status == 1
    assert "even for a batch of one" in done.text
    assert not server.stored


@pytest.mark.parametrize("state", ["expired", "cancelled"])
def test_finished_lines_of_a_batch_cut_short_are_kept(project, server, maker, state):
    def around(step, act):
        if step == "poll":
            server.end(state, run=3)
        return act()

    server.slow, server.around = True, around
    assert project.run(f"--provider={maker}", "--batch").status == 0
    assert sizes(server) == [4, 1]
    assert bought(server) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("fault", "batches", "error"),
    [
        (first(1, faults.overloaded()), [4, 1], None),
        (only_for(2, faults.overloaded()), [4, 1, 1], "HTTP 5"),
        (only_for(2, faults.too_long()), [4], "too long for the model"),
        (only_for(2, faults.bad_schema()), [4], "the request was rejected"),
        (only_for(2, faults.quota()), [4], "out of credit"),
    ],
)
def test_a_line_is_sent_again_only_where_a_live_call_would_be(project, server, maker, fault, batches, error):
    server.fault = fault
    done = project.run(f"--provider={maker}", "--batch")
    assert (done.status, sizes(server)) == (1 if error else 0, batches)
    errors = [record["error"] for record in project.records() if record.get("error")]
    assert [error in each for each in errors] == ([True] if error else [])
    assert "Room 2" not in json.dumps(project.summary())


def test_a_refused_api_key_leaves_nothing_behind(project, server, maker):
    server.around = lambda step, act: Reply(401, {"error": {"message": f"Incorrect API key: {KEY}"}})
    done = project.run(f"--provider={maker}", "--batch")
    assert done.status == 1
    assert f"check {maker.upper()}_API_KEY" in done.text
    assert KEY not in done.text
    assert len(server.steps) == 1
    assert not list(Path("cases").rglob("batches*"))
