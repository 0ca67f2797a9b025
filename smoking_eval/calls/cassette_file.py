"""Format 1 on disk: one interaction in vcrpy's JSON layout, with our own facts beside it."""

import json
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from smoking_eval.calls.endpoint import fingerprint_of
from smoking_eval.calls.pricing import Price
from smoking_eval.errors import InputError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.text import read_bytes
from smoking_eval.providers.base import Json, Usage

FORMAT = 1
HASHED = "sha256:"  # begins the body of a stored request
_LFS_POINTER = b"version https://git-lfs."


class Facts(Struct, frozen=True):
    """The checksum follows the order of these fields."""

    suite: str
    parts: dict[str, str]
    offered: Json  # what the codes in the reply stood for
    called_at: str
    latency_s: float | None  # None for a reply from a batch
    retries: int
    served_model: str | None
    usage: Usage | None
    price: Price | None  # None, stored as {}, for a team's own agent or an unlisted service tier
    usd: float | None  # includes failures that were billed on the way to this reply


class Recording(Facts, frozen=True):
    """The facts, and what is kept of the request and its response."""

    url: str
    body_sha256: str  # stands in for the request's text
    reply: str
    reply_headers: dict[str, str]


class _Request(Struct):
    uri: str
    body: str


class _Body(Struct):
    string: str


class _Response(Struct):
    headers: dict[str, Annotated[list[str], Meta(min_length=1)]]
    body: _Body


class _Interaction(Struct):
    request: _Request
    response: _Response


class _Version(Struct):
    format: int


class _AnyFormat(Struct):
    smoking_eval: _Version


class _Format1(Struct):
    interactions: tuple[_Interaction]
    smoking_eval: Json  # left as parsed, since the checksum tells 5 from 5.0


def read_file(path: Path) -> Recording:
    """Raises InputError for a file that is damaged, edited or of a later format."""
    data = read_bytes(path)
    if data.startswith(_LFS_POINTER):
        raise InputError(f"{path}: this is a Git LFS pointer, not the cassette; run `git lfs pull`")
    try:
        content = json.loads(data)
        if (found := msgspec.convert(content, _AnyFormat).smoking_eval.format) > FORMAT:
            raise InputError(f"{path}: format {found} is from a later release; upgrade smoking-eval")
        file = msgspec.convert(content, _Format1)
        stored, (interaction,) = file.smoking_eval, file.interactions
        request, response = interaction.request, interaction.response
        recording = Recording(
            **asdict(msgspec.convert({**stored, "price": stored.get("price") or None}, Facts)),
            url=request.uri,
            body_sha256=request.body.removeprefix(HASHED),
            reply=response.body.string,
            reply_headers={name: values[0] for name, values in response.headers.items()},
        )
        intact = stored.get("checksum") == _checksum(recording, stored)
    except msgspec.ValidationError as error:
        raise damaged(path, str(error)) from None
    except (ValueError, RecursionError) as error:
        raise damaged(path, f"not valid JSON: {error}") from None
    if not intact:
        raise damaged(path, "it was edited after it was recorded")
    if fingerprint_in(path) != fingerprint_of(recording.parts):
        raise damaged(path, "it records another request")
    try:
        urlsplit(recording.url)  # the checksum leaves it out
    except ValueError:
        raise damaged(path, "its address is not valid") from None
    return recording


def fingerprint_in(path: Path) -> str:
    """From the name of a cassette, or of the temporary file that it is written through."""
    return path.name.lstrip(".").partition(".")[0]


def write_file(path: Path, recording: Recording) -> None:
    """Atomic and durable. The layout is spelled out, so that no release of vcrpy can change our bytes."""
    request = {"method": "POST", "uri": recording.url, "body": HASHED + recording.body_sha256, "headers": {}}
    stored = msgspec.to_builtins({name: getattr(recording, name) for name in Facts.__struct_fields__})
    stored["price"] = stored["price"] or {}
    content = {
        "version": 1,
        "interactions": [{"request": request, "response": vcr_response(recording)}],
        # Not under vcrpy's own `metadata`, which pytest-recording cannot load.
        "smoking_eval": {"format": FORMAT, **stored, "checksum": _checksum(recording, stored)},
    }
    write_atomic(path, json.dumps(content, indent=1) + "\n", durable=True)


def vcr_response(recording: Recording) -> Json:
    return {
        "status": {"code": 200, "message": "OK"},
        "headers": {name: [value] for name, value in recording.reply_headers.items()},
        "body": {"string": recording.reply},
    }


def damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path}: damaged cassette ({cause}). Restore it, or delete it to pay for that call again"
    )


def _checksum(recording: Recording, stored: Json) -> str:
    facts = map(stored.get, Facts.__struct_fields__)
    return digest_json([recording.reply, recording.body_sha256, *facts])[:16]
