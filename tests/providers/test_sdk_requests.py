"""What we send, against the makers' own request types and clients."""

import functools
import json
from collections.abc import Iterable
from dataclasses import replace

import anthropic
import openai
import pytest
import typesafe_sdk
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types import DecisionCreateParams
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter, ValidationError
from support.sdk_clients import sdk_call
from support.smoking import prompt_for
from support.standin import KEY, StandIn
from support.wire_prompts import CHAT, CHOOSE, PAIRS, PROMPTS, body_of, post
from typesafe_sdk._schemas.models import SystemOneRequest

from smoking_eval.extraction.notes import Note
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.tasks.smoking.fields import NUMBER_FIELDS
from smoking_eval.tasks.smoking.reading.candidates import MOST as MOST_CANDIDATES

REQUEST_TYPES = {
    "openai": CompletionCreateParamsNonStreaming,
    "compatible": CompletionCreateParamsNonStreaming,
    "openai-decisions": DecisionCreateParams,
    "anthropic": MessageCreateParamsNonStreaming,
    "typesafe": SystemOneRequest,
}
adapter = functools.cache(TypeAdapter)


def validate(name, body):
    exhaust(adapter(REQUEST_TYPES[name]).validate_python(body, extra="forbid"))


def exhaust(value):
    """pydantic checks the items of an Iterable only as they are read."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        for item in value.values() if isinstance(value, dict) else value:
            exhaust(item)


def objects_in(value):
    """Every object of a body but those of its schema, which the SDKs do not type."""
    if isinstance(value, dict):
        yield value
        value = [part for name, part in value.items() if name != "schema"]
    if isinstance(value, list):
        for part in value:
            yield from objects_in(part)


@pytest.mark.parametrize(("name", "kind"), PAIRS)
def test_a_body_is_valid_and_a_stray_field_anywhere_is_not(name, kind):
    body = body_of(name, PROMPTS[kind])
    validate(name, body)
    for part in list(objects_in(body)):
        part["stray"] = 1
        with pytest.raises(ValidationError):
            validate(name, body)
        del part["stray"]


@pytest.mark.parametrize("kind", PROMPTS)
@pytest.mark.parametrize(
    ("name", "model", "parameters"),
    [
        ("openai", "gpt-6-sol", {"reasoning_effort": "low", "max_completion_tokens": 900}),
        ("openai", "gpt-4o", {"temperature": 0, "store": None}),
        ("anthropic", "claude-sonnet-5", {"output_config": {"effort": "low"}, "max_completion_tokens": 900}),
        ("compatible", "azure-deployment", {"max_completion_tokens": 900}),
        ("compatible", "deepseek", {"response_format": {"type": "json_object"}}),
        ("compatible", "no-schemas", {"response_format": None, "max_tokens": None}),
    ],
)
def test_a_body_with_parameters_is_valid(name, model, parameters, kind):
    validate(name, WIRE_FORMATS[name].body(PROMPTS[kind], model, parameters))


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_chat_with_no_instructions_has_no_empty_system_text(name):
    body = body_of(name, replace(CHAT, instructions=""))
    validate(name, body)
    assert "system" not in [*body, *(message["role"] for message in body["messages"])]


@pytest.mark.parametrize("name", WIRE_FORMATS)
def test_the_smoking_questions_keep_to_limits_that_the_types_miss(name):
    prompt = prompt_for(Note("Quit in 2011 after 30 pack-years."))
    validate(name, body_of(name, prompt))
    with StandIn() as server:
        post(server, name, prompt)
    offered = server.requests[0].options
    # Null, and 0 for a number, are offered beside the candidates.
    most = {**dict.fromkeys(NUMBER_FIELDS, MOST_CANDIDATES + 2), "quit_date": MOST_CANDIDATES + 1}
    counts = [most.get(field, len(codes)) for field, codes in offered.items()]
    assert max(counts) <= 255
    assert sum(counts) <= 1000


@pytest.mark.parametrize("method", ["choose", "generate"])
def test_the_makers_find_nothing_to_change_in_our_schemas(method):
    note = Note("Quit in 2011 after 30 pack-years.")
    prompt = prompt_for(note, method)

    def schema():
        return json.loads(json.dumps(body_of("anthropic", prompt)["output_config"]["format"]["schema"]))

    made_strict = schema()
    assert _ensure_strict_json_schema(made_strict, path=(), root=made_strict) == schema()
    # Anthropic's helper also drops the `type` beside an `enum`, which says nothing more.
    untyped = json.dumps(schema()).replace('"type": "string", "enum"', '"enum"')
    assert anthropic.transform_schema(schema()) == json.loads(untyped)
    assert sum("anyOf" in part for part in schema()["properties"].values()) <= 16  # Claude's limit


def assert_same_request(server):
    theirs, ours = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    for header in ("authorization", "api-key", "x-api-key", "anthropic-version"):
        assert ours.headers.get(header) == theirs.headers.get(header)


@pytest.mark.parametrize(("name", "kind"), PAIRS)
def test_we_send_what_the_makers_client_sends(name, kind):
    with StandIn() as server:
        sdk_call(server, name, PROMPTS[kind])
        post(server, name, PROMPTS[kind])
    assert_same_request(server)


@pytest.mark.parametrize("path", ["", "/openai/", "/openai/deployments/local"])
def test_we_send_what_the_azure_client_sends(path):
    with StandIn() as server:
        with openai.AzureOpenAI(azure_endpoint=server.url, api_key=KEY, api_version="2024-10-21") as client:
            client.chat.completions.create(**body_of("compatible"))
        post(server, "compatible", CHOOSE, base_url=f"{server.url}{path}?api-version=2024-10-21")
    assert_same_request(server)


@pytest.mark.parametrize(
    ("name", "client"),
    [("openai", openai.OpenAI), ("openai-decisions", openai.OpenAI), ("anthropic", anthropic.Anthropic)],
)
def test_variables_and_default_addresses_are_the_makers(name, client, monkeypatch):
    wire = WIRE_FORMATS[name]
    monkeypatch.setenv(wire.api_key_variable, KEY)
    monkeypatch.delenv(wire.url_variable)
    with client() as unused:
        assert (unused.api_key, str(unused.base_url).rstrip("/")) == (KEY, wire.default_url)


def test_typesafes_variables_and_defaults_are_the_makers():
    wire, theirs = WIRE_FORMATS["typesafe"], typesafe_sdk.constants
    assert (wire.api_key_variable, wire.url_variable) == (theirs.API_KEY_ENV, theirs.BASE_URL_ENV)
    assert (wire.default_url, wire.default_model) == (theirs.DEFAULT_BASE_URL, theirs.DEFAULT_MODEL)
