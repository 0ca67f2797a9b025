"""Gets each provider's answer for each note, once: slow ones ahead on threads, quick ones when asked."""

import json
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from smoking_eval.calls.context import RECORD_AGAIN
from smoking_eval.calls.forecast import Forecast, forecast
from smoking_eval.errors import InputError
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.questions import Questions
from smoking_eval.files.plain import dollars
from smoking_eval.run.calling import Calling
from smoking_eval.run.evaluation import Json
from smoking_eval.run.records import MISSING, Prediction

# They read the next notes while calls are in flight. The caller still keeps to --workers.
_SPARE_THREADS = 12


class Job(NamedTuple):
    provider: str
    note_id: str
    trial: int


class Answering:
    def __init__(
        self, extractors: Mapping[str, Extractor], sheets: Mapping[str, Questions], calling: Calling
    ) -> None:
        self.extractors = extractors
        self.models = {spec: each for spec, each in extractors.items() if isinstance(each, Model)}
        self._sheets = sheets
        self._calling = calling
        self._lock = threading.RLock()
        self._futures: dict[Job, Future[Prediction]] = {}
        self._pools: dict[str, ThreadPoolExecutor] = {}
        self._started = time.perf_counter()
        self._last_answer: dict[str, float] = {}

    def forecasts(self, jobs: Sequence[Job]) -> dict[str, Forecast]:
        return {
            spec: forecast(
                model.caller,
                [model.planned(self._sheets[job.note_id], job.trial) for job in jobs if job.provider == spec],
            )
            for spec, model in self.models.items()
        }

    def preview(self, jobs: Sequence[Job]) -> str:
        """One line a provider. Raises InputError where the real run would, except for a missing key."""
        forecasts = self.forecasts(jobs)
        lines = []
        for spec in self.extractors:
            expected = forecasts.get(spec)
            lines.append(str(expected or f"{spec}: runs on this machine; 0 calls needed"))
            if expected and expected.needed and expected.caller.forbidden_by:
                lines.append(expected.explain_misses())
            elif expected and expected.needed:
                expected.caller.endpoint.require_price()
        return "\n".join(lines)

    def show_request(self, note_id: str) -> str:
        if not self.models:
            raise InputError(
                "--show-request: this run's providers send no request; add one, as in --provider=openai"
            )
        shown = []
        for model in self.models.values():
            endpoint = model.caller.endpoint
            self._calling.context.say(f"{endpoint.name}: POST {endpoint.url}")
            shown.append(json.dumps(json.loads(endpoint.body(model.prompt(self._sheets[note_id]))), indent=2))
        return "\n".join(shown)

    def get_ready(self, jobs: Sequence[Job]) -> None:
        """Say what will be called, and raise InputError for whatever stands in the way. Spends nothing."""
        context = self._calling.context
        say, limit = context.say, context.budget.limit_usd
        problems: list[str] = []
        for expected in self.forecasts(jobs).values():
            if expected.recorded and context.mode in RECORD_AGAIN:
                say(
                    f"{expected.caller.endpoint.name}: resuming the unfinished --record-mode={context.mode}"
                    f" of {context.fresh_since}; to start it over, delete .recording-again in the run folder"
                )
            if not expected.needed:
                continue
            if expected.caller.forbidden_by:
                say(expected.explain_misses())
                continue
            say(str(expected))
            try:
                expected.caller.connect()
            except InputError as error:
                problems.extend(error.problems)
            if limit is not None and expected.worst_call_usd == float("inf"):
                problems.append(f"{expected.caller.endpoint.name}: --max-cost needs a cap on output tokens")
            elif limit is not None and (expected.estimate_usd or 0) > limit:
                say(f"--max-cost will stop the run at {dollars(limit)}; run it again to go on")
        if problems:
            raise InputError(*problems)

    def fetch_ahead(self, jobs: Iterable[Job]) -> None:
        self._started = time.perf_counter()
        for job in jobs:
            if self.extractors[job.provider].waits(self._sheets[job.note_id], job.trial):
                self.answer(job)

    def answer(self, job: Job) -> "Future[Prediction]":
        with self._lock:
            if job not in self._futures:
                if self.extractors[job.provider].waits(self._sheets[job.note_id], job.trial):
                    future = self._pool(job.provider).submit(self._ask, job)
                else:
                    future = Future()
                    future.set_result(self._ask(job))
                self._futures[job] = future
            return self._futures[job]

    def cancel(self, reason: str) -> None:
        self._calling.context.halt(reason)

    @property
    def busy(self) -> bool:
        with self._lock:
            return not all(future.done() for future in self._futures.values())

    def close(self) -> Json:
        """Wait for the threads, and say what each provider did, for the manifest."""
        for pool in self._pools.values():
            pool.shutdown()
        return {
            spec: {
                **(self.models[spec].caller.close() if spec in self.models else {}),
                "wall_s": round(self._last_answer.get(spec, self._started) - self._started, 3),
            }
            for spec in self.extractors
        }

    def _pool(self, spec: str) -> ThreadPoolExecutor:
        if spec not in self._pools:
            if spec in self.models:
                threads = self._calling.context.workers + min(self._calling.context.workers, _SPARE_THREADS)
            else:
                # A team's own code may not be safe in threads, so it gets one unless --workers says.
                threads = self._calling.settings.workers or 1
            self._pools[spec] = ThreadPoolExecutor(threads, "smoking-eval")
        return self._pools[spec]

    def _ask(self, job: Job) -> Prediction:
        extractor, sheet = self.extractors[job.provider], self._sheets[job.note_id]
        reason = self._calling.context.halt_reason
        if reason and job.provider not in self.models and extractor.waits(sheet, job.trial):
            return Prediction(outcome=MISSING, error=f"not called: {reason}")
        answer = extractor.answer(sheet, job.trial)
        self._last_answer[job.provider] = time.perf_counter()
        return answer
