"""Buys a run's missing replies in batches, so that the run itself only replays them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import wait

from smoking_eval.calls.caller import PlannedRequest
from smoking_eval.extraction.answering import Answering, Job
from smoking_eval.extraction.extractors.cascade import Cascade
from smoking_eval.run.calling import Calling


def buy_missing(answering: Answering, calling: Calling, parts: Callable[[], Iterable[Sequence[Job]]]) -> None:
    """Without --batch, this only collects the batches of earlier runs that have ended."""
    context, callers = calling.context, [model.caller for model in answering.models.values()]
    pending = any(caller.batched.journals.folder.exists() for caller in callers)
    if calling.settings.nested or not (context.batch or pending):
        return
    from smoking_eval.calls.batches.buying import buy_in_batches

    undecided = False  # whether a cascade's second provider waits on its first

    def certain() -> Iterator[PlannedRequest]:
        nonlocal undecided
        for jobs in parts():
            steps = list(answering.steps(jobs))
            undecided |= any(step.depends_on for step in steps)
            yield from answering.requests(step.job for step in steps if not step.depends_on)

    buy_in_batches(certain(), callers, context)
    if undecided:
        answering.withhold_text()
        sent_on = (each for jobs in parts() for each in answering.requests(_sent_on(answering, jobs)))
        buy_in_batches(sent_on, callers, context)


def _sent_on(answering: Answering, jobs: Sequence[Job]) -> list[Job]:
    cascades = {job: each for job in jobs if isinstance(each := answering.extractors[job.provider], Cascade)}
    firsts = {job: answering.answer(job._replace(provider=each.first)) for job, each in cascades.items()}
    wait(firsts.values())
    return [
        job._replace(provider=each.then)
        for job, each in cascades.items()
        if each.sends_on(firsts[job].result())
    ]
