"""Answers and errors in each maker's own shape."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple


class Tokens(NamedTuple):
    """`input`, `cached` and `cache_write` do not overlap; `reasoning` is a part of `output`.

    TypeSafe has no cache, so it reports the three as one input count.
    """

    input: int = 1000
    output: int = 50
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0


@dataclass
class Reply:
    status: int = 200
    body: object = None  # JSON, or bytes to send as they are; None closes the connection with no response
    headers: dict = field(default_factory=dict)
    paid: bool = False
    truncated: bool = False  # close the connection half-way through the body
    drip_s: float = 0  # between one byte of the body and the next


def usage_body(request, tokens):
    prompt = tokens.input + tokens.cached + tokens.cache_write
    if request.format == "typesafe":
        return {"input_tokens": prompt, "output_tokens": tokens.output}
    if request.format == "anthropic":
        return {
            "input_tokens": tokens.input,
            "cache_read_input_tokens": tokens.cached,
            "cache_creation_input_tokens": tokens.cache_write,
            "output_tokens": tokens.output,
            "output_tokens_details": {"thinking_tokens": tokens.reasoning},
        }
    sent, written = ("input", "output") if request.format == "openai-decisions" else ("prompt", "completion")
    return {
        f"{sent}_tokens": prompt,
        f"{sent}_tokens_details": {"cached_tokens": tokens.cached, "cache_write_tokens": tokens.cache_write},
        f"{written}_tokens": tokens.output,
        f"{written}_tokens_details": {"reasoning_tokens": tokens.reasoning},
        "total_tokens": prompt + tokens.output,
    }


def answer_body(request, content, model, tokens, ending="done"):
    """`content` is a dict of fields or a text; `ending` is "done", "refused" or "cut_off"."""
    if request.format == "typesafe":
        shape = _typesafe(request, content if ending == "done" else None)
    elif request.format == "openai-decisions":
        shape = _decisions(request, content if ending == "done" else None, ending)
    else:
        text = content if isinstance(content, str) else json.dumps(content)
        text = text[: len(text) // 2] if ending == "cut_off" else text
        shape = _message(text, ending, tokens) if request.format == "anthropic" else _completion(text, ending)
    return {**shape, "model": model, "usage": usage_body(request, tokens)}


def _completion(text, ending):
    said = {"content": None, "refusal": "I can't help."} if ending == "refused" else {"content": text}
    choice = {
        "index": 0,
        "message": {"role": "assistant", "refusal": None, **said},
        "finish_reason": "length" if ending == "cut_off" else "stop",
    }
    return {"id": "chatcmpl-standin", "object": "chat.completion", "created": 1, "choices": [choice]}


def _message(text, ending, tokens):
    thinking = [{"type": "thinking", "thinking": "Reading.", "signature": "s"}] if tokens.reasoning else []
    return {
        "id": "msg_standin",
        "type": "message",
        "role": "assistant",
        "content": [] if ending == "refused" else [*thinking, {"type": "text", "text": text}],
        "stop_reason": {"done": "end_turn", "refused": "refusal", "cut_off": "max_tokens"}[ending],
    }


def _probabilities(codes, chosen):
    others = [code for code in codes if code != chosen]
    return {code: 0.1 / len(others) if code != chosen else 0.9 if others else 1.0 for code in codes}


def _typesafe(request, fields):
    if not isinstance(fields, dict):
        return {"answers": {name: {"type": "noul", "noul": 0.5} for name in request.options}}
    answers = {
        name: {
            "type": "choice",
            "choice": code,
            "confidence": 0.8,
            "probabilities": _probabilities(request.options[name], code),
        }
        for name, code in fields.items()
    }
    return {"answers": answers}


def _decisions(request, fields, ending):
    if not isinstance(fields, dict):
        other = {"type": "refusal"} if ending == "refused" else {"type": "predicate", "probability": 0.5}
        return {"answers": [{"name": name, **other} for name in request.options]}
    answers = [
        {
            "type": "choice",
            "name": name,
            "choice": code,
            "confidence": 0.8,
            "probabilities": [
                {"value": value, "probability": p}
                for value, p in _probabilities(request.options[name], code).items()
            ],
        }
        for name, code in fields.items()
    ]
    return {"answers": answers}


def error_body(request, message, *, openai, anthropic, typesafe=None):
    """`openai` and `anthropic` are (type, code) pairs; `typesafe` is an error type."""
    if request.format == "typesafe":
        return {"detail": {"error_type": typesafe, "message": message} if typesafe else message}
    if request.format == "anthropic":
        kind, code = anthropic
        details = {"details": {"error_code": code}} if code else {}
        return {"type": "error", "error": {"type": kind, "message": message, **details}}
    kind, code = openai
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def example(schema):
    """A value that is valid for the kind of schema that strict structured output allows."""
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    kinds = schema.get("type", "null")
    # Null where it is allowed, since a string may have to follow a pattern.
    if "null" in kinds and "anyOf" not in schema:
        return None
    if "anyOf" in schema:
        return example(min(schema["anyOf"], key=lambda variant: variant.get("type") != "null"))
    kind = kinds if isinstance(kinds, str) else kinds[0]
    if kind == "object":
        return {name: example(part) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [example(schema["items"])] * schema.get("minItems", 1)
    return {"string": "text", "boolean": False}.get(kind, schema.get("minimum", 0))
