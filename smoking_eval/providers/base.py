"""What every wire format is given and what it gives back. No module here opens a connection."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, Protocol

Json = dict[str, Any]


class Option(NamedTuple):  # a tuple, since each prompt hashes dozens
    code: str  # opaque (`c1`, `c2`, ...), so that no patient data sits in a schema that a provider caches
    meaning: str


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    options: tuple[Option, ...]


@dataclass(frozen=True)
class Choose:
    """Pick one option for each question about a document."""

    instructions: str
    document: str
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Generate:
    """Write one JSON object about a document."""

    instructions: str
    document: str
    schema: Json


@dataclass(frozen=True)
class Message:
    role: str  # "user" or "assistant"
    content: str


@dataclass(frozen=True)
class Chat:
    """Write the next message of a conversation."""

    instructions: str
    messages: tuple[Message, ...]


Prompt = Choose | Generate | Chat


@dataclass(frozen=True)
class Usage:
    """Tokens, in parts that do not overlap, except that reasoning is a part of output."""

    input: int = 0  # neither read from nor written to the provider's cache
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0

    @property
    def all_input(self) -> int:
        return self.input + self.cache_read + self.cache_write

    def if_counted(self) -> "Usage | None":
        """A server that does not count sends zeros, which do not mean that the call was free."""
        return self if self.all_input or self.output else None


@dataclass(frozen=True)
class Answer:
    """A model's reply. It was paid for, whether or not it is usable."""

    # "ok", "refused", "cut_off", or "invalid" for text that is not the JSON object asked for
    outcome: str
    model: str | None  # as served, which may differ from the alias asked for
    usage: Usage | None  # None when the server gave no counts
    text: str = ""  # Chat: the message
    # Choose: question name -> code, as given and unchecked. Generate: the object.
    fields: Json = field(default_factory=dict)
    probabilities: dict[str, dict[str, float]] = field(default_factory=dict)  # question -> code -> p
    confidence: dict[str, float] = field(default_factory=dict)


class Remedy(Enum):
    RETRY = "retry"  # transient: server errors, overload, a body that is no reply
    SLOW_DOWN = "slow_down"  # a rate limit
    SKIP = "skip"  # this request alone cannot succeed: too long, or filtered
    STOP = "stop"  # no request can succeed: API key, billing, model name or schema


@dataclass(frozen=True)
class Fault:
    """A response that is no model's answer."""

    remedy: Remedy
    # Our own words, the status and the maker's error code. Never the server's free text, which can echo
    # the API key or the note.
    cause: str
    detail: str = ""  # the server's own message; callers scrub it before they show it
    usage: Usage | None = None  # when the failure was billed
    private_cause: str = ""  # `cause` less an error code that we do not know, which could be a note's word


class WireFormat(Protocol):
    """One API's request and reply shapes. `providers/registry.py` names each."""

    name: str
    default_model: str | None
    default_url: str | None
    url_variable: str
    api_key_variable: str
    needs_api_key: bool
    prompts: tuple[type, ...]  # the kinds of Prompt that it can carry

    def url(self, base_url: str, model: str) -> str:
        """The address to POST to."""

    def headers(self, url: str, api_key: str | None) -> dict[str, str]:
        """Authentication and version headers."""

    def body(self, prompt: Prompt, model: str, parameters: Mapping[str, Any]) -> Json:
        """The request, with the user's parameters laid over ours. A parameter set to None is left out."""

    def output_cap(self, body: Json) -> int | None:
        """The most output tokens that this request can be billed for; None when nothing limits them."""

    def read(self, kind: type, reply: object) -> Answer | Fault:
        """Read the parsed JSON of a 200 response to a prompt of this kind. Never raises."""
