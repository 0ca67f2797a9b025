"""Ready-made faults. Each function returns one, for `StandIn.fault` to return in turn.

A fault is any function of (stand-in, request) that gives a `Reply`. TypeSafe cannot refuse, and neither it
nor Decisions writes text, so where they have no such reply they give answers of the wrong type.
"""

from support.standin_replies import Reply, Tokens, error_body, usage_body

_INVALID = ("invalid_request_error", None)


def raw(status, body, headers=None):
    """Exactly this response. `body` is JSON or bytes."""
    return lambda server, request: Reply(status, body, headers or {})


def rate_limit(retry_after=None, retry_after_ms=None):
    given = {"retry-after": retry_after, "retry-after-ms": retry_after_ms}
    headers = {name: str(value) for name, value in given.items() if value is not None}
    kinds = {"openai": ("requests", "rate_limit_exceeded"), "anthropic": ("rate_limit_error", None)}
    return lambda server, request: Reply(429, error_body(request, "Rate limit reached.", **kinds), headers)


def quota():
    """A 429 that no wait will cure. TypeSafe's billing error is unconfirmed, so it is a plain 402."""

    def reply(server, request):
        body = error_body(
            request,
            "You have used up your quota.",
            openai=("insufficient_quota", "credit_balance_exhausted"),
            anthropic=("rate_limit_error", "enforced_spend_limit_reached"),
        )
        return Reply(402 if request.format == "typesafe" else 429, body)

    return reply


def overloaded(status=None):
    """503 from OpenAI and 529 from the others, unless `status` says."""

    def reply(server, request):
        kinds = {"openai": ("server_error", None), "anthropic": ("overloaded_error", None)}
        usual = 529 if request.format in ("anthropic", "typesafe") else 503
        return Reply(status or usual, error_body(request, "Overloaded.", **kinds))

    return reply


def bad_key():
    def reply(server, request):
        body = error_body(
            request,
            f"Incorrect API key provided: {request.key[:8]}{'*' * 20}{request.key[-4:]}.",
            openai=("invalid_request_error", "invalid_api_key"),
            anthropic=("authentication_error", None),
        )
        return Reply(401, body)

    return reply


def bad_schema():
    """400, or from TypeSafe a 422 whose `input` echoes the note."""

    def reply(server, request):
        if request.format == "typesafe":
            problem = {"loc": ["body", "questions"], "msg": "Invalid schema", "type": "value_error"}
            return Reply(422, {"detail": [{**problem, "input": request.document}]})
        return Reply(400, error_body(request, "Invalid schema.", openai=_INVALID, anthropic=_INVALID))

    return reply


def too_long():
    def reply(server, request):
        words = "prompt is too long" if request.format == "anthropic" else "Too many tokens in"
        body = error_body(
            request,
            f"{words}: {request.document}",
            openai=("invalid_request_error", "context_length_exceeded"),
            anthropic=_INVALID,
            typesafe="max_tokens_exceeded",
        )
        return Reply(400, body)

    return reply


def hang(seconds=None):
    """No response for this long, or until the stand-in closes; then the connection is dropped."""

    def reply(server, request):
        server.closing.wait(seconds)
        return Reply()

    return reply


def dropped():
    return hang(0)


def truncated():
    return lambda server, request: Reply(200, server.answer(request).body, truncated=True)


def drip(seconds):
    return lambda server, request: Reply(200, server.answer(request).body, drip_s=seconds)


def amended(**fields):
    """An ordinary answer, with these top-level fields."""

    def reply(server, request):
        answer = server.answer(request)
        answer.body.update(fields)
        return answer

    return reply


def said(finish_reason="stop", **message):
    """A chat completion with this message, or with none."""
    choice = {"index": 0, "finish_reason": finish_reason, **({"message": message} if message else {})}
    return amended(choices=[choice])


def html_page(status=502):
    page = b"<!DOCTYPE html><html><body><h1>Bad gateway</h1></body></html>"
    return raw(status, page, {"Content-Type": "text/html"})


def error_in_200(with_usage=False):
    def reply(server, request):
        kinds = {"openai": ("server_error", None), "anthropic": ("api_error", None)}
        body = error_body(request, "The upstream model failed.", **kinds)
        if with_usage:
            body["usage"] = usage_body(request, Tokens(*server.usage))
        return Reply(200, body)

    return reply


def refusal():
    return lambda server, request: server.answer(request, ending="refused")


def cut_off():
    return lambda server, request: server.answer(request, ending="cut_off")


def unoffered(question=None):
    """The code `c999` for this question, or for the first."""

    def reply(server, request):
        name = question or next(iter(request.options))
        return server.answer(request, {**server.content(request), name: "c999"})

    return reply


def not_json():
    return lambda server, request: server.answer(request, "Here is what I found in the note.")


def no_usage():
    def reply(server, request):
        answer = server.answer(request)
        del answer.body["usage"]
        return answer

    return reply
