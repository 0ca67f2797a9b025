"""The parts of a request that wire formats share: address, API key, output cap and parameters."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from smoking_eval.providers.base import Chat, Json, Prompt

CAP_FIELDS = ("max_completion_tokens", "max_tokens")


def endpoint(base_url: str, path: str) -> str:
    """Add `path` to a base URL, before any query. A URL that already ends in it is kept."""
    parts = urlsplit(base_url)
    return parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path, fragment="").geturl()


def bearer(api_key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {api_key}"} if api_key else {}


def default_cap(prompt: Prompt) -> int:
    """Far more than an answer needs, because reasoning counts against the cap."""
    return 2048 if isinstance(prompt, Chat) else 4096


def overlay(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Json:
    """Lay the user's parameters over ours. Objects merge, and None removes a field."""
    merged = dict(ours)
    for name, value in theirs.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, Mapping):
            under = merged.get(name)
            # An object of another `type` is another variant, which our fields would make invalid.
            if not isinstance(under, Mapping) or value.get("type", under.get("type")) != under.get("type"):
                under = {}
            merged[name] = overlay(under, value)
        else:
            merged[name] = value
    return merged


def with_one_cap(parameters: Mapping[str, Any], field: str, default: int) -> Json:
    """The user's parameters with one cap field: theirs if they set one, and `field` if they set both."""
    others = {name: value for name, value in parameters.items() if name not in CAP_FIELDS}
    for name in (field, *CAP_FIELDS):
        if parameters.get(name) is not None:
            return {name: parameters[name], **others}
    return others if field in parameters else {field: default, **others}


def cap_in(body: Json) -> int | None:
    """The cap that a body sets. llama.cpp takes -1 for no limit."""
    caps = [body.get(name) for name in CAP_FIELDS]
    return next((int(cap) for cap in caps if isinstance(cap, int | float) and 0 < cap < 2**53), None)
