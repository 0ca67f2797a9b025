"""No key, account header or note reaches a file or message that should not hold it."""

import json

import pytest
from support.live_project import MODELS
from support.standin import ACCOUNT, KEY, faults

EVERY_PROVIDER = [f"--provider={spec}" for spec in MODELS]
ECHOES = (
    f"{KEY} then {KEY[:8]}***{KEY[-4:]} then ...{KEY[-4:]} then {KEY[:20]} then {KEY[15:-3]} of {ACCOUNT}"
)


def leaks(text):
    pieces = [KEY[start : start + 6] for start in range(len(KEY) - 5)]
    # The stand-in's replies name it, as its key does.
    secret = [piece for piece in pieces if piece not in "-standin-"]
    return [piece for piece in (*secret, KEY[-4:], ACCOUNT) if piece in text]


def test_only_allow_listed_headers_are_recorded(project, server):
    result = project.run(*EVERY_PROVIDER)
    for path in project.cassettes():
        (interaction,) = json.loads(path.read_bytes())["interactions"]
        assert interaction["request"]["headers"] == {}
        names = set(interaction["response"]["headers"])
        assert {name for name in names if not name.endswith("request-id")} == {"content-type"}
    assert len(project.cassettes()) == 20
    assert leaks(result.text + project.written()) == []
    assert not any("cookie" in request.headers for request in server.requests)


def test_a_cassette_holds_no_note_policy_or_patient_id(project, server):
    project.run(*EVERY_PROVIDER, "--limit=1")
    text = "".join(path.read_text("utf-8") for path in project.cassettes())
    assert text
    assert not any(word in text for word in ("Room", "Former smoker", "MRN", "cigarette"))


@pytest.mark.parametrize("spec", MODELS)
def test_a_refused_key_makes_at_most_twelve_calls_and_leaves_no_trace(project, server, spec):
    server.fault, server.delay = lambda *_: faults.bad_key(), 0.02
    project.notes(100)
    result = project.run(f"--provider={spec}", "--workers=64")
    assert (result.status, project.scores(spec)["missing"], project.cassettes()) == (1, 100, [])
    assert 1 <= len(server.requests) <= 12
    assert "_API_KEY" in result.text
    assert leaks(result.text + project.written()) == []


@pytest.mark.parametrize("status", [200, 400, 401, 402, 404, 413, 500])
def test_an_error_that_echoes_the_key_is_scrubbed(project, server, status):
    server.fault = lambda *_: faults.raw(
        status, {"error": {"message": ECHOES, "code": KEY, "type": KEY[:20]}}
    )
    result = project.run("--limit=1")
    assert result.status == 1
    assert leaks(result.text + project.written()) == []


def test_an_answer_that_echoes_the_key_is_scrubbed(project, server):
    def echo(server, request):
        reply = server.answer(request)
        reply.body |= {"model": ECHOES, "debug": dict(request.headers)}
        reply.headers["x-request-id"] = ECHOES
        return reply

    server.fault = lambda *_: echo
    result = project.run(*EVERY_PROVIDER[:2], "--provider=anthropic", "--limit=1")
    assert result.status == 0
    assert leaks(result.text + project.written()) == []


def test_a_placeholder_key_does_not_garble_the_answer(project, server, monkeypatch):
    monkeypatch.setenv("COMPATIBLE_API_KEY", "status")
    project.run("--provider=compatible:local")
    assert {record["outcome"] for record in project.records()} == {"ok"}


def test_a_key_that_no_header_can_carry_is_refused_unquoted(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nsecond line")
    result = project.run()
    assert (result.status, leaks(result.text)) == (4, [])


@pytest.mark.parametrize("private", [False, True])
def test_a_server_s_words_are_shown_unless_private_and_never_stored(project, server, private):
    server.fault = lambda *_: faults.raw(400, {"error": {"message": "Unknown parameter \x1b[2J top_k"}})
    result = project.run(*["--private"] * private)
    assert ("top_k" in result.text) != private
    assert "\x1b" not in result.text
    assert "top_k" not in project.written()
