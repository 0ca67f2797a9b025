"""Keeps API keys and account identifiers out of what is stored or shown."""

import functools
import json
import re
from collections.abc import Mapping

from smoking_eval.files.plain import one_line

_KEPT_HEADERS = ("content-type", "request-id", "x-request-id", "x-typesafe-request-id")
# Starts the names under which the values that we sent are put beside a response's headers.
SENT = "sent:"
_ACCOUNT_HEADER = re.compile(f"organization|project|workspace|account|cookie|{SENT}")
_ACCOUNT_WORD = re.compile(r"\*\*|\b(org|proj|wrkspc|sk|user)[-_]|[0-9a-f]{8}-[0-9a-f]{4}-|@|\barn:")
# Local servers take placeholder API keys such as "none", which a reply may hold as an ordinary word.
_SHORTEST_SECRET = 12
REDACTED = "[redacted]"
_MASK = r"(?:[*.]{3,200}|…|\\u2026)"


def kept_headers(headers: Mapping[str, str], api_key: str | None) -> dict[str, str]:
    return {name: scrub_reply(headers[name], api_key, headers) for name in _KEPT_HEADERS if name in headers}


def scrub_reply(text: str, api_key: str | None, headers: Mapping[str, str]) -> str:
    """Only what can be nothing but a secret goes, since the rest is the model's answer."""
    for secret in sorted(_secrets(api_key, headers), key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            in_json = json.dumps(secret)[1:-1]
            for form in (in_json.replace("/", "\\/"), in_json, secret):
                text = text.replace(form, REDACTED)
    if api_key and len(api_key) >= _SHORTEST_SECRET:
        # A token has a thousand pieces or more, too many to put in one pattern.
        echoed = tuple(piece for piece in _pieces(api_key, _SHORTEST_SECRET) if piece in text)
        text = _echoes(api_key, echoed).sub(REDACTED, text)
    return text


def scrub_message(text: str, api_key: str | None, headers: Mapping[str, str]) -> str:
    """A server's message less each word with a piece of a secret: servers echo an API key's ends."""
    pieces = [piece for secret in _secrets(api_key, headers) for piece in (secret[:6], secret[-4:])]
    pieces += _pieces(api_key or "", 6)
    words = text[:2000].split()
    hidden = (_ACCOUNT_WORD.search(word) or any(piece in word for piece in pieces) for word in words)
    return one_line(
        " ".join(REDACTED if hide else word for word, hide in zip(words, hidden, strict=True)), 300
    )


@functools.lru_cache(maxsize=16)
def _echoes(api_key: str, pieces: tuple[str, ...]) -> re.Pattern[str]:
    """A stretch of the API key that starts with one of its `pieces`, or its ends beside a mask."""
    sizes = range(_SHORTEST_SECRET - 1, 3, -1)
    start = "|".join(re.escape(api_key[:size]) for size in sizes)
    end = "|".join(re.escape(api_key[-size:]) for size in sizes)
    stretch = "|".join(map(re.escape, pieces or [api_key]))
    masked = rf"(?:{start}){_MASK}(?:{end})?|{_MASK}(?:{end})"
    return re.compile(rf"(?:{stretch})[\w*.-]*|{masked}")


def _pieces(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _secrets(api_key: str | None, headers: Mapping[str, str]) -> list[str]:
    accounts = [value for name, value in headers.items() if _ACCOUNT_HEADER.search(name)]
    cookies = re.findall(r"(?:^|, )[\w.-]+=([^;,\s]+)", headers.get("set-cookie", ""))
    return [secret for secret in (api_key, *accounts, *cookies) if secret]
