"""Pay once: replay, resume, budget and record modes."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support.standin import Tokens, faults
from support.symptomcheck_runs import (
    CALLS_EACH,
    DOCTOR,
    role_of,
    script,
    script_but,
    sent_to,
    vignette,
    write_vignettes,
)

from smoking_eval.suites.symptomcheck import prompts, protocol

ALL_CALLS = 4 * CALLS_EACH


def lasting(outcome):
    return {name: value for name, value in outcome.saved.items() if name not in ("dt", "execution")}


def test_a_finished_run_replays_identically_with_no_key(run, server, monkeypatch):
    first = run("--num_experiments=2")
    monkeypatch.delenv("OPENAI_API_KEY")
    for mode in ("once", "none", "new_episodes"):
        again = run("--num_experiments=2", f"--record-mode={mode}")
        assert (again.status, lasting(again)) == (0, lasting(first))
        assert again.out.splitlines()[:-2] == first.out.splitlines()[:-2]
        assert "This run made 0 calls and spent $0.00." in again.out
    assert len(server.requests) == 2 * ALL_CALLS


def test_twin_vignettes_and_experiments_are_separate_trials(run, server):
    write_vignettes([vignette(0, "Gout")] * 2)
    verdicts = iter([1, 2, 3, 4])
    server.chat = script_but("judge", lambda request: f"POSITION: {next(verdicts)}")
    first = run("--num_experiments=2")
    assert sorted(first.positions) == [1, 2, 3, 4]
    assert len(server.paid) == len(list(Path("cases/cassettes").glob("*/*.json"))) == ALL_CALLS
    assert run("--num_experiments=2", "--record-mode=none").positions == first.positions


def test_only_what_is_new_is_bought(run, server):
    def bought(*options):
        before = len(server.paid)
        assert run(*options).status == 0
        return len(server.paid) - before

    assert bought("--num_vignettes=2") == 2 * CALLS_EACH
    assert bought("--num_vignettes=3") == CALLS_EACH
    assert bought() == CALLS_EACH
    assert bought("--evaluator_llm=anthropic") == 4
    write_vignettes([vignette(3, "Malaria"), vignette(0, "Measles")])
    assert bought() == 1  # moved, and one diagnosis corrected
    assert bought("--num_experiments=2") == 2 * CALLS_EACH


def test_recording_one_doctor_again_leaves_anothers_run_replayable(run, server):
    first = run()
    server.chat = script_but("patient", "Something else.")
    assert run("--doctor_llm=anthropic", "--evaluator_llm=offline", "--record-mode=all").status == 0
    assert lasting(run("--record-mode=none")) == lasting(first)


def test_an_edit_to_our_prompts_makes_recordings_stale_not_missing(run, server, monkeypatch):
    first = run()
    for name in ("_DOCTOR", "_PATIENT", "_JUDGE", "_GREETING"):
        monkeypatch.setattr(prompts, name, getattr(prompts, name) + " Be kind.")
    again = run("--fail-over=stale=0")
    assert (again.status, again.positions, len(server.paid)) == (1, first.positions, ALL_CALLS)
    assert f"{ALL_CALLS} stale replies" in again.out
    assert run("--record-mode=new_episodes", "--fail-over=stale=0").status == 0
    assert len(server.paid) == 2 * ALL_CALLS


def test_a_stale_verdict_keeps_the_list_that_it_was_shown(run, server, monkeypatch):
    first = run()
    read = protocol.read_diagnoses
    monkeypatch.setattr(protocol, "read_diagnoses", lambda *given, **named: read(*given, **named)[1:])
    again = run("--record-mode=none")
    assert again.saved["summary"]["stale"] == 4
    assert "position=1  Gout : [Gout, Asthma, Measles, Scabies, Migraine]" in again.out
    assert again.positions == first.positions


@pytest.mark.parametrize("mode", ["once", "all"])
@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_stopped_run_resumes_in_mid_conversation(run, server, how, mode):
    if how == "interrupt" and os.name == "nt":
        pytest.skip("Windows cannot send SIGINT to one process")
    reached, released = threading.Event(), threading.Event()

    def hold_the_fourth(request, number):
        if number == 4:
            reached.set()
            released.wait(60)

    server.fault = hold_the_fourth
    options = ["--file=v.jsonl", f"--doctor_llm={DOCTOR}", "--workers=1", f"--record-mode={mode}"]
    command = [sys.executable, "-m", "smoking_eval", "symptomcheck", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(60)
        if how == "kill":
            process.kill()
        else:
            process.send_signal(signal.SIGINT)
            assert any("interrupted" in line for line in process.stderr)
        released.set()
        out = process.stdout.read()
    if how == "interrupt":
        assert process.returncode == 2
        assert "UNFINISHED: 4 of 4" in out
    outcome = run(*options)
    assert "0 recorded, 1 to resume, 3 to begin" in outcome.err
    assert (outcome.status, outcome.positions) == (0, [1, 2, 5, -1])
    # Only a reply that is on its way when the process dies is asked for again.
    assert len(server.requests) == ALL_CALLS + (how == "kill")


def test_a_finished_job_of_recording_again_is_not_resumed(run, server):
    run("--record-mode=all")
    run("--record-mode=all")
    assert len(server.paid) == 2 * ALL_CALLS


@pytest.mark.parametrize("role", ["doctor", "patient", "judge"])
def test_a_failed_call_leaves_the_run_unfinished_whatever_the_gates(run, server, role):
    once = iter([faults.too_long()])
    server.fault = lambda request, number: next(once, None) if role_of(request) == role else None
    outcome = run("--workers=1", "--fail-under=top5=0")
    assert (outcome.status, outcome.positions) == (1, [None, 2, 5, -1])
    assert "position=failed  Gout" in outcome.out
    assert "Number of correct diagnoses: 2 / 4 (unfinished: 1 failed)" in outcome.out
    assert f"1 at the {role}'s turn" in outcome.out
    summary = outcome.saved["summary"]
    assert (summary["finished"], summary["no_diagnosis"], summary["unreadable"]) == (False, 0, 0)
    assert (run().status, len(server.paid)) == (0, ALL_CALLS)


def test_a_doctors_bad_key_stops_the_patients_calls_too(run, server):
    server.fault = lambda request, number: faults.bad_key() if role_of(request) == "doctor" else None
    assert run("--workers=1").status == 1
    assert len(sent_to(server, "patient")) == 1


def test_max_cost_is_never_passed_and_the_next_run_goes_on(run, server):
    server.usage = Tokens(input=1000, output=1000)
    outcome = run("--max-cost=0.25")
    spent = outcome.saved["execution"]["spent_usd"]
    assert outcome.status == 1
    assert 0.1 < spent <= 0.25
    assert "--max-cost=0.25 has no room" in outcome.prose
    rest = run()
    assert (rest.status, len(server.paid)) == (0, ALL_CALLS)
    assert spent + rest.saved["execution"]["spent_usd"] == pytest.approx(rest.saved["summary"]["usd"])


def test_a_dry_run_estimates_with_no_key_no_call_and_no_file(run, server, monkeypatch):
    run("--num_vignettes=1", "--out=first")
    monkeypatch.delenv("OPENAI_API_KEY")
    outcome = run("--dry-run")
    assert (outcome.status, len(server.requests)) == (0, CALLS_EACH)
    assert "Consultations: 1 recorded, 0 to resume, 3 to begin" in outcome.out
    assert f"doctor {DOCTOR}: messages go to 127.0.0.1" in outcome.out
    assert "about 18 calls needed; estimated cost $0.0" in outcome.out
    assert not Path("results").exists()


def test_strict_replay_names_what_changed(run, server):
    run()
    write_vignettes([{**vignette(0, "Gout"), "presentation": "Edited."}])
    outcome = run("--record-mode=none")
    assert (outcome.status, len(server.requests)) == (1, ALL_CALLS)
    assert "not recorded: the vignette is new or has changed" in outcome.prose


def test_a_damaged_cassette_is_named_before_any_call(run, server):
    run("--num_vignettes=1")
    damaged = next(Path("cases/cassettes").glob("*/*.json"))
    damaged.write_text("{", encoding="utf-8")
    outcome = run()
    assert (outcome.status, len(server.requests)) == (4, CALLS_EACH)
    assert damaged.name in outcome.err


def test_consultations_run_side_by_side(run, server):
    together = threading.Barrier(3, timeout=30)

    def chat(request):
        if role_of(request) == "patient" and len(request.messages) == 4:
            together.wait()
        return script(request)

    server.chat = chat
    assert run("--num_vignettes=3").status == 0
    assert server.max_in_flight == 3
