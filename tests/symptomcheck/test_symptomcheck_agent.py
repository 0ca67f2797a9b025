"""A team's own doctor. Each run is a process of its own, as edits to the agent need a fresh import."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.symptomcheck_runs import Outcome, sent_to, vignette, write_vignettes

AGENT = """
import json, random
from clinic.lists import NAMES

def doctor(messages, demographics, last_turn):
    with open("seen.jsonl", "a") as log:
        print(json.dumps([messages, demographics, last_turn]), file=log)
    return NAMES if len(messages) > 2 else f"Question {random.random() if RANDOM else 1}?"
"""


def write_agent(names, *, random=False, more=""):
    Path("clinic").mkdir(exist_ok=True)
    Path("clinic/lists.py").write_text(f"NAMES = {names!r}\n", encoding="utf-8")
    Path("clinic/agent.py").write_text(f"{AGENT}\nRANDOM = {random}\n{more}", encoding="utf-8")


def seen():
    return [json.loads(line) for line in Path("seen.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def run_agent(run):
    def run_it(*options):
        doctor = "--doctor_llm=python:clinic.agent:doctor"
        command = [
            "-B",
            "-m",
            "smoking_eval",
            "symptomcheck",
            "--file=v.jsonl",
            doctor,
            "--evaluator_llm=offline",
        ]
        done = subprocess.run([sys.executable, *command, *options], capture_output=True, text=True)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run_it


def test_an_agent_is_given_the_conversation_alone_and_replays_even_if_it_is_random(run_agent, server):
    write_agent(["Asthma, severe", "Gout"], random=True)
    first = run_agent()
    assert (first.status, first.positions) == (0, [2, 1, -1, -1])
    messages, demographics, last_turn = max(seen(), key=lambda call: (len(call[0]), call[1]))
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user"]
    assert (demographics, last_turn) == ("33-year-old woman", False)
    assert "story3x" not in json.dumps(seen())
    again = run_agent("--record-mode=none")
    assert again.saved["consultations"] == first.saved["consultations"]
    assert (len(seen()), len(server.requests)) == (8, 8)
    assert "8 of the agent's 8 turns were replayed, not run" in again.prose
    assert "replayed" not in first.prose


def test_an_edited_agent_is_run_again_and_unchanged_answers_cost_nothing(run_agent, server):
    write_agent(["Gout"])
    run_agent()
    write_agent(["Malaria"])  # in a module that the agent imports
    assert run_agent("--record-mode=none").positions == [-1, -1, -1, 1]
    assert len(server.requests) == 8


def test_a_version_attribute_tells_of_changes_outside_the_source(run_agent):
    write_agent(["Gout"], more="doctor.version = open('prompt.txt').read()")
    for prompt, calls in (("one", 8), ("one", 8), ("two", 16)):
        Path("prompt.txt").write_text(prompt, encoding="utf-8")
        assert run_agent().status == 0
        assert len(seen()) == calls


def test_an_unknown_cost_cannot_pass_a_gate_on_cost(run_agent):
    write_agent([], more="async def doctor(messages): return 'DIAGNOSIS READY: [Gout]'")
    outcome = run_agent("--fail-over=usd=100")
    assert (outcome.status, outcome.positions) == (1, [1, -1, -1, -1])
    assert "at least $" in outcome.out


@pytest.mark.parametrize(
    ("body", "message"),
    [("1 / 0", "ZeroDivisionError: division by zero (agent.py"), ("None", "returned NoneType")],
)
def test_a_broken_agent_fails_the_run_before_many_patients_are_paid(run_agent, server, body, message):
    write_vignettes(vignette(number, "Gout") for number in range(20))
    write_agent([], more=f"def doctor(messages): return {body}")
    outcome = run_agent("--workers=1")
    assert (outcome.status, outcome.positions) == (1, [None] * 20)
    assert message in outcome.prose
    assert len(sent_to(server, "patient")) == 5
