"""`type = cascade`: a second provider answers only the notes that the first is unsure of."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from msgspec.structs import replace

from smoking_eval.extraction.extractors import Extractor
from smoking_eval.run.evaluation import Say
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import Prediction

KIND = "cascade"


@dataclass(frozen=True)
class Cascade:
    first: str  # specs
    then: str
    threshold: float
    stages: dict[str, Extractor]  # by those specs
    warn: Say

    def describe(self) -> ProviderInfo:
        stages = {spec: each.describe() for spec, each in self.stages.items()}
        return ProviderInfo(KIND, first=self.first, then=self.then, threshold=self.threshold, stages=stages)

    def sends_on(self, first: Prediction) -> bool:
        sent = certainty(first) < self.threshold
        if not sent and (not _chances(first) if self.threshold else first.review_reasons is None):
            lacks = "confidence" if self.threshold else "review flag, and no threshold is set"
            self.warn(f"{self.first} gave an answer with no {lacks}; such answers never go to {self.then}")
        return sent

    def answer(self, ask: "Callable[[str], Future[Prediction]]") -> "Future[Prediction]":
        """`ask(spec)` is the run's one job for that provider and note, so nothing is bought twice.

        Callbacks, not a thread that waits: each provider keeps its own --workers.
        """
        result: Future[Prediction] = Future()

        def then(future: "Future[Prediction]", step: Callable[[Prediction], None]) -> None:
            def run(done: "Future[Prediction]") -> None:
                try:
                    step(done.result())
                except Exception as error:  # or whoever waits would wait for ever
                    result.set_exception(error)

            future.add_done_callback(run)

        def route(first: Prediction) -> None:
            if self.sends_on(first):
                then(ask(self.then), lambda second: result.set_result(_sent_on(first, second)))
            else:
                result.set_result(_kept(first))

        then(ask(self.first), route)
        return result


def certainty(first: Prediction) -> float:
    """Its least sure field. Below every threshold if flagged or unanswered, and 1 if it states nothing."""
    if first.raw is None or first.unreadable or first.review_reasons:
        return -1.0
    return min(_chances(first), default=1.0)


def _chances(answer: Prediction) -> list[float]:
    return [chance for name in answer.raw or () if (chance := answer.chance(name)) is not None]


def stage_cost(answer: Prediction) -> float | None:
    """A provider that calls no model and states no cost adds nothing."""
    return answer.usd if answer.called_at or "usd" in answer.unmeasured else answer.usd or 0.0


def _stage_latency(answer: Prediction) -> float | None:
    return (
        answer.latency_s if answer.called_at or "latency_s" in answer.unmeasured else answer.latency_s or 0.0
    )


def _kept(first: Prediction) -> Prediction:
    return replace(first, sent_on=False, review_reasons=None, usd=stage_cost(first))


def _sent_on(first: Prediction, second: Prediction) -> Prediction:
    """The second's answer, with what both cost."""
    usage = Counter(first.usage or {})
    usage.update(second.usage or {})
    return replace(
        second,
        sent_on=True,
        stale=first.stale or second.stale,
        usage=dict(usage) or None,
        usd=_sum(stage_cost(first), stage_cost(second)),
        latency_s=_sum(_stage_latency(first), second.latency_s),
        retries=first.retries + second.retries,
    )


def _sum(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else round(first + second, 12)
