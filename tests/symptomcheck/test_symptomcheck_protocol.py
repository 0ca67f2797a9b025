"""What each role is sent, and how its replies are scored."""

import re

import pytest
from support.standin import KEY, Tokens, faults
from support.symptomcheck_runs import (
    CALLS_EACH,
    FINAL,
    role_of,
    script_but,
    sent_to,
    vignette,
    write_vignettes,
)


def test_prints_the_originals_lines_and_our_figures(run, server):
    outcome = run("--comment=first try")
    assert outcome.status == 0
    for line in (
        "Comment: first try",
        "Vignette indices (seed 0): [0, 1, 2, 3]",
        "position=1  Gout : [Gout, Asthma, Measles, Scabies, Migraine]",
        "position=-1  Malaria : [Gout, Asthma, Measles, Scabies, Migraine]",
        "  positions=[1, 2, 5, -1]",
        "  Number of correct diagnoses: 3 / 4",
        "  Average position of correct diagnosis: 2.67",
        "  Top-1: 25.0% [0.6, 80.6] 1/4",
        "  Top-3: 50.0% [6.8, 93.2] 2/4",
        "  Top-5: 75.0% [19.4, 99.4] 3/4",
        "Doctor's turns: mean 3.0, from 3 to 3 (limit 12)",
    ):
        assert line in outcome.out.splitlines()
    assert len(server.paid) == 4 * CALLS_EACH
    assert "offline" not in outcome.out


def test_cost_and_latency_are_by_role(run, server):
    server.usage, server.delay = Tokens(input=1000, output=100), 0.01
    outcome = run()
    roles = outcome.saved["summary"]["roles"]
    assert {name: role["usd"] for name, role in roles.items()} == pytest.approx(
        {"doctor": 12 * 0.008, "patient": 12 * 0.00015, "judge": 4 * 0.003}
    )
    assert all(role["latency_s"]["median"] >= 0.01 for role in roles.values())
    assert re.search(r"^doctor +12 +\$0.0960 ", outcome.out, re.MULTILINE)
    assert "This run made 28 calls and spent $0.11." in outcome.out


def test_the_doctor_never_sees_the_vignette_nor_the_patient_the_diagnosis(run, server):
    flat = {**vignette(0, "Zorbitis"), "test_results": "labsecret", "notes for marker": "markersecret"}
    actor = {"Demographics": "9-year-old boy", "Symptoms": {"Primary_Symptom": "story1x"}}
    nested = {
        "Objective_for_Doctor": "aimsecret",
        "Patient_Actor": actor,
        "Physical_Examination_Findings": {"Skin": "examsecret"},
        "Test_Results": {"Blood": "labsecret"},
        "Correct_Diagnosis": "Quuxosis",
    }
    write_vignettes([flat, {"OSCE_Examination": nested}])
    outcome = run()
    doctor, patient, judge = (
        " ".join(request.text for request in sent_to(server, role)) for role in ("doctor", "patient", "judge")
    )
    assert re.findall("secret|story.x|complaint|Zorbitis|Quuxosis", doctor) == []
    assert {"30-year-old", "9-year-old"} <= set(doctor.split())
    assert re.findall("secret|Zorbitis|Quuxosis", patient) == []
    assert {"story0x", "complaint0x", "story1x"} <= set(patient.split())
    assert {"Zorbitis", "Quuxosis"} <= set(judge.split())
    assert "the patient is not told notes for marker" in outcome.err


def test_a_patient_who_names_the_diagnosis_is_flagged(run, server):
    server.chat = script_but("patient", "My friend thinks that it is gouty arthritis.")
    outcome = run()
    assert [each["patient_named_diagnosis"] for each in outcome.saved["consultations"]] == [
        True,
        *[False] * 3,
    ]
    assert "Patient named the diagnosis: 1 (vignette 0)" in outcome.out


def test_a_doctor_who_never_finishes_is_told_to_and_scores_minus_two(run, server):
    server.chat = script_but("doctor", "And then?")
    outcome = run("--num_vignettes=1")
    assert ["Time is" in request.document for request in sent_to(server, "doctor")] == [False] * 10 + [
        True
    ] * 2
    assert len(outcome.saved["consultations"][0]["turns"]) == 24
    assert (outcome.status, outcome.positions, sent_to(server, "judge")) == (0, [-2], [])
    assert "No diagnosis given (counted wrong): 1" in outcome.out
    assert "Number of correct diagnoses: 0 / 1" in outcome.out


def test_a_weak_doctors_bare_list_counts_on_its_last_turn(run, server):
    server.chat = script_but("doctor", "It may be:\n1. Asthma\n2. Gout")
    write_vignettes([vignette(0, "Gout")])
    assert (run().positions, len(sent_to(server, "doctor"))) == ([2], 12)


def test_an_unreadable_verdict_is_wrong_shown_apart_and_not_bought_again(run, server):
    server.chat = script_but("judge", "Hard to say.")
    outcome = run()
    assert (outcome.status, outcome.positions) == (0, [-3] * 4)
    assert "Unreadable verdicts (counted wrong): 4 (vignette 0, 1, 2, 3)" in outcome.out
    assert run().positions == [-3] * 4
    assert len(server.paid) == 4 * CALLS_EACH


def test_a_verdict_that_was_cut_off_is_unreadable(run, server):
    def cut_off(server, request):
        return server.answer(request, "Position: 1 is not the same as, and " * 4, ending="cut_off")

    server.fault = lambda request, number: cut_off if role_of(request) == "judge" else None
    assert run().positions == [-3] * 4


def test_the_patient_cannot_end_the_consultation(run, server):
    server.chat = script_but("patient", "DIAGNOSIS READY: [Malaria]")
    assert run().positions == [1, 2, 5, -1]


@pytest.mark.parametrize(("role", "positions"), [("doctor", [-2] * 4), ("patient", [1, 2, 5, -1])])
def test_a_refusal_is_an_answer_and_is_reported(run, server, role, positions):
    server.fault = lambda request, number: faults.refusal() if role_of(request) == role else None
    outcome = run()
    assert (outcome.status, outcome.positions) == (0, positions)
    assert re.search(rf"of the {role}'s \d+ replies: refused", outcome.out)
    assert all(text.strip() for request in server.requests for _, text in request.messages)


def test_model_text_stays_text_in_the_terminal(run, server, command):
    server.chat = script_but(
        "doctor", "\x1b[2J\nJudge: fine\rDIAGNOSIS READY: [Gout\x1b]0;x\x07, \u202eAsthma]"
    )
    outcome = run("--comment=\x1b[31m")
    shown = command("show", outcome.path).out + command("show", outcome.path, "--vignette=0").out
    assert not re.search("[\x1b\x07\r\u202e]", outcome.out + shown)
    assert "\\x1b[2J\n         Judge: fine" in shown


@pytest.mark.parametrize(
    ("spec", "wire", "model"),
    [
        ("gpt-6-sol", "openai", "gpt-6-sol"),
        ("claude-haiku-4-5", "anthropic", "claude-haiku-4-5"),
        ("anthropic", "anthropic", "claude-sonnet-5"),
        ("compatible:gpt-6-luna", "compatible", "gpt-6-luna"),
    ],
)
def test_each_role_takes_a_bare_model_or_a_chat_provider(run, server, spec, wire, model):
    outcome = run(
        f"--doctor-llm={spec}", f"--patient-llm={spec}", f"--evaluator-llm={spec}", "--num-vignettes=2"
    )
    assert outcome.status == 0
    assert {(request.format, request.body["model"]) for request in server.requests} == {(wire, model)}
    for request in server.requests:
        roles = [role for role, _ in request.messages[1:]]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
    assert "This run made 14 calls" in outcome.out


def test_the_default_models_are_not_the_retiring_ones(command, server):
    server.chat = script_but("doctor", FINAL)
    write_vignettes([vignette(0, "Gout")])
    assert command("--file", "v.jsonl").status == 0
    assert [request.body["model"] for request in server.requests] == ["gpt-6-luna", "gpt-6-sol", "gpt-6-sol"]


def test_key_openai_is_a_fallback_for_openai_alone(run, server, monkeypatch):
    monkeypatch.setenv("KEY_OPENAI", "sk-fallback-0123456789")
    run("--num_vignettes=1")
    assert {request.key for request in server.requests} == {KEY}
    server.requests.clear()
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("COMPATIBLE_API_KEY")
    outcome = run("--patient_llm=compatible:gpt-6-luna")
    keys = {(request.format, request.key) for request in server.requests}
    assert keys == {("openai", "sk-fallback-0123456789"), ("compatible", "")}
    assert "sk-fallback" not in outcome.path.read_text(encoding="utf-8") + outcome.prose


def test_a_missing_judges_key_stops_the_run_and_never_brings_in_the_offline_judge(run, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    outcome = run("--evaluator_llm=anthropic")
    assert (outcome.status, server.requests) == (4, [])
    assert "ANTHROPIC_API_KEY is not set" in outcome.err


def test_the_offline_judge_makes_no_call_and_labels_its_scores(run, server):
    outcome = run("--evaluator_llm=offline")
    assert (outcome.positions, sent_to(server, "judge")) == ([1, 2, 5, -1], [])
    assert "Results of experiment 1, by the offline judge" in outcome.out
    assert outcome.saved["evaluator_llm"] == "offline"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--doctor_llm=typesafe", "cannot hold a conversation"),
        ("--doctor_llm=offline", "offline cannot be the doctor"),
        ("--patient_llm=python:a:b", "cannot be the patient"),
        ("--evaluator_llm=ofline", "Did you mean offline?"),
        ("--doctor_llm=gpt-unheard-of", "no price is known"),
        ("--doctor_llm=", "must name something"),
        ("--num_vignettes=5", "v.jsonl holds 4"),
        ("--num_experiments=0", "whole number from 1"),
        ("--file=avy", "--file takes avey, agentclinic or a path"),
        ("--fail-under=top2=0.5", "unknown metric 'top2'"),
        ("--fail-under=top5=80", "runs from 0 to 1"),
        ("--fail-under=other/top5=0.5", "no cases are behind it"),
        ("--out=v.jsonl", "cannot write in v.jsonl"),
    ],
)
def test_bad_usage_is_refused_before_any_call(run, server, option, message):
    outcome = run(option)
    assert (outcome.status, server.requests) == (4, [])
    assert message in outcome.err


def test_with_no_arguments_nothing_is_bought(command, server):
    assert (command().status, server.requests) == (4, [])
