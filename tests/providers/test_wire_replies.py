"""Replies as servers really write them, and as none should."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.standin import StandIn, Tokens, faults
from support.wire_prompts import PAIRS, PROMPTS, ask, post

from smoking_eval.providers.base import Answer, Chat, Choose, Generate, Usage
from smoking_eval.providers.faults import http_fault
from smoking_eval.providers.registry import WIRE_FORMATS

COMPATIBLE = WIRE_FORMATS["compatible"]
OBJECT = '{"a": "c1"}'


def completion(content=OBJECT, finish="stop", **more):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish}], **more}


@pytest.mark.parametrize(
    "content",
    [
        f"\n{OBJECT}\n",
        f"```json\n{OBJECT}\n```",
        f"Here it is: {OBJECT} Anything else?",
        f"In the form {{name: code}}:\n```JSON\n{OBJECT}\n```\nDone.",
        f'<think>Perhaps {{"a": "c2"}}</think>\n```\n{OBJECT}\n```',
        f'Perhaps {{"a": "c2"}}\n</think>\n\n{OBJECT}',
        '{"a": "C1"}',
        [{"type": "thinking", "text": '{"a": "c2"}'}, {"type": "text", "text": OBJECT}],
    ],
)
def test_one_object_is_found_however_it_is_wrapped(content):
    assert COMPATIBLE.read(Choose, completion(content)) == Answer("ok", None, None, fields={"a": "c1"})


@pytest.mark.parametrize(
    "content",
    [
        None,
        " ",
        '"c1"',
        "}{",
        f"<think>Perhaps {OBJECT}",
        f'{OBJECT} or {{"a": "c2"}}',
        f'{OBJECT}\nNo:\n```json\n{{"a": "c2"}}\n```',
        f'```json\n{OBJECT}\n```\nNo:\n```json\n{{"a": "c2"}}\n```',
        f'{{"answer": {OBJECT}',
        '{"a": "c1", "a": "c2"}',
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\ud800"}',
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, id="deep"),
    ],
)
def test_no_answer_is_guessed_from_other_text(content):
    assert COMPATIBLE.read(Choose, completion(content)) == Answer("invalid", None, None)


def test_generated_values_and_extra_keys_are_passed_on_unchanged():
    fields = {"status": "Former", "why": "see ```this``` and {that}"}
    assert COMPATIBLE.read(Generate, completion(json.dumps(fields))).fields == fields


def test_a_chat_message_loses_its_thoughts_and_may_not_be_blank():
    assert COMPATIBLE.read(Chat, completion("<think>Hm.</think>\nA cough.")).text == "A cough."
    assert COMPATIBLE.read(Chat, completion("\n")).outcome == "invalid"


@pytest.mark.parametrize(
    "reply",
    [
        completion(finish="length"),
        completion(finish="model_length"),
        {"choices": [{"finish_reason": "content_filter"}]},
    ],
)
def test_an_answer_that_was_stopped_is_not_used_even_if_it_parses(reply):
    assert COMPATIBLE.read(Choose, reply) == Answer("cut_off", None, None)


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ({"prompt_tokens_details": None, "completion_tokens_details": None}, Usage(100, output=10)),
        ({"prompt_cache_hit_tokens": 60}, Usage(40, 60, output=10)),
        ({"prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 90}}, Usage(0, 60, 40, 10)),
        (
            {"total_tokens": 160, "completion_tokens_details": {"reasoning_tokens": 50}},
            Usage(100, 0, 0, 60, 50),
        ),
        ({"total_tokens": 0}, Usage(100, output=10)),
        ({"completion_tokens": None}, None),
        ({"prompt_tokens": -1}, None),
    ],
)
def test_usage_from_compatible_servers(counts, usage):
    reply = completion(usage={"prompt_tokens": 100, "completion_tokens": 10, **counts})
    assert COMPATIBLE.read(Choose, reply).usage == usage


@pytest.mark.parametrize("name", WIRE_FORMATS)
def test_an_answer_with_no_usage_has_an_unknown_cost_and_not_a_zero_one(name):
    with StandIn(fault=lambda request, number: faults.no_usage()) as server:
        answer = ask(server, name)
    assert (answer.outcome, answer.usage) == ("ok", None)


def test_typesafe_needs_no_output_count_and_only_real_probabilities_are_kept():
    choice = {"choice": "c1", "confidence": 7, "probabilities": {"c1": 1.0000001, "c2": -1, "c3": "0"}}
    reply = {"answers": {"a": choice}, "usage": {"input_tokens": 9, "output_tokens": None}}
    expected = Answer("ok", None, Usage(9), fields={"a": "c1"}, probabilities={"a": {"c1": 1.0}})
    assert WIRE_FORMATS["typesafe"].read(Choose, reply) == expected


def test_one_refused_decision_is_a_refusal():
    answers = [{"type": "choice", "name": "a", "choice": "c1"}, {"type": "refusal", "name": "b"}]
    assert WIRE_FORMATS["openai-decisions"].read(Choose, {"answers": answers}).outcome == "refused"


def test_a_reply_of_llama_server():
    reply = json.loads((Path(__file__).parents[1] / "samples" / "llama-server-reply.json").read_bytes())
    answer = COMPATIBLE.read(Choose, reply)
    assert (answer.outcome, answer.model) == ("ok", "smollm2-360m-instruct-q8_0")
    assert (len(answer.fields), answer.fields["quit_date_status"]) == (10, "c3")
    assert answer.usage == Usage(input=700, cache_read=1228, output=124)


ODD_TEXT = st.text(max_size=8) | st.sampled_from(["\ud800", "error", "text", "refusal", OBJECT, "```", "{}"])
ODD_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | ODD_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ODD_TEXT, inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def real_shapes():
    """Answers and errors of every format, for each reader to be given all of them."""
    with StandIn(usage=Tokens(9, 9, 9, 9, 9)) as server:
        replies = [post(server, name, PROMPTS[kind]).json() for name, kind in PAIRS]
        for fault in (faults.quota(), faults.bad_schema(), faults.too_long()):
            server.fault = lambda request, number, fault=fault: fault
            replies += [post(server, name).json() for name in ("openai", "anthropic", "typesafe")]
    return replies


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in list(keys):
        yield value, key
        yield from places(value[key])


def assert_read_safely(reply, status=400):
    read = [WIRE_FORMATS[name].read(type(PROMPTS[kind]), reply) for name, kind in PAIRS]
    for result in (*read, http_fault(status, reply)):
        assert result.usage is None or min(vars(result.usage).values()) >= 0
        json.dumps(vars(result), default=repr, allow_nan=False, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    "odd",
    [None, True, -1, 10**400, float("nan"), "\ud800", [[]], {"\ud800": {}}],
    ids=lambda odd: ascii(odd)[:12],
)
def test_no_single_odd_value_crashes_a_reader_or_gives_what_cannot_be_stored(real_shapes, odd):
    for reply in copy.deepcopy(real_shapes):
        for holder, key in places(reply):
            kept, holder[key] = holder[key], odd
            assert_read_safely(reply)
            holder[key] = kept


@settings(max_examples=60)
@given(data=st.data(), status=st.integers(100, 999))
def test_no_body_crashes_a_reader(real_shapes, data, status):
    root = [copy.deepcopy(data.draw(st.sampled_from(real_shapes)))]
    for _ in range(data.draw(st.integers(1, 4))):
        spots = list(places(root))
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        if isinstance(holder, dict) and data.draw(st.booleans()):
            holder[data.draw(ODD_TEXT)] = holder.pop(key)
        else:
            holder[key] = data.draw(ODD_JSON)
    assert_read_safely(root[0], status)
