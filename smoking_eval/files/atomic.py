"""Writes that leave the old file or the new one, never a part of either."""

import contextlib
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from smoking_eval.errors import StorageError


def write_atomic(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replace `path`, making its folder. `durable` also survives a power cut, at the cost of a sync."""
    with open_atomic(path) as stream:
        stream.write(_encoded(content) if isinstance(content, str) else content)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    """For a text that is too large to hold twice."""
    with open_atomic(path) as stream:
        stream.writelines(map(_encoded, pieces))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


@contextlib.contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """A stream that replaces `path` if the block ends well."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as stream:
            yield stream
        temporary.replace(path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            raise StorageError(f"cannot write {path}: {error.strerror or error}") from None
        raise
