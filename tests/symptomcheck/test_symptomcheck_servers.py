"""Thoughts in a consultation, and an agent that calls `smoking_eval.extract`."""

import sys
from pathlib import Path

import pytest
from support import symptomcheck_runs as runs


@pytest.mark.parametrize(
    "form",
    [
        "<|channel>thought\n{}<channel|>{}",
        "[THINK]{}[/THINK]{}",
        "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    ],
)
def test_a_list_in_the_doctors_thoughts_is_neither_scored_nor_passed_on(run, server, form):
    thought = "I lean to DIAGNOSIS READY: [Mumps, Croup], but will ask."
    server.chat = runs.script_but("doctor", lambda request: form.format(thought, runs.script(request)))
    run()
    assert len(server.requests) == 4 * runs.CALLS_EACH
    assert not any("Mumps" in request.text or "<|" in request.text for request in server.requests)


def test_an_agents_calls_to_extract_are_in_the_report(run, server, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("asks_extract.py").write_text(
        "import smoking_eval\n"
        "def doctor(messages):\n"
        "    smoking_eval.extract('Never smoked.', provider='anthropic')\n"
        "    return ['Gout']\n",
        encoding="utf-8",
    )
    agent = "--doctor_llm=python:asks_extract:doctor"
    assert "cannot know what your own code will" in run(agent, "--dry-run").out
    assert "smoking_eval.extract(anthropic): $0.0025; 1 call made" in run(agent).out
    (result,) = Path("results/symptomcheck").glob("*.json")
    assert "extract_calls" in result.read_text("utf-8")
