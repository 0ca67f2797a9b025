"""Record modes, staleness, misses and the cassette format."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests
import vcr
from msgspec.structs import replace
from support.live_project import MODELS, only_for
from support.smoking import reword_question
from support.standin import KEY, faults

from smoking_eval import bundled, vcr_config
from smoking_eval.tasks.smoking import task

SAMPLE = Path(__file__).parent.parent / "samples" / "cassettes-format-1"


@pytest.mark.parametrize(
    ("mode", "status", "calls", "stale"),
    [("once", 0, 1, 1), ("none", 1, 0, 1), ("new_episodes", 0, 2, 0), ("all", 0, 3, 0), ("rewrite", 0, 3, 0)],
)
def test_each_mode_with_a_stale_a_recorded_and_a_new_request(
    project, server, monkeypatch, mode, status, calls, stale
):
    project.run("--limit=1")
    reword_question(monkeypatch, "A later release's wording?")
    project.run("--limit=2")
    forecast = project.run("--limit=3", f"--record-mode={mode}", "--dry-run").out
    assert project.run("--limit=3", f"--record-mode={mode}").status == status
    assert (len(server.requests) - 2, project.scores()["stale"]) == (calls, stale)
    assert f"{max(calls, 1)} needed" in forecast


def test_a_stale_reply_means_what_it_meant_and_can_be_gated(project, server, monkeypatch):
    server.choose = lambda request, name, codes: codes[1 if name == "smoking_status" else -1]
    project.run()
    recorded = [(record["raw"], record["options"]) for record in project.records()]
    assert project.run("--fail-over=stale=0").status == 0

    read = task.read_note
    monkeypatch.setattr(task, "read_note", lambda note: replace(read(note), pack_years=(), quit_dates=()))
    result = project.run("--record-mode=none", "--fail-over=stale=0")
    assert (result.status, len(server.requests)) == (1, 4)
    assert "4 recordings made with other questions or candidates" in result.text
    assert [(record["raw"], record["options"]) for record in project.records()] == recorded


def test_a_failed_call_to_record_again_keeps_the_old_reply(project, server):
    project.run()
    server.fault = only_for(1, faults.too_long())
    assert project.run("--record-mode=all").status == 1
    assert project.run("--record-mode=none").status == 0


def _edit_notes(old, new):
    def change(project, monkeypatch):
        project.write("notes.csv", Path("notes.csv").read_text("utf-8").replace(old, new))

    return change


def _set_parameter(project, monkeypatch):
    project.configure('[smoking-eval.provider.own]\ntype = openai\nparameters = {"seed": 1}')


@pytest.mark.parametrize(
    ("change", "arguments", "why"),
    [
        (_edit_notes("2010", "2011"), [], "the note is new or has changed"),
        (_edit_notes(",61,", ",62,"), [], "the note is new or has changed"),
        (_edit_notes("06-15", "06-16"), [], "the note is new or has changed"),
        (lambda project, _: project.write("p.txt", "Guess."), ["--policy=p.txt"], "the policy changed"),
        (lambda _, patch: patch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9"), [], "the endpoint changed"),
        (_set_parameter, ["--provider=own"], "the parameters changed"),
        (None, ["--openai-model=gpt-6-sol"], "the model changed"),
        (None, ["--method=generate"], "the method changed"),
        (None, ["--trials=2"], "this trial was never run"),
        (None, ["--cassettes=elsewhere"], "nothing is recorded in elsewhere"),
    ],
)
def test_a_strict_miss_says_what_changed_and_what_it_would_cost(
    project, server, monkeypatch, change, arguments, why
):
    project.run()
    if change:
        change(project, monkeypatch)
    result = project.run("--record-mode=none", *arguments)
    assert (result.status, len(server.requests)) == (1, 4)
    assert f"4 not recorded: {why} (4). Recording them would cost about $0.0" in result.err


def test_what_is_not_sent_never_makes_anyone_pay_again(project, server, monkeypatch):
    project.notes(2, "Room {n}.\nNever smoked.")
    project.run()
    for name in ("notes.csv", "gold.csv"):
        text = Path(name).read_text("utf-8").replace("MRN", "ID").replace("\n", "\r\n")
        Path(name).write_bytes(text.encode("utf-8-sig"))
    Path("policy.txt").write_bytes(bundled.POLICY.read_text("utf-8").replace("\n", " \r\n").encode())
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1/")
    project.run("--provider=openai:chat-latest", "--policy=policy.txt", "--private", "--workers=3")
    assert (len(server.requests), project.scores("openai:chat-latest")["stale"]) == (2, 0)


def test_twin_requests_are_bought_once(project, server):
    server.delay = 0.05
    project.notes(6, "Never smoked.")
    assert project.run("--provider=openai", "--provider=openai:chat-latest").status == 0
    assert len(server.requests) == 1


def test_every_call_is_recorded_at_64_workers(project, server):
    server.delay = 0.05
    project.notes(200)
    assert project.run("--workers=64").status == 0
    assert len(server.requests) == len(project.cassettes()) == 200
    assert sorted(Path("cases/cassettes").glob("*/*")) == project.cassettes()


def test_no_more_calls_fly_than_there_are_workers(project, server):
    server.delay = 0.02
    project.notes(20)
    assert project.run("--workers=3").status == 0
    assert server.max_in_flight <= 3


def watched(*arguments):
    """The last line of a run in a new process: its status, its uses of the network, and what it loaded."""
    script = f"""
import sys
import filelock  # every run needs it, and some of its releases load sqlite3
before = set(sys.modules)
from smoking_eval.cli import main
used, network = [], ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
sys.addaudithook(lambda event, _: event in network and used.append(event))
status = main({["run", *arguments]})
loaded = set(sys.modules) - before
print(status, used, {{"vcr", "pytest", "matplotlib", "openpyxl", "lxml", "sqlite3"}} & loaded)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()[-1]


def test_a_strict_replay_uses_no_network_and_no_heavy_library_but_vcrpy(project, server):
    project.run("--limit=3")
    assert watched("--provider=openai", "--record-mode=none") == "1 [] {'vcr'}"


def test_a_run_that_has_no_cassettes_does_not_load_vcrpy(project):
    assert watched("--provider=rules") == "0 [] set()"


def test_a_compressed_reply_is_stored_as_readable_text(project, server):
    server.gzip = True
    project.run("--limit=1")
    (interaction,) = json.loads(project.cassettes()[0].read_bytes())["interactions"]
    assert json.loads(interaction["response"]["body"]["string"])["model"] == "chat-latest"
    assert "content-encoding" not in interaction["response"]["headers"]


def test_file_names_are_fingerprints_whatever_the_id_or_model(project, server):
    for name in ("notes.csv", "gold.csv"):
        project.write(name, Path(name).read_text("utf-8").replace("MRN", "../" + "x" * 150))
    model = "../Org/" + "m" * 300
    project.write("prices.json", json.dumps({"models": {model: "free"}}))
    assert project.run(f"--provider=compatible:{model}").status == 0
    assert {path.stem for path in project.cassettes()} == {
        record["fingerprint"] for record in project.records()
    }


def test_stock_vcrpy_replays_our_files(project, server):
    project.run(*(f"--provider={spec}" for spec in MODELS), "--limit=1")
    for request in server.requests:
        folder = f"{request.format}-{request.body['model']}"
        (path,) = (each for each in project.cassettes() if each.parent.name == folder)
        url, body = server.url + request.path, json.dumps(request.body, separators=(",", ":"))
        with vcr.use_cassette(str(path), **vcr_config()):
            with pytest.raises(vcr.errors.CannotOverwriteExistingCassetteException):
                requests.post(url, data=body + " ")
            replayed = requests.post(url, data=body, headers={"Authorization": f"Bearer {KEY}"})
        assert replayed.json() == server.answer(request).body
    assert len(server.requests) == len(MODELS)


def test_format_1_cassettes_replay_for_ever(project, monkeypatch):
    """Never record this sample again: if it misses, so do all the cassettes that users have paid for."""
    shutil.copytree(SAMPLE, "sample")
    monkeypatch.chdir("sample")
    for maker in ("OPENAI", "TYPESAFE", "ANTHROPIC", "COMPATIBLE"):
        assert os.environ[f"{maker}_BASE_URL"] == "http://127.0.0.1:9"
    specs = [f"--provider={spec}" for spec in (*MODELS[:4], "local")]
    assert project.run(*specs, "--record-mode=none").status == 0
    replayed = project.records()
    assert project.run("--provider=openai", "--method=generate", "--record-mode=none").status == 0
    facts = ("provider", "fingerprint", "raw", "usd", "latency_s", "called_at", "served_model")
    found = [{name: record[name] for name in facts} for record in replayed + project.records()]
    assert found == json.loads(Path("expected.json").read_bytes())


@pytest.mark.parametrize(
    "damage",
    [
        lambda text, other: "",
        lambda text, other: text[: len(text) // 2],
        lambda text, other: "\0" * len(text),
        lambda text, other: "[]",
        lambda text, other: f"<<<<<<< HEAD\n{text}",
        lambda text, other: text.replace('"usd": 0.0065', '"usd": 0.0001'),
        lambda text, other: text.replace("stop", "length"),
        lambda text, other: text.replace('"retries": 0', '"retries": "0"'),
        lambda text, other: text.replace('"uri": "http://', '"uri": "http://['),
        lambda text, other: "[" * 100_000,
        lambda text, other: other,
    ],
)
def test_a_damaged_cassette_is_named_before_any_call(project, server, damage):
    project.run("--limit=2")
    path, other = project.cassettes()
    path.write_text(damage(path.read_text("utf-8"), other.read_text("utf-8")), "utf-8")
    result = project.run()
    assert (result.status, len(server.requests)) == (4, 2)
    assert f"{path}: damaged cassette" in result.err
    assert (project.run("--record-mode=all").status, project.run("--record-mode=none").status) == (0, 0)


def test_a_cassette_survives_git_and_formatters(project, server):
    project.run()
    for path in project.cassettes():
        text = json.dumps(json.loads(path.read_bytes()), indent=4, sort_keys=True)
        path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert project.run("--record-mode=none").status == 0


def test_a_cassette_of_a_later_format_asks_for_an_upgrade(project, server):
    project.run()
    path = project.cassettes()[0]
    path.write_text(path.read_text("utf-8").replace('"format": 1', '"format": 2'), "utf-8")
    assert "upgrade smoking-eval" in project.run().err
