"""The cassette folder: one paid reply a file. vcrpy is slow to import, so it is loaded on first use."""

import contextlib
import importlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smoking_eval.calls.cassette_file import HASHED, Recording, fingerprint_in, read_file, write_file
from smoking_eval.calls.endpoint import Identity
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.providers.base import Json


class Cassettes:
    def __init__(self, root: Path, fallback: Path | None = None) -> None:
        """`fallback` is another folder to replay from."""
        if root.exists() and not root.is_dir():
            raise InputError(f"{root}: --cassettes must be a folder")
        self.shown = root  # as typed, for messages that reach the reports
        # A team's test may change directory while our threads are recording.
        self.root = root.absolute()
        self.recording = False
        self._fallback = fallback
        self._temporary: dict[str, dict[str, list[Path]]] = {}  # by folder, then by fingerprint

    def path(self, identity: Identity) -> Path:
        return self.root.joinpath(identity.folder, f"{identity.fingerprint}.json")

    def paths(self) -> Iterator[Path]:
        """Our cassettes only: the folder may hold other files."""
        return iter(sorted(self.root.glob("*/" + "[0-9a-f]" * 32 + ".json")))

    def load(self, identity: Identity, *, replacing: bool = False) -> Recording | None:
        """`replacing` is whether the record mode may have left a newer reply beside the cassette."""
        path = self.path(identity)
        if (replacing or not path.exists()) and (recovered := self._recover(path)):
            return recovered
        if self._fallback and not path.exists():
            path = self._fallback / identity.folder / path.name
        return read_cassette(path) if path.exists() else None

    def _recover(self, path: Path) -> Recording | None:
        """A whole reply that a kill left in its temporary file. It is put in its place, if it can be."""
        if (folder := path.parent.name) not in self._temporary:
            found: dict[str, list[Path]] = {}
            for file in path.parent.glob(".*.json.*.tmp"):
                found.setdefault(fingerprint_in(file), []).append(file)
            self._temporary[folder] = found
        for file in self._temporary[folder].get(path.stem, ()):
            with contextlib.suppress(InputError):  # a part of a reply is of no use
                recording = read_file(file)
                if not path.exists() or read_file(path).called_at < recording.called_at:
                    with contextlib.suppress(OSError):
                        file.replace(path)
                    return recording
        return None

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
        self.recording = True


def load_vcrpy() -> None:
    importlib.import_module("smoking_eval.calls.persister")


def read_cassette(path: Path) -> Recording:
    from smoking_eval.calls.persister import load

    return load(path)


def write_cassette(path: Path, recording: Recording) -> None:
    try:
        from smoking_eval.calls.persister import save
    except Exception:  # the import overlaps the first calls, and its failure must not lose their replies
        write_file(path, recording)
    else:
        save(path, recording)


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
    if not body.startswith(HASHED.encode()):
        request.body = HASHED + digest(body)
    request.headers = {}
    return request
