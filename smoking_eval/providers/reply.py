"""Reads the parts of a reply that wire formats share. A server can send any JSON, so nothing here raises."""

import json
from collections.abc import Iterable

from smoking_eval.errors import InputError
from smoking_eval.files.structured import parse_json
from smoking_eval.providers.base import Answer, Chat, Choose, Json, Usage


def dig(value: object, *path: str) -> object:
    """The value under these keys, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text_at(value: object, *path: str) -> str:
    found = dig(value, *path)
    # JSON can escape half of a surrogate pair, which no file or terminal can take.
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""


def list_at(value: object, *path: str) -> list[object]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def count_at(value: object, *path: str) -> int | None:
    found = dig(value, *path)
    if isinstance(found, bool) or not isinstance(found, int | float) or not 0 <= found < 2**53:
        return None
    return int(found)


def probability_at(value: object, *path: str) -> float | None:
    found = dig(value, *path)
    # A certain choice can come out a rounding error above 1.
    if isinstance(found, bool) or not isinstance(found, int | float) or not 0 <= found <= 1.001:
        return None
    return min(float(found), 1.0)


def served_model(reply: object) -> str | None:
    return text_at(reply, "model") or None


def service_tier(message: object) -> str:
    """The tier that a request's parameters ask for, or that a reply was served at. Empty if none is named."""
    places = (("usage", "speed"), ("speed",), ("usage", "service_tier"), ("service_tier",))
    named = [tier for place in places if (tier := text_at(message, *place).lower())]
    return next((tier for tier in named if tier != "standard"), "standard" if named else "")


def text_of_blocks(blocks: Iterable[object]) -> str:
    """The text blocks of a message, without its thinking."""
    return "".join(text_at(block, "text") for block in blocks if dig(block, "type") == "text")


def inclusive_usage(reply: object, input_name: str, output_name: str) -> Usage | None:
    """Usage as OpenAI counts it: cached and reasoning tokens are parts of the two totals."""
    usage = dig(reply, "usage")
    total, output = count_at(usage, input_name), count_at(usage, output_name)
    if total is None or output is None:
        return None
    # Some compatible servers leave reasoning out of the output count, but bill it and add it to the total.
    output = max(output, (count_at(usage, "total_tokens") or 0) - total)
    details = dig(usage, f"{input_name}_details")
    # The second name is DeepSeek's.
    read = min(count_at(details, "cached_tokens") or count_at(usage, "prompt_cache_hit_tokens") or 0, total)
    written = min(count_at(details, "cache_write_tokens") or 0, total - read)
    reasoning = min(count_at(usage, f"{output_name}_details", "reasoning_tokens") or 0, output)
    return Usage(total - read - written, read, written, output, reasoning).if_counted()


def written_answer(kind: type, outcome: str, text: str, model: str | None, usage: Usage | None) -> Answer:
    """The answer in a model's text. `outcome` is "ok" when the model finished of its own accord."""
    if kind is Chat:
        return Answer("invalid" if outcome == "ok" and not text.strip() else outcome, model, usage, text)
    if outcome != "ok":
        return Answer(outcome, model, usage)
    fields = _json_object(text)
    if fields is None:
        return Answer("invalid", model, usage)
    if kind is Choose:
        # Codes are lower case, but Claude may change an enum value's case even under a schema.
        fields = {name: code.lower() if isinstance(code, str) else code for name, code in fields.items()}
    return Answer("ok", model, usage, fields=fields)


def _json_object(text: str) -> Json | None:
    """The only JSON object in the text. A server that ignores the schema may wrap it in words or a fence."""
    whole, pieces = _between_braces(text), text.split("```")
    if whole is not None or len(pieces) != 3:
        return whole
    # The words around a code fence may have braces of their own. Of two objects, neither is the answer.
    before, fenced, after = map(_between_braces, pieces)
    return fenced if before is None and after is None else None


def _between_braces(text: str) -> Json | None:
    try:
        value: Json = parse_json(text[text.index("{") : text.rindex("}") + 1], "the reply")
        # Python reads NaN, Infinity and half surrogate pairs, none of which can be stored.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (InputError, ValueError):
        return None
    return value
