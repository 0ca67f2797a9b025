"""What each error calls for. The wrong remedy stops a sound run, or retries what can never succeed."""

import pytest

from smoking_eval.providers.base import Choose, Remedy
from smoking_eval.providers.faults import http_fault
from smoking_eval.providers.registry import WIRE_FORMATS

RETRY, SLOW_DOWN, SKIP, STOP = Remedy.RETRY, Remedy.SLOW_DOWN, Remedy.SKIP, Remedy.STOP
WIRE = WIRE_FORMATS["compatible"]


def error(message="No.", **fields):
    return {"error": {"message": message, **fields}}


def claude(code):
    return error(type="rate_limit_error", details={"error_code": code})


@pytest.mark.parametrize(
    ("remedy", "statuses"),
    [
        (STOP, [301, 307, 400, 401, 402, 403, 404, 405, 422]),
        (RETRY, [204, 408, 409, 500, 502, 503, 504, 529]),
        (SLOW_DOWN, [429]),
        (SKIP, [413]),
    ],
)
def test_a_bare_status(remedy, statuses):
    assert {http_fault(status, None).remedy for status in statuses} == {remedy}


@pytest.mark.parametrize(
    ("status", "reply", "remedy"),
    [
        (429, error(type="insufficient_quota"), STOP),
        (429, error(code="billing_not_active"), STOP),
        (429, error(code="api_key_spend_limit_exceeded"), STOP),
        (429, error(code="organization_usage_limit_exceeded"), STOP),
        (429, claude("contract_spend_limit_reached"), STOP),
        (429, claude("schema_compilation_rate_limit_exceeded"), SLOW_DOWN),
        (429, claude("ramp_limit_exceeded"), SLOW_DOWN),
        (429, error("Rate limit reached. Add billing details.", code="rate_limit_exceeded"), SLOW_DOWN),
        (503, error(code="slow_down"), SLOW_DOWN),
        (429, error("Request too large for gpt-6-sol on tokens per min", code="rate_limit_exceeded"), SKIP),
        (400, error(code="content_filter"), SKIP),
        (400, error(code="bio_policy"), SKIP),
        (403, error(code="misalignment_policy_violation"), SKIP),
        (403, error("Your input was flagged for violence", code=403), SKIP),
        (400, error(code=400, type="exceed_context_size_error"), SKIP),
        (400, {"object": "error", "message": "This model's maximum context length is 4096 tokens."}, SKIP),
        (400, error("Provider returned error", metadata={"raw": '{"message":"prompt is too long"}'}), SKIP),
        (400, [error("The input token count (9) exceeds the maximum number of tokens allowed (8).")], SKIP),
        (400, error("Unsupported parameter: 'max_tokens'", code="unsupported_parameter"), STOP),
        (503, error("Loading model", code=503, type="unavailable_error"), RETRY),
    ],
)
def test_an_error_that_says_more_than_its_status(status, reply, remedy):
    assert http_fault(status, reply).remedy is remedy


def test_no_credit_is_named_though_claude_sends_a_400():
    reply = error("Your credit balance is too low to access the API.", type="invalid_request_error")
    assert "out of credit" in http_fault(400, reply).cause


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (error(code=401), STOP),
        (error(code=402), STOP),
        (error(code=429), SLOW_DOWN),
        (error(code=502), RETRY),
        (error(code="invalid_api_key"), STOP),
        (error(code="context_length_exceeded", type="invalid_request_error"), SKIP),
        ({"choices": [{"message": {"content": "{}"}, **error(code=429)}]}, SLOW_DOWN),
        ({"choices": [{"message": {"content": "{}"}, "finish_reason": "error"}]}, RETRY),
        ({"choices": []}, RETRY),
    ],
)
def test_an_error_inside_a_200(reply, remedy):
    assert WIRE.read(Choose, reply).remedy is remedy


@pytest.mark.parametrize(
    ("reply", "detail"),
    [
        ("Ms Ito", "Ms Ito"),
        ({"error": "Ms Ito"}, "Ms Ito"),
        (error("Ms Ito", code="Ms Ito", type="Ito-1"), "Ms Ito"),
        ({"detail": [{"loc": ["body", "state", 0], "msg": "Bad", "input": "Ms Ito"}]}, "state: Bad"),
        ({"message": {"detail": [{"loc": ["body", "store"], "msg": "Extra"}]}}, "store: Extra"),
    ],
)
def test_the_servers_words_are_kept_apart_from_the_cause(reply, detail):
    fault = http_fault(422, reply)
    assert fault.detail == detail
    assert fault.cause.endswith("parameters (HTTP 422)")
