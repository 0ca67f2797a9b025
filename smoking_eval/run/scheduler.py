"""Runs each job once, a bounded number at a time. The one owner of `--workers`, for every suite."""

import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from smoking_eval.errors import InputError
from smoking_eval.run.options import DEFAULT_WORKERS
from smoking_eval.run.settings import THREAD_NAME

Job = TypeVar("Job", bound=Hashable)
Result = TypeVar("Result")

_MOST_SPARE_THREADS = 12
# A socket and a cassette, and a lock each for the worker and a spare thread.
_FILES_PER_WORKER = 4
_FILES_IN_RESERVE = 32


class Lane(NamedTuple):
    """Jobs that share threads. Lanes run side by side, so a slow provider holds up no other."""

    name: str
    threads: int


class _NoThreadError(Exception):
    pass


class Scheduler:
    """Takes jobs one at a time, so it needs no list of them."""

    def __init__(self, workers: int | None, halt: Callable[[str], None]) -> None:
        self._halt = halt
        self.workers = workers or DEFAULT_WORKERS  # calls at once to one provider
        self.team_workers = workers or 1  # a team's own code may not be safe in threads
        self._lock = threading.RLock()
        self._futures: dict[Hashable, Future[Any]] = {}
        self._pools: dict[Lane, ThreadPoolExecutor] = {}

    @property
    def workers_and_spares(self) -> int:
        """Spare threads build the next requests while the workers' calls are in flight."""
        return self.workers + min(self.workers, _MOST_SPARE_THREADS)

    @property
    def busy(self) -> bool:
        with self._lock:
            return not all(future.done() for future in self._futures.values())

    def fit_open_files(self, providers: int) -> bool:
        """Use fewer workers if a reply might otherwise find no file to be saved in. Says whether it did."""
        if sys.platform == "win32" or not providers:
            return False
        import resource

        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        most = max(1, (limit - _FILES_IN_RESERVE) // (_FILES_PER_WORKER * providers))
        if limit == resource.RLIM_INFINITY or self.workers <= most:
            return False
        self.workers = most
        return True

    def submit(
        self, job: Job, run: Callable[[Job], Result], lane_of: Callable[[Job], Lane | None]
    ) -> "Future[Result]":
        """Begin the job, unless it has been. One with no lane is quick, and is done here and now."""
        try:
            return self._submit(job, run, lane_of)
        except _NoThreadError:
            self._halt("the system has no more threads to give")
            self.close()
            raise InputError(
                f"the system has no more threads to give; use fewer --workers than {self.workers}."
                " The replies so far are recorded"
            ) from None

    def _submit(
        self, job: Job, run: Callable[[Job], Result], lane_of: Callable[[Job], Lane | None]
    ) -> "Future[Result]":
        with self._lock:
            if job not in self._futures:
                if lane := lane_of(job):
                    if lane not in self._pools:
                        self._pools[lane] = ThreadPoolExecutor(lane.threads, THREAD_NAME)
                    try:
                        future = self._pools[lane].submit(run, job)
                    except RuntimeError:
                        raise _NoThreadError from None
                else:
                    future = Future()
                    future.set_result(run(job))
                self._futures[job] = future
            return self._futures[job]

    def forget(self, job: Hashable) -> None:
        """Drop a finished job's result."""
        with self._lock:
            self._futures.pop(job, None)

    def close(self) -> None:
        """Wait for every job begun."""
        for pool in self._pools.values():
            pool.shutdown()
