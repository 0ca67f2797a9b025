"""A named provider's `auth`, `scope` and `headers` settings. No message here quotes a value."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from smoking_eval.calls.endpoint import is_loopback
from smoking_eval.calls.headers import GivenHeaders
from smoking_eval.calls.sign_in import CLOUDS, SignIn, is_header_value
from smoking_eval.errors import InputError
from smoking_eval.files.structured import parse_json
from smoking_eval.providers.base import WireFormat
from smoking_eval.run.configuration import Section

ACCESS_SETTINGS = ("auth", "scope", "headers")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OURS = ("host", "content-length", "content-type", "transfer-encoding", "accept-encoding")
# A bare $NAME counts only as a last word, since a literal secret may hold a dollar sign.
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}|(?<!\S)\$([A-Z_][A-Z0-9_]*)$", re.ASCII)


def read_sign_in(
    section: Section, wire: WireFormat, url: str, environment: Mapping[str, str]
) -> SignIn | None:
    entry, scope = section.get("auth"), section.get("scope")
    auth = entry.text.lower() if entry else None
    if entry and auth not in CLOUDS:
        raise InputError(
            f"{entry.where} must be one of {', '.join(CLOUDS)}; for an API key, use key-variable"
        )
    if scope and auth not in ("entra", "google"):
        raise InputError(f"{scope.where} is only for auth = entra or google")
    if entry is None or auth is None:
        return None
    if "key-variable" in section:
        raise InputError(
            f"{entry.where} replaces key-variable: remove one. A gateway's own API key goes in headers"
        )
    parts = urlsplit(url)
    if parts.hostname == urlsplit(wire.default_url or "").hostname:
        raise InputError(f"{entry.where} needs the cloud's url: its token must not go to {parts.hostname}")
    if parts.scheme != "https" and not is_loopback(url):
        raise InputError(f"{entry.where} needs a url that starts with https://, to keep its token secret")
    return SignIn(auth, url, scope.text if scope else None, environment)


def read_headers(section: Section, environment: Mapping[str, str]) -> GivenHeaders:
    if (entry := section.get("headers")) is None:
        return GivenHeaders()
    written = parse_json(entry.text, entry.where, private=True)
    if not isinstance(written, dict) or not all(isinstance(value, str) for value in written.values()):
        raise InputError(f'{entry.where} must be a JSON object of text, such as {{"X-Team": "${{TEAM}}"}}')
    taken = [*_OURS, *(["authorization"] if "auth" in section else [])]
    for number, (name, value) in enumerate(written.items(), 1):
        if not _HEADER_NAME.fullmatch(name):
            raise InputError(f"{entry.where}: name {number} holds a character that no header's name has")
        if name.lower() in taken:
            raise InputError(f"{entry.where} may not set {name}, which is already set")
        if not is_header_value(value) or "${" in _VARIABLE.sub("", value):
            raise InputError(f"{entry.where}: {name} must be one line of ASCII, with a variable as ${{NAME}}")
        taken.append(name.lower())
    variables = {one or other: None for value in written.values() for one, other in _VARIABLE.findall(value)}
    problems = [
        f"{name} holds a character that no header can; copy it again"
        if name in environment
        else f"calls are needed, but {name}, which {entry.where} names, is not set. Set it in the"
        " environment or in .env"
        for name in variables
        if name not in environment or not is_header_value(environment[name])
    ]
    if problems:
        return GivenHeaders(problems=tuple(problems))
    values = {
        name: _VARIABLE.sub(lambda found: environment[found[1] or found[2]], value).strip()
        for name, value in written.items()
    }
    return GivenHeaders(values, tuple(environment[name] for name in variables))
