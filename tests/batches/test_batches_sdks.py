"""Our batch requests and the stand-in's replies, against the makers' own types and clients."""

import json

import anthropic
import openai
import pytest
from anthropic.types.messages.batch_create_params import BatchCreateParams
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter
from support.standin import KEY, faults
from support.wire_prompts import CHOOSE, body_of


def client(kind, url):
    return kind(api_key=KEY, base_url=url, max_retries=0, _strict_response_validation=True)


def checked(kind, body, items):
    """Items are checked only as they are read."""
    adapter = TypeAdapter(kind)
    return list(adapter.validate_python(body, extra="forbid")[items])


def test_our_openai_requests_fit_the_sdks_types_and_upload(project, server):
    project.run("--batch")
    (batch,) = server.batches
    TypeAdapter(openai.types.BatchCreateParams).validate_python(batch.asked, extra="forbid")
    for line in batch.lines:
        assert (line["method"], line["url"]) == ("POST", batch.asked["endpoint"])
        assert checked(CompletionCreateParamsNonStreaming, line["body"], "messages")
    with client(openai.OpenAI, f"{server.url}/v1") as sdk:
        expiry = {"anchor": "created_at", "seconds": 259_200}
        sdk.files.create(file=("a.jsonl", server.uploads[0]["file"]), purpose="batch", expires_after=expiry)
    assert server.uploads[0] == server.uploads[1]
    assert len({headers["authorization"] for _, headers in server.steps}) == 1


def test_our_anthropic_requests_fit_the_sdks_types(project, server):
    project.run("--provider=anthropic", "--batch")
    adapter = TypeAdapter(BatchCreateParams)
    requests = list(adapter.validate_python(server.batches[0].asked, extra="forbid")["requests"])
    assert len(requests) == 4
    assert all(list(request["params"]["messages"]) for request in requests)
    with client(anthropic.Anthropic, server.url) as sdk:
        sdk.messages.batches.list()
    assert len({headers["anthropic-version"] for _, headers in server.steps}) == 1


@pytest.fixture
def three_outcomes(server):
    """Once a batch ends after two lines: one answered, one failed, and one never run."""
    server.slow, server.page = True, 1
    server.fault = lambda request, number: faults.overloaded() if number % 2 == 0 else None


@pytest.mark.usefixtures("three_outcomes")
def test_openais_client_drives_the_stand_in(server):
    request = {"method": "POST", "url": "/v1/chat/completions", "body": body_of("openai", CHOOSE)}
    content = "\n".join(json.dumps({"custom_id": name, **request}) for name in "abc").encode()
    with client(openai.OpenAI, f"{server.url}/v1") as sdk:
        file = sdk.files.create(file=("a.jsonl", content), purpose="batch")
        asked = {"input_file_id": file.id, "endpoint": request["url"], "completion_window": "24h"}
        made = [sdk.batches.create(**asked, metadata={"n": name}) for name in "12"]
        server.end("expired", run=2)
        assert [each.metadata["n"] for each in sdk.batches.list()] == ["2", "1"]
        batch = sdk.batches.retrieve(made[0].id)
        assert (batch.status, batch.request_counts.completed, batch.request_counts.failed) == (
            "expired",
            1,
            2,
        )
        ChatCompletion.model_validate(
            json.loads(sdk.files.content(batch.output_file_id).text)["response"]["body"]
        )
        server.queue = 0
        assert (
            sdk.batches.retrieve(sdk.batches.create(**asked).id).errors.data[0].code == "token_limit_exceeded"
        )
        assert all(sdk.files.delete(each.id).deleted for each in list(sdk.files.list()))
    assert not server.stored


@pytest.mark.usefixtures("three_outcomes")
def test_anthropics_client_drives_the_stand_in(server):
    requests = [{"custom_id": name, "params": body_of("anthropic", CHOOSE)} for name in "abc"]
    with client(anthropic.Anthropic, server.url) as sdk:
        batches = sdk.messages.batches
        made = [batches.create(requests=requests).id for _ in range(2)]
        server.end("expired", run=2)
        assert [each.id for each in batches.list()] == made[::-1]
        kinds = {each.custom_id: each.result.type for each in batches.results(made[0])}
        assert kinds == {"a": "succeeded", "b": "errored", "c": "expired"}
        assert [batches.delete(name).id for name in made] == made
    for line in server.batches[0].results:
        anthropic.types.messages.MessageBatchIndividualResponse.model_validate(line)
