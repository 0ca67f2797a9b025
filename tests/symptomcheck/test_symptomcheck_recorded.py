"""The project's own recordings of a real model."""

import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent.parent


@pytest.mark.parametrize("more", [[], ["--evaluator_llm=offline"]])
def test_the_documented_command_replays_in_strict_mode(command, monkeypatch, tmp_path, more):
    page = (PROJECT / "docs/reference/symptomcheck.md").read_text(encoding="utf-8")
    options = re.search(r"^smoking-eval symptomcheck (.*smollm2.*)$", page, re.MULTILINE)[1].split()
    monkeypatch.chdir(PROJECT)
    outcome = command(*options, *more, "--record-mode=none", f"--out={tmp_path}")
    assert (outcome.status, outcome.positions) == (0, [2, 1, 1, 2])
    assert (
        "position=2  Asthma : [Bronchitis, Asthma, Allergies, Pneumonia, Chronic Obstructive" in outcome.out
    )
    assert outcome.saved["summary"]["roles"]["doctor"]["served_models"] == ["smollm2-1.7b-instruct-q8_0"]
