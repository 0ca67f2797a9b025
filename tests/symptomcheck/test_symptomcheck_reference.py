"""The outside vignettes and the published run."""

import json
import shutil

import pytest
from support.symptomcheck_runs import FINAL, script_but, sent_to

from smoking_eval import symptomcheck


@pytest.fixture
def outside(reference_data):
    return reference_data / "symptomcheck"


def test_the_published_run(outside, command):
    out = command("show", outside / "gpt4o_avey_run1.json").out
    assert "Number of correct diagnoses: 346 / 400\n  Average position of correct diagnosis: 1.51" in out
    metrics = symptomcheck.load(outside / "gpt4o_avey_run1.json").summary["metrics"]
    assert [metrics[name]["correct"] for name in ("top1", "top3", "top5")] == [238, 238 + 60 + 31, 346]


@pytest.mark.parametrize(
    ("name", "file", "size"),
    [("avey", "avey_vignettes.jsonl", 400), ("agentclinic", "agentclinic_medqa.jsonl", 107)],
)
def test_every_outside_vignette_runs_and_replays(outside, run, server, tmp_path, name, file, size):
    (tmp_path / "cache").mkdir()
    shutil.copy(outside / file, tmp_path / "cache")
    server.chat = script_but("doctor", FINAL)
    first = run(f"--file={name}", "--workers=1")
    assert (first.status, len(first.positions), len(server.requests)) == (0, size, 3 * size)
    assert first.err.count("warning") == first.err.count("--file is given more than once") == 1
    rows = [json.loads(line) for line in (outside / file).read_bytes().splitlines()]
    for row, patient, doctor in zip(rows, sent_to(server, "patient"), sent_to(server, "doctor"), strict=True):
        case = row.get("OSCE_Examination")
        story = " ".join((case["Patient_Actor"]["History"] if case else row["presentation"]).split())
        assert story in patient.text
        assert story not in doctor.text
        diagnosis = case["Correct_Diagnosis"] if case else row["correct_diagnosis"]
        # A few of Avey's histories name it themselves, as a relative's illness or a vaccine.
        history = row.get("family_history", "") + row.get("physical_history", "")
        assert patient.text.lower().count(diagnosis.lower()) == history.lower().count(diagnosis.lower())
    again = run(f"--file={name}", "--record-mode=none").saved
    assert (again["consultations"], again["summary"]) == (
        first.saved["consultations"],
        first.saved["summary"],
    )


def test_the_offline_judge_on_the_half_that_it_was_not_developed_on(outside, command):
    """Develop on the even indices alone. docs/reference/symptomcheck.md gives this figure."""
    file = outside / "gpt4o_avey_run1.json"
    published = json.loads(file.read_bytes())["evaluation"]["0"]["positions"]
    ours = command("judge", file, "--evaluator_llm=offline").positions
    assert sum(one == other for one, other in zip(published[1::2], ours[1::2], strict=True)) == 185
