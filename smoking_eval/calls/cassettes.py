"""One paid reply a file, in vcrpy's JSON layout with our own facts beside the interaction."""

import importlib
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smoking_eval.calls.endpoint import Identity, fingerprint_of
from smoking_eval.errors import InputError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest, digest_json
from smoking_eval.files.structured import read_json
from smoking_eval.providers.base import Json

FORMAT = 1
_VCRPY_FORMAT = 1
_OURS = "smoking_eval"
_HASHED = "sha256:"


@dataclass(frozen=True)
class Recording:
    suite: str
    parts: dict[str, str]
    url: str
    body_sha256: str  # stands in for the request's text
    offered: Json  # what the codes in the reply stood for
    reply: str
    reply_headers: dict[str, str]
    called_at: str
    latency_s: float
    retries: int
    served_model: str | None
    usage: dict[str, int] | None
    price: dict[str, float]
    usd: float | None  # includes failures that were billed on the way to this reply


_FACTS = (
    "suite",
    "parts",
    "offered",
    "called_at",
    "latency_s",
    "retries",
    "served_model",
    "usage",
    "price",
    "usd",
)


class Cassettes:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root}: --cassettes must be a folder")
        self.shown = root  # as typed, for messages that reach the reports
        # A team's test may change directory while our threads are recording.
        self.root = root.absolute()

    def path(self, identity: Identity) -> Path:
        return self.root / identity.folder / f"{identity.fingerprint}.json"

    def paths(self) -> Iterator[Path]:
        """Our cassettes only: the folder may hold other files."""
        return iter(sorted(self.root.glob("*/" + "[0-9a-f]" * 32 + ".json")))

    def load(self, identity: Identity) -> Recording | None:
        path = self.path(identity)
        if not path.exists():
            return None
        return read_cassette(path)

    def open_for_recording(self, name: str) -> None:
        """Find out now, not after a reply is paid for, whether it could be saved."""
        # Loaded before any thread needs it: a package's first import is not safe to race.
        importlib.import_module("filelock")
        folder = self.root / name
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder) as probe:
                probe.write(bytes(16384))
        except OSError as error:
            raise InputError(f"cannot record into {folder}: {error.strerror or error}") from None


def read_cassette(path: Path) -> Recording:
    try:
        content: Any = read_json(path)
    except InputError as error:
        raise _damaged(path, str(error).removeprefix(str(path)).lstrip(":, ")) from None
    try:
        facts, (interaction,) = content[_OURS], content["interactions"]
        if facts["format"] > FORMAT:
            raise InputError(
                f"{path}: format {facts['format']} is from a later release; upgrade smoking-eval"
            )
        request, response = interaction["request"], interaction["response"]
        recording = Recording(
            **{name: facts[name] for name in _FACTS},
            url=request["uri"],
            body_sha256=request["body"].removeprefix(_HASHED),
            reply=response["body"]["string"],
            reply_headers={name: values[0] for name, values in response["headers"].items()},
        )
        intact = facts["checksum"] == _checksum(recording)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise _damaged(path, "a part of it is missing") from None
    if not intact:
        raise _damaged(path, "it was edited after it was recorded")
    if path.stem != fingerprint_of(recording.parts):
        raise _damaged(path, "it records another request")
    return recording


def write_cassette(path: Path, recording: Recording) -> None:
    """Not through vcrpy, which is slow to import and whose later releases must not change our format."""
    request = {"method": "POST", "uri": recording.url, "body": _HASHED + recording.body_sha256, "headers": {}}
    response = {
        "status": {"code": 200, "message": "OK"},
        "headers": {name: [value] for name, value in recording.reply_headers.items()},
        "body": {"string": recording.reply},
    }
    facts = {name: getattr(recording, name) for name in _FACTS}
    content = {
        "version": _VCRPY_FORMAT,
        "interactions": [{"request": request, "response": response}],
        # Not under vcrpy's own `metadata` key, which pytest-recording cannot load.
        _OURS: {"format": FORMAT, **facts, "checksum": _checksum(recording)},
    }
    write_atomic(path, json.dumps(content, indent=1) + "\n", durable=True)


def vcr_config() -> Json:
    """The settings with which stock vcrpy replays these files."""
    return {
        "serializer": "json",
        "record_mode": "none",
        "match_on": ["method", "uri", "body"],
        "before_record_request": _as_recorded,
    }


def _as_recorded(request: Any) -> Any:
    body = request.body or b""
    body = body.encode() if isinstance(body, str) else body
    if not body.startswith(_HASHED.encode()):
        request.body = _HASHED + digest(body)
    request.headers = {}
    return request


def _checksum(recording: Recording) -> str:
    return digest_json(
        [recording.reply, recording.body_sha256, *(getattr(recording, name) for name in _FACTS)]
    )[:16]


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path}: damaged cassette ({cause}). Restore it, or delete it to pay for that call again"
    )
