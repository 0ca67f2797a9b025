"""Decides what to do about an error. Gateways pass on other makers' errors, so one table serves all."""

import re
from dataclasses import replace

from smoking_eval.providers.base import Fault, Remedy, Usage
from smoking_eval.providers.reply import count_at, dig, list_at, text_at

# Only what looks like an identifier is quoted in a cause, so that no API key or sentence can get there.
_CODE = re.compile(r"[A-Za-z_]{1,64}")

_BILLING_CODE = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing|(spend|usage)_limit_(exceeded|reached)"
)
_IN_FLIGHT_BUDGET = "in_flight_budget_exhausted"  # OpenRouter: it passes as other calls end
_TOO_LONG_CODES = {
    "context_length_exceeded",  # OpenAI
    "string_above_max_length",
    "max_tokens_exceeded",  # TypeSafe
    "request_too_large",  # Anthropic
    "exceed_context_size_error",  # llama.cpp
}
# A clinical note can trip OpenAI's `bio_policy`, which must not stop the other notes.
_FILTER_CODE = re.compile(r"content_filter|invalid_prompt|[a-z_]+_policy(_violation)?")

# These servers give such errors no code of their own.
_BILLING_WORDS = re.compile(
    r"credit balance is too low|specified (workspace )?api usage limits|requires billing"
)
_TOO_LONG_WORDS = re.compile(
    r"input is too long"  # Bedrock
    r"|prompt is too long|maximum (context|model) length|too large for model|input token count.{0,20} exceeds"
    r"|exceeds? (the )?(available |model's )?context (size|window|length|limit)"
    r"|is longer than the (model's )?context length"  # Ollama
)
_FILTER_WORDS = re.compile(r"content filtering policy|content exists risk|input was flagged")

# The status that an error would have had, when it arrives inside a 200.
_STATUS_OF_CODE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "slow_down": 429,
}
_BILLING = (Remedy.STOP, "the account is out of credit or over its spending limit")
_TOO_LONG = (Remedy.SKIP, "the request is too long for the model")
_RATE_LIMIT = (Remedy.SLOW_DOWN, "a rate limit was reached")
_BY_STATUS = {
    401: (Remedy.STOP, "the API key was refused"),
    402: _BILLING,
    403: (Remedy.STOP, "access was denied: check the API key and its permissions"),
    404: (Remedy.STOP, "the model or address was not found"),
    408: (Remedy.RETRY, "the server timed out"),
    409: (Remedy.RETRY, "the server met a conflict"),
    413: _TOO_LONG,
    424: (Remedy.RETRY, "the model failed"),  # Bedrock
    429: _RATE_LIMIT,
    503: (Remedy.RETRY, "the server is unavailable"),
    529: (Remedy.RETRY, "the server is overloaded"),
}
_BY_HUNDREDS = {
    3: (Remedy.STOP, "the server redirected the request, and redirects are not followed: check the URL"),
    4: (Remedy.STOP, "the request was rejected: check the model and its parameters"),
    5: (Remedy.RETRY, "the server failed"),
}
_NO_ANSWER = (Remedy.RETRY, "the response holds no answer")


def http_fault(status: int, reply: object) -> Fault:
    # Google's compatible endpoint wraps its error in a list.
    return _fault(status, status, reply[0] if isinstance(reply, list) and reply else reply)


def unanswered(reply: object, usage: Usage | None) -> Fault:
    """A 200 that holds an error, or anything else but an answer."""
    known = (_STATUS_OF_CODE[code] for code in _codes(reply) if code in _STATUS_OF_CODE)
    number = count_at(reply, "error", "code") or 0
    meant = number if 400 <= number < 600 else next(known, 200)
    return replace(_fault(200, meant, reply), usage=usage)


def _fault(status: int, meant: int, reply: object) -> Fault:
    codes, message = _codes(reply), _message(reply)
    # OpenRouter's own message says only that a provider failed.
    upstream = text_at(reply, "error", "metadata", "raw")
    remedy, words = _diagnose(meant, codes, f"{message} {upstream}".lower())
    if meant == 402 and _IN_FLIGHT_BUDGET in str(dig(reply, "error")):
        remedy, words = Remedy.SLOW_DOWN, "the calls in flight hold all of the account's credit"
    known = [code for code in codes if code in _STATUS_OF_CODE or code in _TOO_LONG_CODES]
    cause, private = (f"{words} ({', '.join([f'HTTP {status}', *each[:1]])})" for each in (codes, known))
    return Fault(remedy, cause, message, private_cause=private)


def _diagnose(status: int, codes: list[str], message: str) -> tuple[Remedy, str]:
    if status == 401 or 300 <= status < 400:
        return _BY_STATUS.get(status, _BY_HUNDREDS[3])
    if any(map(_BILLING_CODE.search, codes)) and status < 500:
        return _BILLING
    rejected = status in (200, 400, 403, 422)
    if rejected and _BILLING_WORDS.search(message):
        return _BILLING
    if _TOO_LONG_CODES.intersection(codes) or (
        (rejected or status == 500) and _TOO_LONG_WORDS.search(message)
    ):
        return _TOO_LONG
    if any(map(_FILTER_CODE.fullmatch, codes)) or (rejected and _FILTER_WORDS.search(message)):
        return Remedy.SKIP, "a content filter blocked the request"
    if status == 429 and message.startswith("request too large"):
        return Remedy.SKIP, "the request alone is over the account's tokens-per-minute limit"
    if "slow_down" in codes:
        return _RATE_LIMIT
    return _BY_STATUS.get(status) or _BY_HUNDREDS.get(status // 100, _NO_ANSWER)


def _codes(reply: object) -> list[str]:
    """The maker's names for the error, the most specific first."""
    error = dig(reply, "error") or (reply if dig(reply, "object") == "error" else None)  # vLLM, Mistral
    names = (
        text_at(error, "details", "error_code"),
        text_at(error, "code"),
        text_at(error, "type"),
        text_at(error, "status"),  # Google
        text_at(reply, "detail", "error_type"),
    )
    return [name for name in names if _CODE.fullmatch(name)]


def _message(reply: object) -> str:
    for path in (("error", "message"), ("error",), ("message",), ("detail", "message"), ("detail",), ()):
        if message := text_at(reply, *path):
            return message
    # Validation errors, which Mistral nests under `message`. Their `input` can echo the note and is not read.
    entries = list_at(reply, "detail") or list_at(reply, "message", "detail")
    return "; ".join(_validation_error(entry) for entry in entries if text_at(entry, "msg"))


def _validation_error(entry: object) -> str:
    place = ".".join(text_at(part) for part in list_at(entry, "loc") if text_at(part) not in ("", "body"))
    return f"{place}: {text_at(entry, 'msg')}".removeprefix(": ")
