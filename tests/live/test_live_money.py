"""Prices, estimates and the budget."""

import json
import socket

import pytest
from support.live_project import first
from support.standin import KEY, Tokens, faults

# $0.02 a call at chat-latest's prices, and less than any request's worst case.
USAGE, CALL_USD = Tokens(input=1000, output=500), 0.02


@pytest.mark.parametrize(
    ("spec", "per_million"),
    [
        ("openai:gpt-6-sol", 1000 * 2 + 400 * 0.2 + 200 * 2.5 + 100 * 10),
        ("openai:chat-latest", (1000 + 200) * 5 + 400 * 0.5 + 100 * 30),
        ("anthropic:claude-haiku-4-5", 1000 * 1 + 400 * 0.1 + 200 * 1.25 + 100 * 5),
        ("openai-decisions", 1000 * 0.1 + 400 * 0.01 + 200 * 0.125),
        ("typesafe", 1600 * 0.042),
        ("compatible:local", 0),
    ],
)
def test_cached_and_reasoning_tokens_are_charged_once(project, server, spec, per_million):
    server.usage = Tokens(input=1000, cached=400, cache_write=200, output=100, reasoning=60)
    project.run(f"--provider={spec}", "--limit=1")
    assert project.scores(spec)["cost"]["usd"] == pytest.approx(per_million / 1e6)


def test_own_prices_lie_over_the_bundled_ones_and_a_replay_keeps_the_price_paid(project, server):
    project.write("own.json", '{"models": {"Chat-Latest": {"input": 1, "output": 0}}}')
    both = ("--provider=openai", "--provider=typesafe")
    for arguments in (("--pricing=own.json", *both), both):
        project.run(*arguments)
        assert [project.scores(spec)["cost"]["usd"] for spec in ("openai", "typesafe")] == [0.004, 0.000168]


def test_a_model_with_no_price_is_refused_with_lines_that_work(project, server):
    result = project.run("--provider=openai", "--provider=openai:new-model")
    assert (result.status, server.requests) == (4, [])
    project.write("own.json", next(line for line in result.err.splitlines() if line.startswith("  {")))
    assert project.run("--provider=openai:new-model", "--pricing=own.json").status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ('{"m": {"input": 1, "output": 2}}', 'expected {"models"'),
        ('{"models": {"m": {"input": 1}}}', "missing required field `output`; a price is"),
        ('{"models": {"m": {"input": "1", "output": 2}}}', "no quotes"),
        ('{"models": {"m": {"input": -1, "output": 2}}}', "0 or more"),
        ('{"models": {"m": {"input": NaN, "output": 2}}}', "0 or more"),
        ('{"models": {"m": {"input": 1, "output": 2, "cached": 1}}}', "unknown field `cached`"),
        ('{"models": {"m": "free", "M": "free"}}', "priced twice"),
        ('{"format": 2, "models": {}}', "upgrade"),
    ],
)
def test_a_bad_price_file_is_refused(project, server, text, message):
    project.write("own.json", text)
    result = project.run("--pricing=own.json")
    assert (result.status, server.requests) == (4, [])
    assert "own.json" in result.err
    assert message in result.err


def test_a_billed_failure_is_part_of_the_cost(project, server):
    server.usage, server.fault = USAGE, first(2, faults.error_in_200(with_usage=True))
    for _ in ("live", "replayed"):
        project.run("--limit=1")
        assert project.scores()["cost"]["usd"] == 3 * CALL_USD


def test_a_reply_with_no_usage_has_an_unknown_cost_not_a_free_one(project, server):
    server.fault = lambda *_: faults.no_usage()
    assert (project.run().status, project.scores()["cost"]["usd"]) == (0, None)


def test_a_dry_run_needs_no_key_and_no_network_and_writes_nothing(project, server, monkeypatch):
    project.run("--limit=1")
    before = set(project.folder.rglob("*"))
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("TYPESAFE_API_KEY")
    monkeypatch.setattr(socket.socket, "connect", None)
    result = project.run("--provider=openai", "--provider=typesafe", "--provider=rules", "--dry-run")
    host = server.url.removeprefix("http://")
    assert (result.status, set(project.folder.rglob("*"))) == (0, before)
    assert f"openai: notes go to {host}; 1 calls recorded, 3 needed; estimated cost $0.0" in result.out
    assert f"typesafe: notes go to {host}; 0 calls recorded, 4 needed" in result.out
    assert "rules: runs on this machine" in result.out


def test_the_estimate_follows_the_size_of_the_requests(project, server):
    project.notes(60)
    line = project.run("--dry-run").out.splitlines()[-1]
    assert line in project.run().err
    sent = sum(int(request.headers["content-length"]) for request in server.requests)
    assert float(line.rpartition("$")[2]) == pytest.approx((sent / 4 * 5 + 60 * 100 * 30) / 1e6, abs=0.01)


def test_show_request_prints_what_is_then_sent(project, server):
    shown = project.run("--show-request=MRN0001")
    assert (shown.status, server.requests) == (0, [])
    project.run("--limit=1")
    assert json.loads(shown.out) == server.requests[0].body
    assert KEY not in shown.text


@pytest.mark.parametrize(
    "arguments", [("--show-request=nobody",), ("--show-request=MRN0001", "--provider=rules")]
)
def test_show_request_says_when_there_is_nothing_to_show(project, arguments):
    assert project.run(*arguments).status == 4


@pytest.mark.parametrize("workers", [1, 12, 64])
def test_one_budget_is_mostly_spent_and_never_passed(project, server, workers):
    server.usage, server.delay = USAGE, 0.002
    project.notes(60)
    project.write("own.json", '{"models": {"twin": {"input": 5, "output": 30}}}')
    arguments = ("--provider=openai", "--provider=anthropic:twin", "--pricing=own.json")
    result = project.run(*arguments, "--max-cost=1", f"--workers={workers}")
    assert 0.5 < len(server.paid) * CALL_USD <= 1
    assert (result.status, len(project.cassettes())) == (1, len(server.paid))
    assert "--max-cost=1 has no room" in result.text


def test_the_budget_holds_when_every_call_costs_its_worst(project, server):
    def runs_to_the_cap(server, request):
        server.usage = Tokens(input=2000, output=request.body["max_completion_tokens"])
        return faults.cut_off()(server, request)

    server.fault, server.delay = lambda *_: runs_to_the_cap, 0.02
    project.notes(30)
    project.run("--max-cost=1")
    assert 0.5 < len(server.paid) * (2000 * 5 + 4096 * 30) / 1e6 <= 1


def test_the_budget_holds_when_the_server_bills_more_than_the_request_allows(project, server):
    server.usage, server.delay = Tokens(input=60_000, output=0), 0.02
    project.notes(30)
    project.run("--max-cost=1")
    assert len(server.paid) == 3


@pytest.mark.parametrize(
    "fault", [faults.error_in_200(with_usage=True), faults.truncated(), faults.no_usage()]
)
def test_calls_that_fail_or_hide_their_cost_use_up_the_budget(project, server, fault):
    server.usage, server.fault = Tokens(input=0, output=4000), lambda *_: fault
    project.notes(30)
    assert project.run("--max-cost=1").status == 1
    assert 0.5 < len(server.requests) * 0.12 <= 1


def test_refused_calls_and_replays_cost_no_budget(project, server):
    server.fault = lambda _, arrival: faults.overloaded() if arrival % 2 else None
    assert project.run("--max-cost=0.25").status == 0
    assert project.run("--max-cost=0").status == 0


def test_a_budget_too_small_for_one_call_spends_nothing(project, server):
    result = project.run("--max-cost=0.01", "--provider=openai", "--provider=compatible:local")
    assert (result.status, {request.format for request in server.requests}) == (1, {"compatible"})
    assert "no room for a call of up to $0.1" in result.text


def test_a_budget_needs_a_cap_on_output(project, server):
    project.configure(
        '[smoking-eval.provider.open]\ntype = openai\nparameters = {"max_completion_tokens": null}'
    )
    result = project.run("--provider=open", "--max-cost=1")
    assert (result.status, server.requests) == (4, [])
    assert "needs a cap on output tokens" in result.err


@pytest.mark.parametrize("fields", [1, 30])
def test_the_estimate_of_output_follows_the_number_of_fields(project, server, fields):
    names = [f"finding{number}" for number in range(fields)]
    declared = "".join(f'[fields.{name}]\ntype = "boolean"\ndescription = "Is it there?"\n' for name in names)
    project.write("task.toml", f'format = 1\nname = "findings"\n{declared}')
    project.write(
        "gold.csv",
        f"patient_id,{','.join(names)}\n" + "".join(f"MRN000{n}{',true' * fields}\n" for n in range(1, 5)),
    )
    project.write("own.json", '{"models": {"chat-latest": {"input": 0, "output": 100000}}}')
    result = project.run("--task=task.toml", "--pricing=own.json", "--dry-run")
    assert f"estimated cost ${4 * fields}.00" in result.out, result.text
