"""The headers of one attempt, and the removal of their values from whatever the server sends back."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from smoking_eval.calls.scrub import REDACTED, SENT, scrub_message, scrub_reply

_AWS_PARTS = re.compile(r"(?:Credential|Signature)=(\w+)")


@dataclass(frozen=True)
class GivenHeaders:
    """A provider's `headers` setting, with its variables filled in."""

    values: dict[str, str] = field(default_factory=dict, repr=False)
    from_variables: tuple[str, ...] = field(default=(), repr=False)
    # What forbids a live call, such as an unset variable. A replay needs no header.
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class AttemptHeaders:
    values: dict[str, str]
    credential: str | None  # the API key or token, of which even a part is secret
    secrets: tuple[str, ...]  # the other values that a server must not echo into a file or message

    def scrub(self, text: str, received: Mapping[str, str]) -> str:
        """`received` are the response's headers, which name the account."""
        return scrub_reply(text, self.credential, self._beside(received))

    def scrub_message(self, text: str, received: Mapping[str, str]) -> str:
        return scrub_message(text, self.credential, self._beside(received))

    def scrub_request_ids(self, received: Mapping[str, str]) -> dict[str, str]:
        """These headers are stored, and a gateway may return the id that it was given."""
        ids = {name: value for name, value in received.items() if name.endswith("request-id")}
        clean = {
            name: REDACTED if id in self.secrets else self.scrub(id, received) for name, id in ids.items()
        }
        return {**received, **clean}

    def _beside(self, received: Mapping[str, str]) -> dict[str, str]:
        return {**received, **{f"{SENT}{number}": value for number, value in enumerate(self.secrets)}}


def secrets_of(given: GivenHeaders, signed: Mapping[str, str], public: bytes) -> tuple[str, ...]:
    """A value that the address or body also holds, such as a model's name, may belong in an answer."""
    values = [*given.values.values(), *given.from_variables]
    values += [value.partition(" ")[2] for value in values if value.lower().startswith(("bearer ", "basic "))]
    hidden = [value for value in values if json.dumps(value)[1:-1].encode() not in public]
    return (*dict.fromkeys(hidden), *_AWS_PARTS.findall(signed.get("Authorization", "")))


def token_of(signed: Mapping[str, str]) -> str | None:
    scheme, _, token = signed.get("Authorization", "").partition(" ")
    return token if scheme == "Bearer" else signed.get("X-Amz-Security-Token")
