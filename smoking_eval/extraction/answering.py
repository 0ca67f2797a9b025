"""Gets each provider's answer for each note, once: slow ones ahead on threads, quick ones when asked."""

import itertools
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack
from typing import NamedTuple

from smoking_eval.calls.caller import PlannedRequest
from smoking_eval.calls.context import RECORD_AGAIN
from smoking_eval.calls.forecast import Survey
from smoking_eval.errors import InputError
from smoking_eval.extraction.call_order import send_in_cache_order
from smoking_eval.extraction.extractors.cascade import Cascade
from smoking_eval.extraction.extractors.function import Function
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.extractors.specs import Provider, answerers
from smoking_eval.extraction.questions import Questions
from smoking_eval.providers.function import NOT_FORESEEN
from smoking_eval.providers.withholding import withholding_text
from smoking_eval.run.calling import RECORDING_AGAIN, Calling
from smoking_eval.run.manifest import ProviderWork
from smoking_eval.run.records import MISSING, Prediction
from smoking_eval.run.scheduler import Lane
from smoking_eval.run.spending import nested_work


class Job(NamedTuple):
    provider: str
    note_id: str
    trial: int


class Step(NamedTuple):
    """A job for one extractor: a provider's own, or a cascade's for either of its two."""

    job: Job
    depends_on: Job | None = None  # an answer, not yet known, that may make it needless


class Answering:
    def __init__(
        self, extractors: Mapping[str, Provider], questions_by_id: Mapping[str, Questions], calling: Calling
    ) -> None:
        self.extractors = extractors
        self._answerers = answerers(extractors)
        self._cascades = {spec: each for spec, each in extractors.items() if isinstance(each, Cascade)}
        self._cascaded: dict[Job, Future[Prediction]] = {}
        self.models = {spec: each for spec, each in self._answerers.items() if isinstance(each, Model)}
        self._questions_by_id = questions_by_id
        self._calling = calling
        self._functions = [spec for spec, each in self._answerers.items() if isinstance(each, Function)]
        self._withholding, self._fetching = ExitStack(), False
        self._started = time.perf_counter()
        self._last_answer: dict[str, float] = {}

    def steps(self, jobs: Iterable[Job]) -> Iterator[Step]:
        """What these jobs come to, as far as can be told with no call. `Model.request` builds a model's."""
        for job in jobs:
            if (cascade := self._cascades.get(job.provider)) is None:
                yield Step(job)
                continue
            first, second = job._replace(provider=cascade.first), job._replace(provider=cascade.then)
            yield Step(first)
            if self._lane(first):
                yield Step(second, first)
            elif cascade.sends_on(self.answer(first).result()):
                yield Step(second)

    def requests(self, jobs: Iterable[Job]) -> Iterator[PlannedRequest]:
        """Those that may need a call. Each schema's go together, for the maker's prompt cache."""
        asked = [
            (model, self._questions_by_id[job.note_id], job.trial)
            for job in jobs
            if (model := self.models.get(job.provider)) and self._lane(job)
        ]
        for model, questions, trial in sorted(asked, key=lambda each: each[0].schema_of(each[1])):
            yield model.for_batch(questions, trial)

    def preview(self, parts: Iterable[Sequence[Job]]) -> str:
        """One line a provider. Raises InputError where the real run would, except for a missing API key."""
        surveys, lines = self._foresee(parts, lambda step: True)
        self._calling.check_dry_run([survey.forecast for survey in surveys.values()])
        for spec in self._answerers:
            survey = surveys.get(spec)
            local = NOT_FORESEEN if spec in self._functions else "runs on this machine; 0 calls needed"
            if survey and (prices := survey.forecast.both_prices):
                lines.append(prices)
            lines.append(str(survey or f"{spec}: {local}"))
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

    def get_ready(self, parts: Iterable[Sequence[Job]]) -> None:
        """Say what will be called, and raise InputError for whatever stands in the way. Spends nothing."""
        self._started = time.perf_counter()
        context = self._calling.context
        surveys, routes = self._foresee(parts, self._foreseen)
        for line in routes if any(each.forecast.calls for each in surveys.values()) else ():
            context.say(line)
        for spec, survey in surveys.items():
            if survey.recorded and context.mode in RECORD_AGAIN:
                context.say(
                    f"{spec}: resuming the unfinished --record-mode={context.mode} of {context.fresh_since};"
                    f" to start it over, delete {RECORDING_AGAIN} in the run folder"
                )
            if survey.forecast.calls:
                context.say(str(survey) if survey.forecast.live else survey.explain_misses())
        self._calling.get_ready([survey.forecast for survey in surveys.values()])

    def withhold_text(self) -> None:
        """Before a team's function first runs."""
        if self._functions and self._calling.context.private and not self._fetching:
            self._withholding.enter_context(withholding_text())
        self._fetching = True

    def fetch_ahead(self, jobs: Sequence[Job]) -> None:
        if not self._last_answer:  # a cascade's first provider has been at work since `get_ready`
            self._started = time.perf_counter()
        self.withhold_text()
        slow: dict[str, list[Job]] = {}
        for job in dict.fromkeys(step.job for step in self.steps(jobs) if not step.depends_on):
            if self._lane(job):
                slow.setdefault(job.provider, []).append(job)
        for turn, _ in enumerate(itertools.zip_longest(*itertools.starmap(self._send, slow.items()))):
            if not turn:  # each provider's first call is on its way
                self._calling.prepare_to_store()
        for job in jobs:
            if job.provider in self._cascades:
                self.answer(job)
        self._calling.prepare_to_store()

    def answer(self, job: Job) -> "Future[Prediction]":
        if (cascade := self._cascades.get(job.provider)) is None:
            return self._calling.scheduler.submit(job, self._ask, self._lane)
        if job not in self._cascaded:
            self._cascaded[job] = cascade.answer(lambda spec: self.answer(job._replace(provider=spec)))
            self._cascaded[job].add_done_callback(lambda _: self._note_answer(job))
        return self._cascaded[job]

    def forget(self, jobs: Iterable[Job]) -> None:
        """Free what is held for jobs that are done, or were only foreseen."""
        for job in jobs:
            self._cascaded.pop(job, None)
            for spec in self._answerers:
                self._calling.scheduler.forget(job._replace(provider=spec))
            for model in self.models.values():
                model.forget(self._questions_by_id[job.note_id], job.trial)

    def close(self) -> dict[str, ProviderWork]:
        """Wait for the threads, and say what each provider did."""
        wait(list(self._cascaded.values()))  # they may yet begin jobs
        self._calling.scheduler.close()
        self._withholding.close()
        work = {
            spec: ProviderWork(
                **(vars(self.models[spec].caller.close()) if spec in self.models else {}),
                wall_s=round(self._last_answer.get(spec, self._started) - self._started, 3),
            )
            for spec in {**self.extractors, **self._answerers}
        }
        settings = self._calling.settings
        return work if settings.nested else work | nested_work(settings.ledger)

    def _foresee(
        self, parts: Iterable[Sequence[Job]], counts: Callable[[Step], bool]
    ) -> tuple[dict[str, Survey], list[str]]:
        """Each model's calls, and a line for each cascade. The jobs come in parts that fit in memory."""
        surveys = {spec: Survey(model.caller) for spec, model in self.models.items()}
        asked, sent, unsure = Counter[str](), Counter[str](), set[str]()
        for jobs in parts:
            needed = dict.fromkeys(step.job for step in self.steps(jobs) if counts(step))
            for spec, model in self.models.items():
                own = [job for job in needed if job.provider == spec]
                surveys[spec].add(model.planned(self._questions_by_id[job.note_id], job.trial) for job in own)
            for spec, cascade in self._cascades.items():
                own = [job for job in jobs if job.provider == spec]
                second = [step for step in self.steps(own) if step.job.provider == cascade.then]
                asked[spec] += len(own)
                sent[spec] += len(second)
                unsure.update(spec for step in second if step.depends_on)
        return surveys, [
            f"{spec}: {'up to ' * (spec in unsure)}{sent[spec]:,} of {asked[spec]:,} go on from"
            f" {self._cascades[spec].first} to {self._cascades[spec].then}"
            for spec in asked
        ]

    def _foreseen(self, step: Step) -> bool:
        """What a team's function sends on may all be recorded, so a replay needs no API key for it."""
        model = self.models.get(step.job.provider)
        if model is None or step.depends_on is None or step.depends_on.provider in self.models:
            return True
        return not model.caller.forbidden_by and model.caller.endpoint.has_credentials

    def _send(self, spec: str, jobs: Sequence[Job]) -> Iterator[None]:
        if model := self.models.get(spec):
            width, by_id = self._calling.scheduler.workers_and_spares, self._questions_by_id
            yield from send_in_cache_order(
                jobs, lambda job: model.schema_of(by_id[job.note_id]), self.answer, width
            )
        else:
            for job in jobs:
                self.answer(job)

    def _lane(self, job: Job) -> Lane | None:
        if not self._answerers[job.provider].waits(self._questions_by_id[job.note_id], job.trial):
            return None
        scheduler = self._calling.scheduler
        is_model = job.provider in self.models
        return Lane(job.provider, scheduler.workers_and_spares if is_model else scheduler.team_workers)

    def _ask(self, job: Job) -> Prediction:
        extractor, questions = self._answerers[job.provider], self._questions_by_id[job.note_id]
        if self._calling.context.budget.interrupted:
            self._calling.cancel()
        reason = self._calling.context.halt_reason
        if reason and job.provider not in self.models and extractor.waits(questions, job.trial):
            return Prediction(outcome=MISSING, error=f"not called: {reason}")
        answer = extractor.answer(questions, job.trial)
        self._note_answer(job)
        return answer

    def _note_answer(self, job: Job) -> None:
        self._last_answer[job.provider] = time.perf_counter()
