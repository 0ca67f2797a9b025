"""Writes that leave the old file or the new one, never a part of either."""

import contextlib
import os
import threading
from pathlib import Path

from smoking_eval.errors import StorageError


def write_atomic(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replace `path`, making its folder. `durable` also survives a power cut, at the cost of a sync."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as stream:
            stream.write(content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from None
