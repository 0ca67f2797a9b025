"""The stand-in's replies and faults, as the makers' own clients read them, and as we do."""

import typing

import anthropic
import openai
import pytest
import typesafe_sdk
from anthropic.types import ErrorResponse, Message, StopReason
from openai.types import Decision, ErrorObject
from openai.types.chat import ChatCompletion
from support.sdk_clients import sdk_call
from support.standin import StandIn, Tokens, faults
from support.wire_prompts import CHOOSE, GENERATE, NOTE, PAIRS, PROMPTS, ask, post
from typesafe_sdk._schemas.models import HTTPValidationError, SystemOneResponse

from smoking_eval.providers.base import Choose, Remedy, Usage
from smoking_eval.providers.faults import http_fault
from smoking_eval.providers.registry import WIRE_FORMATS

REPLY_TYPES = {
    "openai": ChatCompletion,
    "compatible": ChatCompletion,
    "openai-decisions": Decision,
    "anthropic": Message,
    "typesafe": SystemOneResponse,
}
SDKS = {"anthropic": anthropic, "typesafe": typesafe_sdk}
TOKENS = Tokens(input=700, output=90, cached=200, cache_write=100, reasoning=40)


def failing(fault):
    return StandIn(usage=TOKENS, fault=lambda request, number: fault)


def error_class(name, kind):
    if name == "typesafe":
        return getattr(typesafe_sdk, f"TypeSafe{kind}")
    return getattr(SDKS.get(name, openai), kind)


@pytest.mark.parametrize(("name", "kind"), PAIRS)
def test_an_answer_is_of_the_makers_type_and_its_usage_is_split_by_the_makers_rules(name, kind):
    with StandIn(usage=TOKENS, model="served-1", choose=lambda request, name, codes: codes[0]) as server:
        reply = post(server, name, PROMPTS[kind]).json()
    REPLY_TYPES[name].model_validate(reply, extra="forbid")
    answer = WIRE_FORMATS[name].read(type(PROMPTS[kind]), reply)
    assert (answer.outcome, answer.model) == ("ok", "served-1")
    assert (answer.text or answer.fields) == server.content(server.requests[0])
    assert answer.usage == (Usage(1000, output=90) if name == "typesafe" else Usage(700, 200, 100, 90, 40))


def test_we_read_typesafes_choices_as_its_client_does():
    with StandIn() as server:
        theirs, ours = sdk_call(server, "typesafe").choices, ask(server, "typesafe")
    assert list(theirs) == [question.name for question in CHOOSE.questions]
    assert ours.fields == {name: answer.choice for name, answer in theirs.items()}
    assert ours.confidence == {name: answer.confidence for name, answer in theirs.items()}
    assert ours.probabilities == {name: answer.probabilities for name, answer in theirs.items()}


def test_we_read_decisions_as_its_client_does():
    with StandIn(choose=lambda request, name, codes: codes[-1]) as server:
        *theirs, lone = sdk_call(server, "openai-decisions").answers
        ours = ask(server, "openai-decisions")
    assert lone.choice != "c1"  # a lone option is offered twice, and has no probability worth keeping
    assert ours.fields == {**{answer.name: answer.choice for answer in theirs}, "restart": "c1"}
    assert ours.confidence == {answer.name: answer.confidence for answer in theirs}
    assert ours.probabilities == {
        answer.name: {entry.value: entry.probability for entry in answer.probabilities} for answer in theirs
    }


@pytest.mark.parametrize("name", WIRE_FORMATS)
@pytest.mark.parametrize(
    ("fault", "outcome", "others"),
    [
        (faults.refusal(), "refused", {"typesafe": "invalid"}),
        (faults.cut_off(), "cut_off", {"typesafe": "invalid", "openai-decisions": "invalid"}),
        (faults.not_json(), "invalid", {}),
    ],
)
def test_an_unusable_answer_is_a_paid_answer(name, fault, outcome, others):
    with failing(fault) as server:
        theirs, ours = sdk_call(server, name), ask(server, name)
    assert (ours.outcome, ours.fields) == (others.get(name, outcome), {})
    assert (ours.model, ours.usage.output) == (theirs.model, TOKENS.output)


@pytest.mark.parametrize("name", WIRE_FORMATS)
def test_an_option_that_was_not_offered_passes_the_sdk_and_reaches_the_caller(name):
    with failing(faults.unoffered("status")) as server:
        assert "c999" in sdk_call(server, name).model_dump_json()
        assert ask(server, name).fields["status"] == "c999"


@pytest.mark.parametrize("name", WIRE_FORMATS)
@pytest.mark.parametrize(
    ("fault", "kind", "others", "remedy"),
    [
        (faults.rate_limit(1), "RateLimitError", {}, Remedy.SLOW_DOWN),
        (faults.quota(), "RateLimitError", {"typesafe": "APIError"}, Remedy.STOP),
        (faults.overloaded(), "InternalServerError", {"anthropic": "OverloadedError"}, Remedy.RETRY),
        (faults.bad_key(), "AuthenticationError", {}, Remedy.STOP),
        (faults.bad_schema(), "BadRequestError", {"typesafe": "UnprocessableEntityError"}, Remedy.STOP),
        (faults.too_long(), "BadRequestError", {}, Remedy.SKIP),
    ],
)
def test_an_error_is_of_the_makers_type_and_has_its_remedy(name, fault, kind, others, remedy):
    with failing(fault) as server:
        with pytest.raises(error_class(name, others.get(name, kind))) as caught:
            sdk_call(server, name)
        response = post(server, name)
    reply = response.json()
    if name == "anthropic":
        ErrorResponse.model_validate(reply)  # `details` is typed on the exception, not here
        assert caught.value.error_code == reply["error"].get("details", {}).get("error_code")
    elif name != "typesafe":
        ErrorObject.model_validate(reply["error"], extra="forbid")
    elif response.status_code == 422:  # the only error body that TypeSafe types
        HTTPValidationError.model_validate(reply, extra="forbid")
    ours = http_fault(response.status_code, reply)
    assert ours.remedy is remedy
    assert ours.detail
    assert "sk-" not in ours.cause
    assert NOTE[:12] not in ours.cause


@pytest.mark.parametrize("name", WIRE_FORMATS)
@pytest.mark.parametrize(
    ("fault", "kind", "billed"),
    [
        (faults.html_page(502), "InternalServerError", False),
        (faults.html_page(200), "APIResponseValidationError", False),
        (faults.error_in_200(), "APIResponseValidationError", False),
        (faults.error_in_200(with_usage=True), "APIResponseValidationError", True),
    ],
)
def test_what_is_no_reply_to_the_sdk_is_retried_by_us(name, fault, kind, billed):
    with failing(fault) as server:
        with pytest.raises(error_class(name, kind)):
            sdk_call(server, name)
        ours = ask(server, name)
    assert (ours.remedy, ours.usage is not None) == (Remedy.RETRY, billed)


@pytest.mark.parametrize("name", ["openai", "anthropic", "typesafe"])
@pytest.mark.parametrize("fault", [faults.dropped(), faults.truncated()])
def test_a_broken_connection_is_one_to_the_sdk(name, fault):
    with failing(fault) as server, pytest.raises(error_class(name, "APIConnectionError")):
        sdk_call(server, name)


def test_the_retry_header_is_one_that_the_sdk_reads():
    with failing(faults.rate_limit(2, 1500)) as server:
        with pytest.raises(typesafe_sdk.TypeSafeRateLimitError) as caught:
            sdk_call(server, "typesafe")
        assert (caught.value.retry_after_ms, caught.value.request_id) == (1500, "req_000001")


@pytest.mark.parametrize("stop", typing.get_args(StopReason))
def test_claudes_text_is_parsed_only_at_the_end_of_its_turn(stop):
    with StandIn() as server:
        reply = {**post(server, "anthropic", GENERATE).json(), "stop_reason": stop}
    answer = WIRE_FORMATS["anthropic"].read(Choose, reply)
    assert (answer.outcome == "ok") == bool(answer.fields) == (stop == "end_turn")
