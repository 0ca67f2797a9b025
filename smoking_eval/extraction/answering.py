"""Gets each provider's answer for each note, once: slow ones ahead on threads, quick ones when asked."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from smoking_eval.calls.context import RECORD_AGAIN
from smoking_eval.calls.forecast import Survey
from smoking_eval.errors import InputError
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.questions import Questions
from smoking_eval.run.calling import RECORDING_AGAIN, Calling
from smoking_eval.run.manifest import ProviderWork
from smoking_eval.run.records import MISSING, Prediction
from smoking_eval.run.scheduler import Lane


class Job(NamedTuple):
    provider: str
    note_id: str
    trial: int


class Answering:
    def __init__(
        self, extractors: Mapping[str, Extractor], questions_by_id: Mapping[str, Questions], calling: Calling
    ) -> None:
        self.extractors = extractors
        self.models = {spec: each for spec, each in extractors.items() if isinstance(each, Model)}
        self._questions_by_id = questions_by_id
        self._calling = calling
        self._started = time.perf_counter()
        self._last_answer: dict[str, float] = {}

    def preview(self, jobs: Sequence[Job]) -> str:
        """One line a provider. Raises InputError where the real run would, except for a missing API key."""
        surveys = self._surveys(jobs)
        self._calling.check_dry_run([survey.forecast for survey in surveys.values()])
        lines = []
        for spec in self.extractors:
            survey = surveys.get(spec)
            lines.append(str(survey or f"{spec}: runs on this machine; 0 calls needed"))
            if survey and survey.forecast.calls and not survey.forecast.live:
                lines.append(survey.explain_misses())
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
            shown.append(
                json.dumps(json.loads(endpoint.body(model.prompt(self._questions_by_id[note_id]))), indent=2)
            )
        return "\n".join(shown)

    def get_ready(self, jobs: Sequence[Job]) -> None:
        """Say what will be called, and raise InputError for whatever stands in the way. Spends nothing."""
        context, surveys = self._calling.context, self._surveys(jobs)
        for spec, survey in surveys.items():
            if survey.recorded and context.mode in RECORD_AGAIN:
                context.say(
                    f"{spec}: resuming the unfinished --record-mode={context.mode} of {context.fresh_since};"
                    f" to start it over, delete {RECORDING_AGAIN} in the run folder"
                )
            if survey.forecast.calls:
                context.say(str(survey) if survey.forecast.live else survey.explain_misses())
        self._calling.get_ready([survey.forecast for survey in surveys.values()])

    def fetch_ahead(self, jobs: Iterable[Job]) -> None:
        self._started = time.perf_counter()
        for job in jobs:
            if self._lane(job):
                self.answer(job)
        self._calling.prepare_to_store()

    def answer(self, job: Job) -> "Future[Prediction]":
        return self._calling.scheduler.submit(job, self._ask, self._lane)

    def close(self) -> dict[str, ProviderWork]:
        """Wait for the threads, and say what each provider did."""
        self._calling.scheduler.close()
        return {
            spec: ProviderWork(
                **(vars(self.models[spec].caller.close()) if spec in self.models else {}),
                wall_s=round(self._last_answer.get(spec, self._started) - self._started, 3),
            )
            for spec in self.extractors
        }

    def _surveys(self, jobs: Sequence[Job]) -> dict[str, Survey]:
        return {
            spec: Survey(
                model.caller,
                [
                    model.planned(self._questions_by_id[job.note_id], job.trial)
                    for job in jobs
                    if job.provider == spec
                ],
            )
            for spec, model in self.models.items()
        }

    def _lane(self, job: Job) -> Lane | None:
        if not self.extractors[job.provider].waits(self._questions_by_id[job.note_id], job.trial):
            return None
        scheduler = self._calling.scheduler
        is_model = job.provider in self.models
        return Lane(job.provider, scheduler.workers_and_spares if is_model else scheduler.team_workers)

    def _ask(self, job: Job) -> Prediction:
        extractor, questions = self.extractors[job.provider], self._questions_by_id[job.note_id]
        reason = self._calling.context.halt_reason
        if reason and job.provider not in self.models and extractor.waits(questions, job.trial):
            return Prediction(outcome=MISSING, error=f"not called: {reason}")
        answer = extractor.answer(questions, job.trial)
        self._last_answer[job.provider] = time.perf_counter()
        return answer
