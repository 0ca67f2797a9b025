"""Holds each consultation once: straight from its cassettes if they go to the end, and else on a thread."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from smoking_eval.calls.context import CallContext
from smoking_eval.errors import InputError
from smoking_eval.files.plain import dollars
from smoking_eval.run.evaluation import JobId, Json
from smoking_eval.suites.symptomcheck.agent import Agent
from smoking_eval.suites.symptomcheck.forecast import Need, needs
from smoking_eval.suites.symptomcheck.protocol import Participants, judge
from smoking_eval.suites.symptomcheck.records import Consultation
from smoking_eval.suites.symptomcheck.speakers import Model, Speaker


class Consulting:
    def __init__(
        self,
        converse: Callable[[JobId, Participants], Consultation],
        speakers: dict[str, Speaker],
        context: CallContext,
    ) -> None:
        self._converse = converse
        self._speakers = speakers
        self._context = context
        self._pool = ThreadPoolExecutor(context.workers, "smoking-eval")
        self._lock = threading.RLock()
        self._recorded: dict[JobId, Consultation] = {}
        self._futures: dict[JobId, Future[Consultation]] = {}

    def preview(self, jobs: Sequence[JobId]) -> list[str]:
        """Raises InputError where the real run would, except for a missing key."""
        lines, needed = self._outlook(jobs)
        for need in needed:
            if isinstance(need.speaker, Model):
                need.speaker.caller.endpoint.require_price()
        return lines

    def get_ready(self, jobs: Sequence[JobId]) -> None:
        """Say what will be called, and raise InputError for whatever stands in the way. Spends nothing."""
        lines, needed = self._outlook(jobs)
        context, limit = self._context, self._context.budget.limit_usd
        for line in lines if needed else ():
            context.say(line)
        problems: list[str] = []
        for need in needed:
            try:
                if isinstance(need.speaker, Model):
                    need.speaker.caller.connect()
                elif isinstance(need.speaker, Agent) and need.speaker.recording_on:
                    context.cassettes.open_for_recording(need.speaker.folder)
            except InputError as error:
                problems += error.problems
            if limit is not None and need.unbounded:
                problems.append(f"the {need.role}: --max-cost needs a cap on output tokens")
        if problems:
            raise InputError(*dict.fromkeys(problems))
        if limit is not None and sum(need.usd or 0 for need in needed) > limit:
            context.say(f"--max-cost will stop the run at {dollars(limit)}; run it again to go on")

    def begin(self, job: JobId) -> "Future[Consultation]":
        with self._lock:
            if job not in self._futures:
                recorded = self._recorded.get(job)
                if recorded is None or recorded.failure:
                    future = self._pool.submit(self._hold, job, live=True)
                else:
                    future = Future()
                    future.set_result(recorded)
                self._futures[job] = future
            return self._futures[job]

    @property
    def busy(self) -> bool:
        with self._lock:
            return not all(future.done() for future in self._futures.values())

    def close(self) -> Json:
        """Wait for the threads, and say what this run itself did."""
        self._pool.shutdown()
        speakers = list(dict.fromkeys(self._speakers.values()))
        made = [speaker.caller.close() for speaker in speakers if isinstance(speaker, Model)]
        return {
            **{
                name: sum(each[name] for each in made)
                for name in ("calls", "spent_usd", "calls_of_unknown_cost")
            },
            "agent_turns_run": sum(len(speaker.ran) for speaker in speakers if isinstance(speaker, Agent)),
        }

    def _hold(self, job: JobId, *, live: bool) -> Consultation:
        participants = Participants(self._speakers, live)
        return judge(self._converse(job, participants), participants)

    def _outlook(self, jobs: Sequence[JobId]) -> tuple[list[str], list[Need]]:
        """The lines to show, and what may be called."""
        problems: list[str] = []
        for job in jobs:
            try:
                self._recorded[job] = self._hold(job, live=False)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        held = [self._recorded[job] for job in jobs]
        unfinished = [each for each in held if each.failure and each.failure.role in self._speakers]
        begun = sum(bool(each.turns) for each in unfinished)
        lines = [
            f"Consultations: {len(held) - len(unfinished):,} recorded, {begun:,} to resume,"
            f" {len(unfinished) - begun:,} to begin"
        ]
        needed = []
        for need in needs(unfinished, self._speakers):
            forbidden_by = need.speaker.caller.forbidden_by if isinstance(need.speaker, Model) else None
            lines.append(f"{need}; {forbidden_by} forbids them" if forbidden_by else str(need))
            needed += [] if forbidden_by else [need]
        return lines, needed
