"""Each cloud's route, held against what its own SDK sends to the same stand-in."""

import datetime
import json
import ssl

import anthropic
import botocore.auth
import httpx2
import openai
import pytest
from botocore.awsrequest import AWSRequest
from support.cloud_credentials import AWS, FakeClouds, token
from support.standin import KEY, faults

from smoking_eval.providers.registry import WIRE_FORMATS

VERTEX = "/v1/projects/ward-7/locations/us-east5"
PROFILE = "arn:aws:bedrock:us-west-2:000000000000:application-inference-profile/a1"
ENTRA = {"azure_ad_token_provider": lambda: token(1)}
SIGNED = {**AWS, "aws_region": "us-west-2"}
GOOGLE = {"access_token": token(1), "project_id": "ward-7", "region": "us-east5"}
BY_KEY, BY_TOKEN = "key-variable = CLOUD_KEY", "key-variable = CLOUD_TOKEN"
DATED, INVOKE = "?api-version=2026-06-01", "/model/{model}/invoke"

ROUTES = {  # type, path, model and access
    "azure-entra": ("compatible", DATED, "ward", "auth = entra"),
    "azure-token": ("compatible", DATED, "ward", BY_TOKEN),
    "azure-key": ("compatible", DATED, "ward", BY_KEY),
    "azure-v1": ("compatible", "/openai/v1", "ward", "auth = entra"),
    "foundry": ("anthropic", "/anthropic", "claude-sonnet-5", "auth = entra"),
    "bedrock": ("anthropic", INVOKE, "us.anthropic.claude-v1:0", "auth = aws"),
    "bedrock-arn": ("anthropic", INVOKE, PROFILE, "auth = aws"),
    "bedrock-key": ("anthropic", INVOKE, "claude", BY_KEY),
    "mantle": ("anthropic", "/anthropic", "anthropic.claude", "auth = aws"),
    "vertex": ("anthropic", VERTEX, "claude-haiku-4-5@20251001", "auth = google"),
    "gemini": ("compatible", VERTEX, "google/gemini", "auth = google"),
}
SDKS = {  # client, path and arguments
    "azure-entra": (openai.AzureOpenAI, "/openai", {**ENTRA, "api_version": "2026-06-01"}),
    "azure-token": (openai.AzureOpenAI, "/openai", {"azure_ad_token": token(1), "api_version": "2026-06-01"}),
    "azure-key": (openai.AzureOpenAI, "/openai", {"api_key": KEY, "api_version": "2026-06-01"}),
    "azure-v1": (openai.OpenAI, "/openai/v1", {"api_key": lambda: token(1)}),
    "foundry": (anthropic.AnthropicFoundry, "/anthropic", ENTRA),
    "bedrock": (anthropic.AnthropicBedrock, "", SIGNED),
    "bedrock-arn": (anthropic.AnthropicBedrock, "", SIGNED),
    "bedrock-key": (anthropic.AnthropicBedrock, "", {"api_key": KEY, "aws_region": "us-west-2"}),
    "mantle": (anthropic.AnthropicBedrockMantle, "/anthropic", SIGNED),
    "vertex": (anthropic.AnthropicVertex, "/v1", GOOGLE),
    "gemini": (openai.OpenAI, f"{VERTEX}/endpoints/openapi", {"api_key": token(1)}),
}
PROOFS = ("authorization", "api-key", "x-api-key", "x-amz-security-token", "x-amz-date", "anthropic-version")


@pytest.fixture(autouse=True)
def clouds(monkeypatch):
    monkeypatch.setenv("CLOUD_KEY", KEY)
    monkeypatch.setenv("CLOUD_TOKEN", token(1))
    monkeypatch.setenv("AWS_REGION", "us-west-2")
    with FakeClouds().installed(monkeypatch) as fake:
        yield fake


def run(project, server, route, *arguments, price="price = free"):
    kind, path, model, access = ROUTES[route]
    settings = f"type = {kind}\nurl = {server.url}{path}\nmodel = {model}\n{access}\n{price}"
    project.configure(f"[smoking-eval.provider.cloud]\n{settings}")
    return project.run("--provider=cloud", *arguments)


def sdk_create(client_type, base_url, arguments, body):
    with httpx2.Client(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as http:
        client = client_type(
            base_url=base_url, http_client=http, max_retries=0, _strict_response_validation=True, **arguments
        )
        return (client.chat.completions if hasattr(client, "chat") else client.messages).create(**body)


def signature_as_received(server, request, service):
    """What AWS would work out from the bytes that came."""
    names = request.headers["authorization"].partition("SignedHeaders=")[2].partition(",")[0].split(";")
    headers = {name: request.headers[name] for name in names}
    again = AWSRequest("POST", server.url + request.path, headers, request.sent)
    credentials = FakeClouds().aws
    botocore.auth.SigV4Auth(credentials, service, "us-west-2").add_auth(again)
    return again.headers["Authorization"]


@pytest.mark.parametrize("route", ROUTES)
def test_address_proof_and_body_equal_the_sdks(project, server, monkeypatch, route):
    _, _, model, access = ROUTES[route]
    client_type, sdk_path, arguments = SDKS[route]
    monkeypatch.setattr(botocore.auth, "get_current_datetime", lambda: datetime.datetime(2026, 6, 1))
    outcome = run(project, server, route, "--limit=1")
    assert outcome.status == 0, outcome.text
    asked = {name: value for name, value in server.requests[0].body.items() if name != "anthropic_version"}
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    reply = sdk_create(client_type, server.url + sdk_path, arguments, asked | {"model": model})

    ours, theirs = server.requests
    assert isinstance(reply, anthropic.types.Message | openai.types.chat.ChatCompletion)
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    proofs = [{name: each.headers[name] for name in PROOFS} for each in (ours, theirs)]
    if access == "auth = aws":
        # The SDK also signs headers of its own, so each signature is checked, and then their scopes.
        service = "bedrock-mantle" if route == "mantle" else "bedrock"
        for request, proof in zip(server.requests, proofs, strict=True):
            assert proof["authorization"] == signature_as_received(server, request, service)
            proof["authorization"] = proof["authorization"].partition(",")[0]
    assert proofs[0] == proofs[1]
    assert proofs[0]["authorization"] or proofs[0]["api-key"]


def test_a_foundry_api_key_goes_in_the_sdks_headers(server):
    body = {"model": "claude", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}
    sdk_create(anthropic.AnthropicFoundry, f"{server.url}/anthropic", {"api_key": KEY}, body)
    theirs = {name: value for name in PROOFS if (value := server.requests[0].headers[name])}
    wire = WIRE_FORMATS["anthropic"]
    assert wire.headers(wire.url("https://ward.services.ai.azure.com", "claude"), KEY) == theirs


@pytest.mark.parametrize(
    ("kind", "base", "rest"),
    [
        ("anthropic", "https://bedrock-runtime.us-east-1.amazonaws.com", "/model/m:0/invoke"),
        ("anthropic", "https://vpce-1.bedrock-runtime.us-gov-west-1.vpce.amazonaws.com", "/model/m:0/invoke"),
        ("anthropic", "https://bedrock-runtime.us-east-1.amazonaws.com/anthropic", "/v1/messages"),
        ("anthropic", "https://bedrock-mantle.us-east-1.api.aws", "/anthropic/v1/messages"),
        ("anthropic", "https://bedrock-mantle.us-east-1.api.aws/anthropic", "/v1/messages"),
        ("anthropic", "https://ward.services.ai.azure.com", "/anthropic/v1/messages"),
        ("anthropic", f"https://gateway.invalid{VERTEX}/publishers/anthropic", "/models/m:0:rawPredict"),
        ("compatible", f"https://aiplatform.googleapis.com{VERTEX}/endpoints/openapi", "/chat/completions"),
    ],
)  # fmt: skip
def test_a_clouds_address_is_completed_once(kind, base, rest):
    wire = WIRE_FORMATS[kind]
    assert wire.url(base, "m:0") == wire.url(base + rest, "m:0") == base + rest


@pytest.mark.parametrize(
    ("route", "scope"),
    [
        ("azure-entra", "https://cognitiveservices.azure.com/.default"),
        ("foundry", "https://ai.azure.com/.default"),
        ("vertex", "https://www.googleapis.com/auth/cloud-platform"),
    ],
)
def test_workers_share_one_token_of_the_routes_scope(project, server, clouds, route, scope):
    assert run(project, server, route, "--workers=4").status == 0
    assert [request.key for request in server.requests] == [token(1)] * 4
    assert (clouds.scopes, clouds.issued) == ([scope], 1)


@pytest.mark.parametrize("route", ["bedrock", "vertex"])
def test_report_rebuilds_a_request_whose_model_is_in_the_address(project, server, clouds, route):
    assert run(project, server, route).status == 0
    shown = run(project, server, route, "--show-request=MRN0001").out
    assert json.loads(shown[shown.index("{") :]) in [request.body for request in server.requests]
    outcome = project.command("report", "--out=run1", "--no-plots")
    assert (outcome.status, len(clouds.chains)) == (0, 1), outcome.text


@pytest.mark.parametrize(
    ("route", "status", "body", "calls", "words"),
    [
        ("bedrock", 400, {"message": "Input is too long for requested model."}, 4, "too long for the model"),
        ("bedrock", 403, {"Message": "User: arn:aws:sts::1:x may not"}, 1, "found by auth = aws has"),
        ("bedrock", 400, {"message": "No model for arn:aws:sts::1:x"}, 1, "No model for [redacted]"),
        ("vertex", 404, {"error": {"code": 404, "status": "NOT_FOUND"}}, 1, "(HTTP 404, NOT_FOUND)"),
        ("gemini", 403, [{"error": {"message": "This API method requires billing"}}], 1, "out of credit"),
        ("foundry", 401, {"error": {"code": "PermissionDenied"}}, 1, "a role on the resource"),
    ],
)  # fmt: skip
def test_a_clouds_error_is_named(project, server, route, status, body, calls, words):
    server.fault = lambda *_: faults.raw(status, body)
    outcome = run(project, server, route, "--workers=1")
    assert (outcome.status, len(server.requests)) == (1, calls)
    assert words in outcome.text
    assert "arn:aws" not in outcome.text + project.written()


@pytest.mark.parametrize("status", [424, 429])
def test_bedrocks_passing_errors_are_retried(project, server, status):
    server.fault = lambda _, number: faults.raw(status, {"message": "Try again."}) if number == 1 else None
    assert (run(project, server, "bedrock", "--limit=1").status, len(server.requests)) == (0, 2)


def test_a_makers_price_on_a_cloud_is_pointed_out(project, server):
    project.configure(
        f"[smoking-eval.provider.cloud]\ntype = anthropic\nurl = {server.url}{VERTEX}\nauth = google"
    )
    assert "maker's rates" in project.run("--provider=cloud", "--dry-run").text
    project.write("prices.json", json.dumps({"models": {"claude-sonnet-5": {"input": 2.2, "output": 11}}}))
    assert "maker's rates" not in project.run("--provider=cloud", "--dry-run").text
    assert "no price is known" in run(project, server, "bedrock", "--dry-run", price="").text
