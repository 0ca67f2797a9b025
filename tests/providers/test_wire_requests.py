"""Addresses, keys, parameters and the prompt."""

import json
from dataclasses import replace

import pytest
from support.wire_prompts import CHAT, CHOOSE, GENERATE, PAIRS, PROMPTS, body_of, options

from smoking_eval.providers.base import Generate, Question
from smoking_eval.providers.limits import exceeded_limits
from smoking_eval.providers.prompt import answer_schema, system_text, turns
from smoking_eval.providers.registry import WIRE_FORMATS

AZURE = "https://clinic.openai.azure.com"
BEARER, API_KEY = {"Authorization": "Bearer k"}, {"api-key": "k"}


@pytest.mark.parametrize(
    ("base", "url", "headers"),
    [
        ("http://127.0.0.1:8080/v1/", "http://127.0.0.1:8080/v1/chat/completions", BEARER),
        ("http://[::1]/v1/chat/completions", "http://[::1]/v1/chat/completions", BEARER),
        (AZURE, f"{AZURE}/openai/v1/chat/completions", API_KEY),
        (f"{AZURE}/openai/v1/", f"{AZURE}/openai/v1/chat/completions", API_KEY),
        (
            f"{AZURE}/?api-version=1",
            f"{AZURE}/openai/deployments/a%2Fb/chat/completions?api-version=1",
            API_KEY,
        ),
        (
            "https://gate.example/openai/v1",
            "https://gate.example/openai/v1/chat/completions",
            BEARER | API_KEY,
        ),
    ],
)
def test_compatible_addresses_and_keys(base, url, headers):
    wire = WIRE_FORMATS["compatible"]
    assert wire.url(base, "a/b") == url
    assert (wire.headers(url, "k"), wire.headers(url, None)) == (headers, {})


@pytest.mark.parametrize(
    ("name", "fields"),
    [("openai", {"store": False, "max_completion_tokens": 4096}), ("compatible", {"max_tokens": 4096})],
)
def test_nothing_is_sent_that_some_model_or_server_rejects(name, fields):
    body = body_of(name)
    assert {key: body[key] for key in body.keys() - {"model", "messages", "response_format"}} == fields


@pytest.mark.parametrize(
    ("name", "parameters", "caps", "billable"),
    [
        ("openai", {"max_tokens": 50}, {"max_tokens": 50}, 50),
        ("openai", {"max_tokens": 50, "max_completion_tokens": 60}, {"max_completion_tokens": 60}, 60),
        ("openai", {"n": 3}, {"max_completion_tokens": 4096}, 3 * 4096),
        ("openai", {"max_completion_tokens": None}, {}, None),
        ("compatible", {"max_completion_tokens": 60}, {"max_completion_tokens": 60}, 60),
        ("compatible", {"max_tokens": -1}, {"max_tokens": -1}, None),
        ("anthropic", {"max_completion_tokens": 60}, {"max_tokens": 60}, 60),
        ("typesafe", {}, {}, 0),
        ("openai-decisions", {}, {}, 0),
    ],
)
def test_one_cap_is_sent_and_bounds_the_bill(name, parameters, caps, billable):
    body = body_of(name, **parameters)
    assert {key: value for key, value in body.items() if key.startswith("max_")} == caps
    assert WIRE_FORMATS[name].output_cap(body) == billable


def test_parameters_merge_with_ours_unless_they_name_another_variant():
    assert body_of("anthropic", output_config={"effort": "low"})["output_config"].keys() == {
        "format",
        "effort",
    }
    plain = {"type": "json_object"}
    assert body_of("compatible", response_format=plain)["response_format"] == plain
    assert "response_format" not in body_of("compatible", CHAT, response_format=plain)


@pytest.mark.parametrize(
    ("name", "model", "prompt", "marked"),
    [
        ("openai", "gpt-6-sol", CHOOSE, True),
        ("openai", "gpt-5.6", GENERATE, True),
        ("openai-decisions", "gpt-6-luna", CHOOSE, True),
        ("openai", "gpt-6-sol", CHAT, False),  # each turn repeats the last, so all of it is worth caching
        ("openai", "gpt-5.5", CHOOSE, False),
        ("openai", "chat-latest", CHOOSE, False),
        ("compatible", "gpt-6-sol", CHOOSE, False),
    ],
)
def test_only_the_shared_text_is_marked_for_openais_cache(name, model, prompt, marked):
    body = WIRE_FORMATS[name].body(prompt, model, {})
    system, *rest = body.get("messages") or body["input"]
    assert ("prompt_cache_options" in body) == ("prompt_cache_breakpoint" in json.dumps(system)) == marked
    assert "prompt_cache_breakpoint" not in json.dumps(rest)


def test_what_comes_first_and_the_schema_hold_nothing_of_the_document():
    questions = tuple(replace(q, options=options(*["7"] * len(q.options))) for q in CHOOSE.questions)
    other = replace(CHOOSE, document="Another note.", questions=questions)
    assert (system_text(other), answer_schema(other)) == (system_text(CHOOSE), answer_schema(CHOOSE))
    assert system_text(replace(GENERATE, document="Another note.")) == system_text(GENERATE)


@pytest.mark.parametrize(("name", "kind"), [pair for pair in PAIRS if pair[1] != "chat"])
def test_the_instructions_and_document_are_sent_once_and_in_that_order(name, kind):
    prompt = PROMPTS[kind]
    sent = json.dumps(body_of(name, prompt))
    instructions, document = (json.dumps(text)[1:-1] for text in (prompt.instructions, prompt.document))
    assert sent.count(instructions) == sent.count(document) == 1
    assert sent.index(instructions) < sent.index(document)


@pytest.mark.parametrize("prompt", [CHOOSE, GENERATE])
def test_the_prompt_alone_says_what_to_write(prompt):
    text = system_text(prompt)
    assert "JSON" in text  # `json_object` mode is refused without the word
    assert all(name in text for name in answer_schema(prompt)["required"])


def test_a_line_break_in_a_meaning_makes_no_further_option():
    prompt = replace(CHOOSE, questions=(Question("q", "Which?", options("one\nc2 = two")),))
    assert turns(prompt)[0]["content"].endswith("Options for q:\nc1 = one c2 = two")


@pytest.mark.parametrize(
    ("name", "excess"),
    [
        ("compatible", "101 fields, and the limit is 100"),
        ("openai", "101 fields, and the limit is 100"),
        ("anthropic", "101 fields that may be null, and the limit is 16"),
    ],
)
def test_azures_schema_limit_is_for_its_openai_models_and_claude_keeps_its_own(name, excess):
    nullable = {"anyOf": [{"type": "number"}, {"type": "null"}]}
    prompt = Generate("", "", {"properties": {f"field{n}": nullable for n in range(101)}})
    url = WIRE_FORMATS[name].url("https://clinic.services.ai.azure.com", "model")
    assert list(exceeded_limits(name, url, prompt)) == [excess]
