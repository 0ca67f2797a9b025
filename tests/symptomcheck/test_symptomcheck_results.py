"""The result file, `show`, `judge` and the figures."""

import json
import re
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from support.standin import faults
from support.symptomcheck_runs import FINAL, role_of, script_but, vignette, write_vignettes

from smoking_eval import InputError, symptomcheck
from smoking_eval.suites.symptomcheck import result_files

SAMPLE = Path(__file__).parent.parent / "samples" / "symptomcheck-format-1.json"


def original(**changes):
    """In the original benchmark's layout."""

    def chat(last):
        said = [("SYSTEM", "their prompt"), ("USER", "My toe hurts."), ("ASSISTANT", last)]
        return {"user_id": 5, "messages": [{"role": role, "body": body} for role, body in said]}

    return {
        "vignette_file": "avey",
        "vignettes": [{"data": vignette(*each)} for each in enumerate(["Asthma", "Podagra", "Flu"])],
        "vignette_indices": [17, 4, 9],
        "num_experiments": 1,
        "doctor_llm": "their-doctor",
        "patient_llm": "their-patient",
        "chats": [[chat(FINAL), chat(FINAL), chat("And then?")]],
        "comment": None,
        "evaluation": {"0": {"n_correct": 2, "positions": [2, 1, -1]}},
        **changes,
    }


def saved(content):
    Path("saved.json").write_text(json.dumps(content), encoding="utf-8")
    return "saved.json"


def test_the_name_has_no_colon_stays_in_its_folder_and_is_never_reused(run, monkeypatch):
    class Stopped(datetime):
        @classmethod
        def now(cls, tz=None):
            return cls(2027, 1, 2, 3, 4, 5, tzinfo=tz)

    monkeypatch.setattr(result_files, "datetime", Stopped)
    paths = [
        run("--doctor_llm=openai:gpt-6-sol", *more).path for more in ([], [], ["--result_name_suffix=../a:b"])
    ]
    assert [path.as_posix() for path in paths] == [
        "results/symptomcheck/2027-01-02T03-04-05_gpt-6-sol_4.json",
        "results/symptomcheck/2027-01-02T03-04-05.2_gpt-6-sol_4.json",
        "results/symptomcheck/2027-01-02T03-04-05_gpt-6-sol_4_a-b.json",
    ]


def test_show_prints_what_the_run_did_and_python_agrees(run, command, capsys):
    outcome = run("--num_experiments=2")
    shown = command("show", outcome.path).out
    assert outcome.out.startswith(shown)
    symptomcheck.show(outcome.path)
    assert capsys.readouterr().out == shown
    results = symptomcheck.load(str(outcome.path))
    assert (results.n_correct, results.total, results.positions) == (6, 8, [[1, 2, 5, -1]] * 2)
    assert results.summary == outcome.saved["summary"]
    transcript = command("show", outcome.path, "--vignette", 1, "--experiment", 2).out
    assert transcript == results.transcript(1, 2) + "\n"
    assert "Patient: Answer 1.\nDoctor:  Question 1?\n" in transcript
    assert "Judge:   POSITION: 2" in transcript


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vignette=5"], "its indices are 17, 4, 9"),
        (["--vignette=4", "--experiment=0"], "no experiment 0"),
        (["--experiment=1"], "needs --vignette"),
    ],
)
def test_show_refuses_a_transcript_that_is_not_there(command, options, message):
    outcome = command("show", saved(original()), *options)
    assert outcome.status == 4
    assert message in outcome.err


def test_show_reads_the_originals_files(command):
    out = command("show", saved(original())).out
    assert "position=1  Podagra : [Gout, Asthma, Measles, Scabies, Migraine]" in out
    assert "Number of correct diagnoses: 2 / 3\n  Average position of correct diagnosis: 1.50" in out
    assert "No diagnosis given (counted wrong): 1 (vignette 9)" in out
    transcript = command("show", "saved.json", "--vignette=4").out
    assert "Patient: My toe hurts." in transcript
    assert "their prompt" not in transcript


def test_judging_again_calls_only_the_judge_and_reports_agreement(command, server):
    outcome = command("judge", saved(original()), "--evaluator_llm=gpt-6-luna")
    assert (outcome.status, outcome.positions) == (0, [2, -1, -2])
    assert list(map(role_of, server.requests)) == ["judge"] * 2
    assert re.search(r"Same position: 50.0% \[.*\] 1/2", outcome.out)
    assert outcome.saved["agreement"]["differences"] == [
        {"experiment": 1, "vignette": 4, "earlier": 1, "later": -1}
    ]
    assert "Correct only for the earlier judge: 1; only for this one: 0" in outcome.out
    assert symptomcheck.load(outcome.path).vignette_indices == [17, 4, 9]
    assert json.loads(Path("saved.json").read_bytes()) == original()


def test_judging_our_own_run_again_reuses_its_verdicts(run, command, server):
    first = run()
    calls = len(server.requests)
    offline = command("judge", first.path, "--evaluator_llm=offline", "--fail-under=top1=0.5")
    assert (offline.status, offline.saved["agreement"]["position"]["value"]) == (1, 1)
    assert "Agreement with gpt-6-sol" in offline.out
    assert command("judge", offline.path).saved["consultations"] == first.saved["consultations"]
    assert len(server.requests) == calls


def test_a_conversation_that_broke_off_stays_unfinished_under_another_judge(run, command, server):
    server.fault = lambda request, number: faults.too_long() if number == 2 else None
    outcome = command("judge", run("--workers=1").path, "--evaluator_llm=offline")
    assert (outcome.status, outcome.positions) == (1, [None, 2, 5, -1])


def test_an_original_that_was_never_judged_has_no_score_until_it_is(command):
    assert "(unfinished: 3 failed)" in command("show", saved(original(evaluation={}))).out
    outcome = command("judge", "saved.json", "--evaluator_llm=offline")
    assert (outcome.status, outcome.positions) == (0, [2, -1, -2])


def test_repeating_the_same_vignettes_does_not_narrow_the_interval(run):
    write_vignettes(vignette(number, "Gout" if number < 4 else "Flu") for number in range(6))
    metric = run("--num_experiments=4", "--evaluator_llm=offline").saved["summary"]["metrics"]["top5"]
    assert (metric["correct"], metric["total"]) == (16, 24)
    assert metric["ci95"] == pytest.approx(list(binomtest(4, 6).proportion_ci()), abs=1e-6)


def test_the_spread_over_experiments(run, server):
    verdicts = iter([1, 1, 1, -1, 1, 4, -1, -1])
    server.chat = script_but("judge", lambda request: f"POSITION: {next(verdicts)}")
    out = run("--num_experiments=2", "--workers=1").out
    assert re.search(r"Top-1: 50.0% .* 4/8; by experiment 25.0% to 75.0%, SD 35.4 points", out)
    assert re.search(r"Top-5: 62.5% .* 5/8; by experiment 50.0% to 75.0%, SD 17.7 points", out)


def test_format_1_is_still_read_and_written(run):
    kept = json.loads(SAMPLE.read_bytes())
    results = symptomcheck.load(SAMPLE)
    assert (results.positions, results.summary) == ([[1, 2, 5, -1]], kept["summary"])
    fresh = run().saved
    assert kept.keys() == fresh.keys()
    assert kept["vignettes"] == fresh["vignettes"]
    assert kept["consultations"][0]["turns"][0].keys() == fresh["consultations"][0]["turns"][0].keys()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([1], "no SymptomCheck result file"),
        ({"suite": "symptomcheck", "format": 2}, "from a later release"),
        (original(evaluation={"0": {"positions": [1]}}), "3 chats and 1 positions for 3 vignettes"),
        (original(evaluation={"0": {"positions": [1, 0, 1]}}), "0 is no position"),
        (original(chats=[]), "no consultations"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        symptomcheck.load(saved(content))


@given(
    st.booleans(),
    st.sampled_from([None, True, -7, 10**400, float("nan"), "x", [], {}, [[]], {"a": 1}]),
    st.data(),
)
def test_any_damage_gives_a_report_or_a_message(tmp_path_factory, ours, junk, data):
    holder = content = json.loads(SAMPLE.read_bytes()) if ours else original()
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 4))):
            break
        holder = holder[key]
    holder[key] = junk
    file = tmp_path_factory.mktemp("damaged") / "saved.json"
    file.write_text(json.dumps(content), encoding="utf-8")
    try:
        text = str(symptomcheck.load(file))
    except InputError as error:
        text = str(error)
    assert text.startswith(("SymptomCheck: doctor", str(file)))


def test_gates_in_addopts_count_unless_they_are_another_suites(run):
    Path("pytest.ini").write_text(
        "[pytest]\naddopts = --fail-under=complete=0.9 --fail-under top5=0.7\n"
        "[smoking-eval]\nfail-under = rules/complete=0.9\n",
        encoding="utf-8",
    )
    outcome = run("--fail-over=average_position=2")
    assert [(gate["metric"], gate["passed"]) for gate in outcome.saved["gates"]] == [
        ("top5", True),
        ("average_position", False),
    ]
    assert outcome.status == 1
