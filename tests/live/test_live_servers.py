"""What real servers send that their documentation does not lead one to expect."""

import json
import ssl
import time

import pytest
import trustme
from support.live_project import first, only_for
from support.standin import StandIn, Tokens, faults

from smoking_eval.calls import retries
from smoking_eval.tasks import find_task

LOCAL = "compatible:local"
ANSWER = json.dumps(
    dict.fromkeys(find_task(None).fields)
    | {"smoking_status": "former", "pack_years": 20, "quit_date": "2010"}
    | {"pack_years_kind": "exact", "pack_years_basis": "stated"}
    | {"quit_date_precision": "year", "quit_date_basis": "stated", "quit_date_status": "documented"}
)
DRAFT = 'First guess: {"smoking_status": "current"}. But she gave up.'
ORG, PROJECT = "org-Hb3Kd8Lw2Xn5Vc7T", "proj_Fs6Gy9Jm4Pq1Rz8U"


def generate(project, server, fault):
    server.fault = lambda *_: fault
    return project.run(f"--provider={LOCAL}", "--method=generate", "--limit=1")


@pytest.mark.parametrize(
    "message",
    [
        {"content": "", "reasoning_content": ANSWER},
        {"content": None, "reasoning": ANSWER},
        {"content": ANSWER, "reasoning_content": DRAFT},
        {"content": f"<|channel>thought\n{DRAFT}<channel|>{ANSWER}"},
        {"content": f"[THINK]{DRAFT}[/THINK]{ANSWER}"},
        {"content": f"<think>Hm.</think><think>{DRAFT}</think>{ANSWER}"},
        {"content": f"analysis{DRAFT}assistantfinal{ANSWER}"},
        {
            "content": f"<|channel|>analysis<|message|>{DRAFT}<|end|><|start|>assistant"
            f"<|channel|>final <|constrain|>json<|message|>{ANSWER}<|return|>"
        },
    ],
)
def test_the_answer_is_found_apart_from_the_thoughts(project, server, message):
    generate(project, server, faults.said(**message))
    assert project.scores(LOCAL)["metrics"]["complete"]["correct"] == 1


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (faults.said(content=f"[THINK]{ANSWER}"), "invalid"),
        (faults.said(content=f"<|channel|>analysis<|message|>{ANSWER}"), "invalid"),
        (faults.said("length", content="", reasoning_content=ANSWER), "cut_off"),
        (faults.said("content_filter: PROHIBITED_CONTENT"), "refused"),
    ],
)
def test_unended_thoughts_and_a_filtered_reply_are_no_answer_and_are_bought_once(
    project, server, fault, outcome
):
    for _ in range(2):
        assert generate(project, server, fault).status == 0
        assert project.records()[0]["outcome"] == outcome
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("sentences", "tokens", "cut"),
    [
        (700, 4096, True),
        (700, 2050, True),
        (700, 1500, True),
        (700, 9000, False),
        (700, 100, False),
        (0, 2048, False),
    ],
)
def test_a_prompt_that_the_server_cut_is_recorded_and_never_scored(project, server, sentences, tokens, cut):
    project.notes(1, "Room {n}. Quit in 2010. " + "The wound is clean and dry today. " * sentences)
    server.usage = Tokens(input=tokens)
    for _ in range(2):
        result = project.run(f"--provider={LOCAL}")
        assert (result.status, project.scores(LOCAL)["missing"]) == (cut, cut)
        assert ("the server cut the prompt" in result.text) == cut
    assert len(server.requests) == len(project.cassettes()) == 1


@pytest.mark.parametrize(
    "fault",
    [
        faults.raw(400, {"message": "Input is too long for requested model."}),
        faults.raw(400, {"error": {"message": "the prompt is longer than the context length available"}}),
        faults.raw(500, {"error": "prompt is longer than the context length"}),
    ],
)
def test_a_note_that_is_too_long_fails_alone(project, server, fault):
    server.fault = only_for(1, fault)
    assert "too long for the model" in project.run("--workers=1").text
    assert (project.scores()["missing"], len(server.requests)) == (1, 4)


@pytest.mark.parametrize(
    ("fault", "status", "requests"),
    [
        (
            faults.raw(402, {"error": {"code": 402, "metadata": {"reason": "in_flight_budget_exhausted"}}}),
            0,
            3,
        ),
        (faults.raw(402, {"error": {"code": "in_flight_budget_exhausted"}}), 0, 3),
        (faults.raw(402, {"error": {"code": 402, "message": "Add credit"}}), 1, 1),
        (faults.raw(400, {}, {"x-should-retry": "true"}), 0, 3),
        (faults.raw(503, {}, {"x-should-retry": "false"}), 1, 1),
    ],
)
def test_the_server_decides_what_is_retried(project, server, fault, status, requests):
    server.fault = first(2, fault)
    assert (project.run("--limit=1").status, len(server.requests)) == (status, requests)


def test_the_timeout_ends_a_reply_that_drips(project, server):
    server.fault = lambda *_: faults.drip(0.05)  # the whole reply would take over 20 s
    started = time.monotonic()
    assert "timed out" in project.run("--limit=1", "--call-timeout=0.2").text
    assert len(server.requests) == retries.RetryKind.COSTLY.value.attempts
    assert time.monotonic() - started < 15


def test_account_ids_go_only_to_their_own_address_and_reach_no_file_or_message(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", ORG)
    monkeypatch.setenv("OPENAI_PROJECT_ID", PROJECT)
    section = f"type = openai\nurl = {server.url}/compatible/v1\nkey-variable = OPENAI_API_KEY"
    project.configure(f"[smoking-eval.provider.other]\n{section}")
    server.fault = lambda request, _: faults.amended(
        id=str([request.headers.get(f"openai-{name}") for name in ("organization", "project")])
    )
    for spec in ("openai", "openai-decisions", "other", LOCAL, "anthropic"):
        assert project.run(f"--provider={spec}", "--limit=1").status == 0
        sent = [server.requests[-1].headers.get(f"openai-{name}") for name in ("organization", "project")]
        assert sent == ([ORG, PROJECT] if spec.startswith("openai") else [None, None])
    server.fault = lambda *_: faults.raw(400, {"error": {"message": f"{ORG} has no {PROJECT}"}})
    shown = project.run().text + project.written()
    assert "The server said" in shown
    assert ORG not in shown
    assert PROJECT not in shown


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "the system's", None])
def test_a_private_certificate_authority_is_trusted_once_it_is_named(project, monkeypatch, variable):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(file := str(project.folder / "authority.pem"))
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    if variable == "the system's":
        monkeypatch.setattr(
            ssl.SSLContext, "set_default_verify_paths", lambda context: context.load_verify_locations(file)
        )
    elif variable:
        monkeypatch.setenv(variable, file)
    with StandIn(tls=tls) as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        result = project.run("--workers=2")
    assert (result.status, len(server.requests)) == ((0, 4) if variable else (1, 0))
    assert ("SSL_CERT_FILE" in result.text) == (variable is None)


@pytest.mark.parametrize("status", [200, 400, 500])
def test_a_private_run_shows_no_error_code_that_could_be_a_word_of_the_note(project, server, status):
    server.fault = lambda *_: faults.raw(status, {"error": {"code": "Zebulon", "type": "Zebulon_Pike"}})
    assert "Zebulon" not in project.run("--private", "--limit=1").text + project.written()
    assert "Zebulon" in project.run("--limit=1").text
