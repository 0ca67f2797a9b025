"""One model at one address, and the requests that go to it."""

import ipaddress
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from smoking_eval.calls.headers import AttemptHeaders, GivenHeaders, secrets_of, token_of
from smoking_eval.calls.pricing import ListedPrice, Price
from smoking_eval.calls.sign_in import SignIn
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.plain import file_name
from smoking_eval.providers.anthropic import body_at
from smoking_eval.providers.base import Json, Prompt, WireFormat
from smoking_eval.providers.reply import service_tier

# Makers add hidden prompt text of their own, such as instructions for structured output.
_HIDDEN_PROMPT_TOKENS = 1000
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


@dataclass(frozen=True)
class Identity:
    """What the user chose about a request. It names the cassette."""

    suite: str
    folder: str
    parts: dict[str, str]  # endpoint, model, parameters and the suite's own, each as a hash
    # Its name when less of the input was read. A recording under that name replays as stale.
    earlier: "Identity | None" = None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.fingerprint, *(self.earlier.names if self.earlier else ()))

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.parts)


def fingerprint_of(parts: Mapping[str, str]) -> str:
    return digest_json(parts)[:32]


def hash_parts(**parts: object) -> dict[str, str]:
    return {name: digest_json(value)[:32] for name, value in parts.items()}


def parse_reply(text: str) -> object:
    """None for what is not JSON. A replay must read whatever a live call could, so both come here."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_intercepted() -> bool:
    """A vcrpy cassette is active in this process, and would record whatever is sent."""
    import urllib3

    return urllib3.HTTPConnectionPool.ConnectionCls.__module__.startswith("vcr.")


@dataclass(frozen=True)
class Endpoint:
    name: str  # the spec as typed
    wire: WireFormat
    url: str
    model: str
    parameters: Json
    price: ListedPrice | None
    timeout_s: float
    api_key_variable: str
    needs_api_key: bool
    api_key: str | None = field(repr=False)
    account_headers: dict[str, str] = field(default_factory=dict, repr=False)  # as secret as the API key
    given_headers: GivenHeaders = field(default_factory=GivenHeaders)
    sign_in: SignIn | None = None  # in place of an API key

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @cached_property
    def folder(self) -> str:
        """Where its cassettes go. Lower case, so that every file system finds the same one."""
        return file_name(f"{self.wire.name}-{self.model}".lower())

    @cached_property
    def parts(self) -> dict[str, str]:
        return hash_parts(endpoint=self.url, model=[self.wire.name, self.model], parameters=self.parameters)

    def identify(self, suite: str, parts: Mapping[str, str]) -> Identity:
        """`parts` come from `hash_parts`: all else that the user chose, and nothing of our own wording."""
        return Identity(suite, self.folder, {**self.parts, **parts})

    def body(self, prompt: Prompt) -> bytes:
        body = self.wire.body(prompt, self.model, self.parameters)
        return _COMPACT.encode(body_at(self.url, body) if self.wire.name == "anthropic" else body).encode()

    def headers(self, method: str, url: str, body: bytes) -> AttemptHeaders:
        """For one attempt only: tokens end, and a signature covers the time. Raises InputError."""
        given = self.given_headers
        values = {**self.wire.headers(self.url, self.api_key), **self.account_headers, **given.values}
        if self.sign_in and is_intercepted():
            raise InputError("an active vcrpy cassette would record the sign-in; use `smoking-eval run`")
        signed = self.sign_in.headers(method, url, values, body) if self.sign_in else {}
        secrets = (*self.account_headers.values(), *secrets_of(given, signed, url.encode() + body))
        return AttemptHeaders(values | signed, token_of(signed) or self.api_key, secrets)

    @property
    def has_credentials(self) -> bool:
        """Known to be at hand, without signing in."""
        if self.sign_in or self.given_headers.problems:
            return False
        return bool(self.api_key or not self.needs_api_key)

    @property
    def what_to_check(self) -> str:
        """When the server refuses access."""
        if self.sign_in:
            return self.sign_in.what_to_check
        return self.api_key_variable + (" and the headers setting" if self.given_headers.values else "")

    def price_of_call(self, input_tokens: int, reply: object = None) -> Price | None:
        """At the service tier that the reply names, or else the one asked for."""
        tier = service_tier(reply) or service_tier(self.parameters)
        return self.price.for_call(input_tokens, tier) if self.price else None

    def worst_cost(self, body: bytes, *, batch: bool = False) -> float:
        """No tokenizer makes more tokens than there are bytes."""
        if self.price is None or self.price.free:
            return 0.0
        cap = self.wire.output_cap(json.loads(body))
        tokens = len(body) + _HIDDEN_PROMPT_TOKENS
        # A server may fall back from the tier asked for to the standard one.
        asked, standard = self.price_of_call(tokens), self.price.for_call(tokens, "")
        if batch:
            asked = standard = self.price.in_batch(tokens)
        if asked is None or standard is None or (cap is None and self.price.output):
            return float("inf")
        return max(price.at_most(tokens, cap or 0) for price in (asked, standard))

    def describe(self) -> Json:
        return {"kind": self.wire.name, "model": self.model, "url": self.url, "parameters": self.parameters}

    def require_price(self) -> None:
        if self.price is None:
            raise InputError(
                f"{self.name}: no price is known for {self.model}. Put these lines in a file, with the"
                " maker's rates in USD per million tokens, and pass it as --pricing=FILE:\n"
                f'  {{"models": {{{json.dumps(self.model)}: {{"input": 0.0, "output": 0.0}}}}}}\n'
                f'For a local model, write {{"models": {{{json.dumps(self.model)}: "free"}}}}'
            )

    def require_api_key(self) -> None:
        """Or whatever stands for it: this signs in to a cloud, so a replay must not come here."""
        if self.api_key is None and self.needs_api_key:
            raise InputError(
                f"{self.name}: calls are needed, but {self.api_key_variable} is not set. Set it in the"
                " environment or in .env (or pass --env-file=FILE). --dry-run shows the cost with no key"
            )
        if self.api_key and not (
            self.api_key.isascii() and self.api_key.isprintable() and " " not in self.api_key
        ):
            raise InputError(
                f"{self.api_key_variable} holds a space or a character that no key has; copy it again"
            )
        try:
            if self.given_headers.problems:
                raise InputError(*self.given_headers.problems)
            self.headers("POST", self.url, b"")
        except InputError as error:
            raise InputError(*(f"{self.name}: {problem}" for problem in error.problems)) from None
