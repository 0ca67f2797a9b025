"""A file for each batch in flight, written before each remote step, so that no kill buys it twice."""

import contextlib
import os
import threading
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.providers.base import Json

FORMAT = 1
_Time = Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")]
_Deletable = Annotated[str, Meta(pattern=r"^/(files|messages/batches)/[^/?#]+$")]


class Entry(Struct, frozen=True):
    """What a request's cassette will keep of it. Never its text."""

    suite: str
    parts: dict[str, str]
    offered: Json
    body_sha256: str
    worst_usd: float | None  # None when nothing limits it
    retries: int = 0


class Journal(Struct, kw_only=True):
    format: int = FORMAT
    label: str  # random; names this file, and ends the id of each request
    provider: str
    url: str
    account: str  # 32 bits of a salted hash, enough to notice another API key
    # uploading: no batch exists. creating: one may. running: it does. deleting: no reply is left to save.
    step: Literal["uploading", "creating", "running", "deleting"]
    written_at: _Time  # before the batch was created
    batch_id: str = ""
    earlier: list[str] = []  # the newest batches before this one, where the maker keeps no label
    stored: list[_Deletable] = []  # paths to delete at the maker
    requests: dict[str, Entry] = {}  # by the cassette's name


class _Version(Struct):
    format: int


class Journals:
    """Those beside one model's cassettes. Other processes may change them at any time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._known: dict[tuple[str, int, int], Journal] = {}

    def path(self, journal: Journal) -> Path:
        return self.folder / f"{journal.label}.json"

    def read(self) -> list[Journal]:
        """Oldest first. Raises InputError for a damaged one, since what it holds is then unknown."""
        with self._lock:
            known = {}
            for path in self.folder.glob("[0-9a-f]" * 16 + ".json"):
                with contextlib.suppress(FileNotFoundError):  # just finished by another process
                    stat = path.stat()
                    version = (path.name, stat.st_mtime_ns, stat.st_size)
                    known[version] = self._known.get(version) or _parse(path)
            self._known = known
        return sorted(known.values(), key=lambda journal: journal.written_at)

    def holding(self, fingerprint: str) -> Journal | None:
        return next((journal for journal in self.read() if fingerprint in journal.requests), None)

    def write(self, journal: Journal) -> None:
        write_atomic(self.path(journal), msgspec.json.encode(journal) + b"\n", durable=True)
        # A new name survives a power cut only once its folder is synced. Windows cannot, and need not.
        for folder in (self.folder, self.folder.parent):
            with contextlib.suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def remove(self, journal: Journal) -> None:
        try:
            for path in (*self.folder.glob(f".{journal.label}.*.tmp"), self.path(journal)):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"cannot delete {self.path(journal)}: {error.strerror or error}") from None
        with contextlib.suppress(OSError):
            self.folder.rmdir()


def _parse(path: Path) -> Journal:
    try:
        data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        if (found := msgspec.json.decode(data, type=_Version).format) > FORMAT:
            raise InputError(f"{path}: format {found} is from a later release; upgrade smoking-eval")
        journal = msgspec.json.decode(data, type=Journal)
        if journal.label != path.stem:
            raise ValueError("it was renamed")
    except FileNotFoundError:
        raise
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{path}: damaged journal of a batch ({error}). Restore it, or delete it to pay for it again"
        ) from None
    return journal
