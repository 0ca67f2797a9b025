"""A pool of processes, for work that keeps a core busy."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from smoking_eval.errors import Exit, StorageError

T = TypeVar("T")

_MOST = 61  # Windows allows no more, and one process could not read notes fast enough for them


def pool_size(wanted: int | None) -> int:
    """No more than the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(wanted or cores, cores, _MOST)


@contextmanager
def process_pool(size: int) -> Iterator[Executor]:
    """Spawned on every system: a fork would copy our threads' locks and open databases."""
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenExecutor:
        raise StorageError(
            "a worker process was killed; run the command again, with fewer --workers if memory is short"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def submit(pool: Executor, work: Callable[[], T]) -> "Future[T]":
    """Pickled here, since a pool whose own thread fails to pickle its work can hang as it shuts down."""
    return pool.submit(_run_pickled, pickle.dumps(work))


def _run_pickled(work: bytes) -> Any:
    return pickle.loads(work)()


def _follow_parent() -> None:
    """Ctrl-C reaches every process of the terminal's, and is the parent's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(Exit.INTERRUPTED)
