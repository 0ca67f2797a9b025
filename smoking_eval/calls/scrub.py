"""Keeps keys and account identifiers out of what is stored or shown."""

import re
from collections.abc import Mapping

from smoking_eval.files.plain import one_line

_KEPT_HEADERS = ("content-type", "request-id", "x-request-id", "x-typesafe-request-id")
_ACCOUNT_HEADER = re.compile("organization|project|workspace|account|cookie")
_ACCOUNT_WORD = re.compile(r"\*\*|\b(org|proj|wrkspc|sk|user)[-_]|[0-9a-f]{8}-[0-9a-f]{4}-|@")
# Local servers take placeholder keys such as "none", which a reply may hold as an ordinary word.
_SHORTEST_SECRET = 12
_REDACTED = "[redacted]"


def kept_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in _KEPT_HEADERS if name in headers}


def scrub_reply(text: str, key: str | None, headers: Mapping[str, str]) -> str:
    for secret in _secrets(key, headers):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, _REDACTED)
    return text


def scrub_message(text: str, key: str | None, headers: Mapping[str, str]) -> str:
    """A server's message less each word with a piece of a secret: servers echo a key's two ends."""
    pieces = [piece for secret in _secrets(key, headers) for piece in (secret[:6], secret[-4:])]
    words = text[:2000].split()
    hidden = (_ACCOUNT_WORD.search(word) or any(piece in word for piece in pieces) for word in words)
    return one_line(
        " ".join(_REDACTED if hide else word for word, hide in zip(words, hidden, strict=True)), 300
    )


def _secrets(key: str | None, headers: Mapping[str, str]) -> list[str]:
    accounts = [value for name, value in headers.items() if _ACCOUNT_HEADER.search(name)]
    return [secret for secret in (key, *accounts) if secret]
