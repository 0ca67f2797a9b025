"""A paid reply is never bought twice and never lost: a lock for each request, and a spare place to save."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from smoking_eval.calls.cassette_file import Recording, read_file
from smoking_eval.calls.cassettes import write_cassette
from smoking_eval.calls.context import CallContext
from smoking_eval.errors import InputError, StorageError

_HALT_CHECK_S = 0.2


@contextlib.contextmanager
def exclusive(cassette: Path, context: CallContext) -> Iterator[None]:
    """Keep other threads and processes from buying this reply. A halted run buys none, so never waits."""
    from filelock import FileLock, Timeout

    path = cassette.with_suffix(".lock")
    lock = FileLock(path)
    while not lock.is_locked and not context.halted.is_set():
        with contextlib.suppress(Timeout):
            lock.acquire(timeout=_HALT_CHECK_S)
    try:
        yield
    finally:
        if lock.is_locked:
            # Once released, the file may be the next holder's. Windows refuses to remove it in that case.
            if os.name != "nt":
                _remove(path)
            lock.release()
            if os.name == "nt":
                _remove(path)


def save(cassette: Path, recording: Recording, context: CallContext) -> None:
    """When the cassette cannot be written, stop the run and try the system's temporary folder."""
    try:
        write_cassette(cassette, recording)
    except StorageError as error:
        with contextlib.suppress(InputError):
            if read_file(cassette).called_at == recording.called_at:
                return  # another run took our temporary file for a killed one's, and put it in place
        context.lost_replies = True
        context.halt(str(error), announce=True)
        try:
            rescued = Path(tempfile.mkdtemp(prefix="smoking-eval-")) / cassette.name
            write_cassette(rescued, recording)
        except (OSError, StorageError):
            context.say(f"a paid reply is scored in this run, but could not be saved as {cassette}")
        else:
            context.say(f"a paid reply was saved as {rescued}; move it into {cassette.parent}")


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
