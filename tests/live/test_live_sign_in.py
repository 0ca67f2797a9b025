"""`auth` and `headers`: renewal, failure, and what is kept out of files and messages."""

import json
import logging
import os
import sys

import azure.identity
import pytest
from azure.identity import DefaultAzureCredential
from botocore.credentials import EnvProvider
from botocore.utils import IMDSFetcher
from support.cloud_credentials import AWS, FakeClouds, token
from support.live_project import first
from support.standin import KEY, faults

GATEWAY_KEY, LITERAL = "gw-Vn4Xq8/Zk2Jw7Hb5Tm", 'ward "Qx7Zv3Kj9Wp"'
HEADERS = "headers = " + json.dumps({"X-Gateway": "Token ${GATEWAY_KEY}", "X-Ward": LITERAL})
AUTHS = ("entra", "google", "aws")


@pytest.fixture(autouse=True)
def clouds(monkeypatch):
    monkeypatch.setenv("AWS_REGION", "us-west-2")
    monkeypatch.setenv("GATEWAY_KEY", GATEWAY_KEY)
    with FakeClouds().installed(monkeypatch) as fake:
        yield fake


@pytest.fixture
def run(project, server):
    def run(settings, *arguments, url=f"{server.url}/anthropic"):
        address = f"url = {url}" if url else ""
        project.configure(f"[smoking-eval.provider.cloud]\ntype = anthropic\n{address}\n{settings}")
        return project.run("--provider=cloud", *arguments)

    return run


@pytest.mark.parametrize("auth", ["entra", "google"])
def test_each_attempt_renews_a_token_that_is_about_to_end(run, server, clouds, auth):
    clouds.lifetime_s = 5
    server.fault = first(2, faults.overloaded())
    assert run(f"auth = {auth}", "--workers=4").status == 0
    assert sorted(request.key for request in server.requests) == [token(number) for number in range(2, 8)]


@pytest.mark.parametrize(
    ("auth", "words"),
    [("entra", "AADSTS7000215): run `az login`"), ("google", "invalid_grant"), ("aws", "NoCredentialsError")],
)
def test_a_failed_sign_in_is_found_before_any_provider_spends(run, project, server, clouds, auth, words):
    clouds.fails_from, clouds.aws = 1, None
    outcome = run(f"auth = {auth}", "--provider=openai")
    assert (outcome.status, server.requests) == (4, [])
    assert f"cloud: auth = {auth} could not sign in" in outcome.text
    assert words in outcome.text
    assert "wrong secret" not in outcome.text + project.written()


def test_a_failed_renewal_stops_the_provider_and_the_next_run_buys_the_rest(run, project, server, clouds):
    clouds.lifetime_s, clouds.fails_from = 5, 4
    outcome = run("auth = entra", "--workers=1")
    assert (outcome.status, len(project.cassettes()), clouds.issued) == (1, 2, 4)
    assert "no new calls: auth = entra could not sign in" in outcome.text
    assert "wrong secret" not in outcome.text + project.written()
    clouds.fails_from = None
    assert (run("auth = entra").status, len(server.paid)) == (0, 4)


@pytest.mark.parametrize(
    ("auth", "module"), [("entra", "azure.identity"), ("google", "google.auth"), ("aws", "botocore.auth")]
)
def test_a_missing_library_names_what_to_install(run, monkeypatch, auth, module):
    monkeypatch.setitem(sys.modules, module, None)
    outcome = run(f"auth = {auth}")
    assert outcome.status == 4
    library = {"entra": "azure-identity", "google": "google-auth", "aws": "botocore"}[auth]
    assert f"pip install {library}" in outcome.text


def test_a_replay_needs_no_credentials_and_outlives_other_auth_and_headers(run, server, clouds, monkeypatch):
    assert run("auth = entra", "--dry-run").status == 0
    assert run("key-variable = ANTHROPIC_API_KEY").status == 0
    monkeypatch.delenv("GATEWAY_KEY")
    for auth in AUTHS:
        assert run(f"auth = {auth}\n{HEADERS}").status == 0
    assert (clouds.chains, len(server.requests)) == ([], 4)


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize("auth", AUTHS)
def test_echoed_headers_reach_no_file_message_or_log(run, project, server, caplog, auth, status):
    def echo(server, request):
        reply = server.answer(request)
        said = f"Got {GATEWAY_KEY} {request.key[:30]} in {' '.join(request.headers.values())}"
        reply.body = reply.body | {"debug": said} if status == 200 else {"message": said}
        reply.status, reply.headers = status, {"request-id": request.headers["X-Ward"]}
        return reply

    caplog.set_level(logging.DEBUG)
    server.fault = lambda *_: echo
    outcome = run(f"auth = {auth}\n{HEADERS}", "--limit=1")
    shown = run(f"auth = {auth}\n{HEADERS}", "--show-request=MRN0001")
    sent = server.requests[0].headers
    assert (sent["X-Gateway"], sent["X-Ward"]) == (f"Token {GATEWAY_KEY}", LITERAL)
    assert KEY not in str(sent)
    everything = outcome.text + shown.text + project.written() + caplog.text
    assert "Got [redacted]" in everything
    for secret in (GATEWAY_KEY, "Qx7Zv3Kj9Wp", token(1)[:20], sent["Authorization"][-16:], *AWS.values()):
        assert secret not in everything


def test_a_header_that_repeats_a_word_of_the_answer_leaves_it_whole(run, project):
    assert (
        run('headers = {"X-Study": "smoking_status", "X-Model": "claude-sonnet-5"}', "--limit=1").status == 0
    )
    assert "[redacted]" not in project.written()


def test_headers_alone_can_carry_a_gateways_api_key(run, server):
    assert run('headers = {"authorization": "Bearer $GATEWAY_KEY", "X-Literal": "pa$WORD"}').status == 0
    sent = server.requests[0].headers
    assert (sent.get_all("authorization"), sent["X-Literal"]) == ([f"Bearer {GATEWAY_KEY}"], "pa$WORD")


def test_a_gateways_scope_is_asked_for(run, clouds):
    assert run("auth = entra\nscope = api://gateway/.default", "--limit=1").status == 0
    assert clouds.scopes == ["api://gateway/.default"]


def test_the_env_file_reaches_the_clouds_library(run, project, server, clouds):
    project.write(".env", "AWS_ACCESS_KEY_ID=AKIAFROMTHEFILE\nAWS_SECRET_ACCESS_KEY=fake")
    clouds.aws = EnvProvider().load
    assert run("auth = aws", "--limit=1").status == 0
    assert "Credential=AKIAFROMTHEFILE/" in server.requests[0].headers["Authorization"]
    assert "AWS_SECRET_ACCESS_KEY" not in os.environ


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("auth = Qx7Zv3", "must be one of entra, google, aws"),
        ("auth = entra\nkey-variable = GATEWAY_KEY", "replaces key-variable"),
        ("auth = aws\nscope = Qx7Zv3", "only for auth = entra or google"),
        ('auth = aws\nheaders = {"Authorization": "Qx7Zv3"}', "may not set Authorization"),
        ("headers = X-Key: Qx7Zv3", "not valid JSON"),
        ('headers = {"X-Key": ["Qx7Zv3"]}', "must be a JSON object of text"),
        ('headers = {"X-Key: Qx7Zv3": ""}', "name 1 holds a character"),
        ('headers = {"X-Key": "Qx7Zv3\\r\\nHost: a"}', "one line of ASCII"),
        ('headers = {"X-Key": "Qx7Zv3 ${env:A}"}', "a variable as ${NAME}"),
        ('headers = {"X-Key": "Qx7Zv3", "x-key": ""}', "may not set x-key"),
        ('headers = {"X-Key": "Qx7Zv3 ${NO_SUCH}"}', "NO_SUCH, which"),
    ],
)
def test_a_bad_setting_is_refused_by_its_line_without_its_value(run, server, clouds, settings, words):
    outcome = run(settings)
    assert (outcome.status, server.requests, clouds.chains) == (4, [], [])
    assert words in outcome.text
    assert "pytest.ini, line" in outcome.text
    assert "Qx7Zv3" not in outcome.text


@pytest.mark.parametrize(
    ("url", "words"),
    [
        (None, "needs the cloud's url"),
        ("http://gateway.invalid", "starts with https://"),
        ("https://gateway.invalid/model/another/invoke", "the same model in the model setting"),
    ],
)
def test_a_token_is_not_meant_for_the_wrong_address(run, monkeypatch, url, words):
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    outcome = run("auth = entra", "--dry-run", url=url)
    assert outcome.status == 4
    assert words in outcome.text


def test_the_guard_leaves_no_chain_a_metadata_address():
    """Only looks at how the libraries are set up; none is asked for a credential."""
    assert [type(each) for each in DefaultAzureCredential().credentials] == [
        azure.identity.EnvironmentCredential
    ]
    assert IMDSFetcher()._disabled
    # google-auth stops at a named file that is missing, before it tries the metadata server.
    assert not os.path.exists(os.environ["GOOGLE_APPLICATION_CREDENTIALS"])
