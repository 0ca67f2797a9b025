"""Holds each consultation once: straight from its cassettes if they go to the end, and else on a thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future

from smoking_eval.errors import InputError
from smoking_eval.providers.function import NOT_FORESEEN
from smoking_eval.run.calling import Calling
from smoking_eval.run.evaluation import JobId
from smoking_eval.run.scheduler import Lane
from smoking_eval.suites.symptomcheck.agent import Agent
from smoking_eval.suites.symptomcheck.forecast import Need, needs
from smoking_eval.suites.symptomcheck.protocol import Participants, judge
from smoking_eval.suites.symptomcheck.records import Consultation, Execution
from smoking_eval.suites.symptomcheck.speakers import Model, Speaker


class Consulting:
    def __init__(
        self,
        converse: Callable[[JobId, Participants], Consultation],
        speakers: dict[str, Speaker],
        calling: Calling,
    ) -> None:
        self._converse = converse
        self._speakers = speakers
        self._calling = calling
        self._recorded: dict[JobId, Consultation] = {}  # those whose cassettes go to the end

    def preview(self, jobs: Sequence[JobId]) -> list[str]:
        """Raises InputError where the real run would, except for a missing API key."""
        lines, needed = self._survey(jobs)
        self._calling.check_dry_run([need.forecast for need in needed if need.forecast])
        agents = dict.fromkeys(need.speaker.signature for need in needed if isinstance(need.speaker, Agent))
        return [*lines, *(f"{agent}: {NOT_FORESEEN}" for agent in agents)]

    def get_ready(self, jobs: Sequence[JobId]) -> None:
        """Say what will be called, and raise InputError for whatever stands in the way. Spends nothing."""
        context = self._calling.context
        lines, needed = self._survey(jobs)
        if any(need.forecast is None or need.forecast.live for need in needed):
            for line in lines:
                context.say(line)
        self._calling.get_ready([need.forecast for need in needed if need.forecast])
        for need in needed:
            if isinstance(need.speaker, Agent) and need.speaker.recording_on:
                context.cassettes.open_for_recording(need.speaker.folder)

    def begin(self, job: JobId) -> "Future[Consultation]":
        return self._calling.scheduler.submit(job, self._consult, self._lane)

    def close(self) -> Execution:
        """Wait for the threads, and say what this run itself did."""
        self._calling.scheduler.close()
        speakers = list(dict.fromkeys(self._speakers.values()))
        totals = [speaker.caller.close() for speaker in speakers if isinstance(speaker, Model)]
        return Execution(
            calls=sum(each.calls for each in totals),
            spent_usd=sum(each.spent_usd for each in totals),
            calls_of_unknown_cost=sum(each.calls_of_unknown_cost for each in totals),
            agent_turns_run=sum(len(speaker.ran) for speaker in speakers if isinstance(speaker, Agent)),
        )

    def _lane(self, job: JobId) -> Lane | None:
        return None if job in self._recorded else Lane("consultations", self._calling.scheduler.workers)

    def _consult(self, job: JobId) -> Consultation:
        return self._recorded.get(job) or self._hold(job, live=True)

    def _hold(self, job: JobId, *, live: bool) -> Consultation:
        participants = Participants(self._speakers, live)
        return judge(self._converse(job, participants), participants)

    def _survey(self, jobs: Sequence[JobId]) -> tuple[list[str], list[Need]]:
        """The lines to show, and what is not recorded."""
        held, problems = [], list[str]()
        for job in jobs:
            try:
                held.append(self._hold(job, live=False))
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        self._recorded |= {job: each for job, each in zip(jobs, held, strict=True) if not each.failure}
        unfinished = [each for each in held if each.failure and each.failure.role in self._speakers]
        begun = sum(bool(each.turns) for each in unfinished)
        progress = (
            f"Consultations: {len(held) - len(unfinished):,} recorded, {begun:,} to resume,"
            f" {len(unfinished) - begun:,} to begin"
        )
        needed = needs(unfinished, self._speakers)
        return [progress, *map(str, needed)], needed
