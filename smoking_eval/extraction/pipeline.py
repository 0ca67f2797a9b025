"""An extraction's results in the order of its notes, with only a few chunks in memory at a time."""

import itertools
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from typing import Any, Generic

import msgspec

from smoking_eval.extraction.answering import Job
from smoking_eval.extraction.chunks import Chosen, Finish, T, in_chunks, read_chunk
from smoking_eval.extraction.extract import Extraction
from smoking_eval.files.checkpoint import Checkpoint
from smoking_eval.files.hashing import digest
from smoking_eval.run.processes import pool_size, process_pool, submit
from smoking_eval.run.records import MISSING

CHUNK = 250  # notes
FEWEST_FOR_A_POOL = 9  # chunks; fewer are read sooner than processes start


class Pipeline(Generic[T]):
    def __init__(
        self, extraction: Extraction, finish: Finish[T], kind: type[T], checkpoint: Checkpoint
    ) -> None:
        self._extraction, self._finish, self._kind = extraction, finish, kind
        self.checkpoint = checkpoint
        self.resumed = 0  # notes
        self.unfinished = False  # whether the same command might answer more
        self.first_error: str | None = None
        self._unanswered = 0

    def results(self) -> Generator[T, None, None]:
        """Once they are all out, the checkpoint holds them and no others."""
        extraction, parts = self._extraction, 0
        chunks: Iterator[list[Chosen]] = in_chunks(extraction.chosen(), CHUNK)
        with ExitStack() as stack:
            begin: Callable[[list[Chosen]], Iterable[T]] = self._ask
            ahead = 1 + extraction.calling.scheduler.workers_and_spares // CHUNK
            if extraction.is_local:
                first = list(itertools.islice(chunks, FEWEST_FOR_A_POOL))
                size = pool_size(extraction.settings.calls.workers) if len(first) == FEWEST_FOR_A_POOL else 1
                pool = stack.enter_context(process_pool(size)) if size > 1 else None
                begin, ahead = partial(self._read, pool), 3 * size if pool else 0
                chunks = itertools.chain(first, chunks)
            window: deque[Iterable[T]] = deque()
            setup = f"{extraction.setup} {self._kind.__name__}".encode()
            for parts, chunk in enumerate(chunks, 1):
                source = digest(setup + pickle.dumps(chunk))
                if (kept := self.checkpoint.find(parts - 1, source)) is None:
                    window.append(self._keeping(parts - 1, source, begin(chunk)))
                else:
                    self.resumed += len(kept)
                    window.append(msgspec.convert(each, self._kind) for each in kept)
                if len(window) > ahead:
                    yield from window.popleft()
            yield from itertools.chain.from_iterable(window)
        self.checkpoint.end_at(parts)

    def _keeping(self, number: int, source: str, coming: Iterable[T]) -> Iterator[T]:
        before = self._unanswered
        results: list[Any] = []
        for result in coming:
            results.append(result)
            yield result
        # A failed call is tried again, and a task's own functions may be edited between runs.
        final = self._unanswered == before and not self._extraction.settings.task.runs_team_code
        self.checkpoint.keep(number, source if final else None, msgspec.to_builtins(results))

    def _read(self, pool: Executor | None, chunk: list[Chosen]) -> Iterable[T]:
        settings = self._extraction.settings
        read = partial(read_chunk, settings.task, settings.provider[0], self._finish, chunk)
        return _when_asked(submit(pool, read).result if pool else read)

    def _ask(self, chunk: list[Chosen]) -> Iterable[T]:
        jobs = self._extraction.take_up(chunk)
        self._extraction.answering.fetch_ahead(jobs)
        return self._answers(chunk, jobs)

    def _answers(self, chunk: list[Chosen], jobs: list[Job]) -> Iterator[T]:
        extraction, asked = self._extraction, iter(jobs)
        for each in chunk:
            if each.skipped:
                yield from read_chunk(extraction.settings.task, None, self._finish, [each])
                continue
            questions, prediction = extraction.wait(next(asked))
            if prediction.raw is None:
                self._unanswered += 1
                self.unfinished |= prediction.outcome == MISSING
                self.first_error = self.first_error or prediction.error or prediction.outcome
            yield self._finish(questions, prediction, False)
        extraction.release(jobs)


def _when_asked(results: Callable[[], list[T]]) -> Iterator[T]:
    yield from results()
