"""What a cascade sent on, and what one would score and cost at every threshold, from answers at hand."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.extractors.cascade import certainty, stage_cost
from smoking_eval.extraction.task import COMPLETE
from smoking_eval.run.manifest import Manifest, ProviderInfo
from smoking_eval.run.records import MISSING, Record


class Routing(Struct):
    first: str
    then: str
    threshold: float
    sent_on: int
    share_sent_on: float | None


class Point(Struct):
    threshold: float | None  # the highest that sends these notes; None sends every note
    sent_on: int
    share_sent_on: float
    complete: float
    usd_per_1000: float | None


class Curve(Struct):
    first: str
    then: str
    points: list[Point]  # from the fewest sent on

    def at(self, threshold: float) -> Point:
        return next(each for each in self.points if each.threshold is None or each.threshold >= threshold)


def routing(described: ProviderInfo, records: Sequence[Record]) -> Routing | None:
    if described.first is None or described.then is None:
        return None
    sent = sum(bool(record.sent_on) for record in records)
    share = sent / len(records) if records else None
    return Routing(described.first, described.then, described.threshold or 0.0, sent, share)


def curves(by_provider: Mapping[str, Sequence[Case]], manifest: Manifest) -> list[Curve]:
    """For each cascade's two providers; with no cascade, for each provider that flags and each model."""
    if manifest.dataset.as_of:  # a patient's record keeps no answer of a single note
        return []
    providers = manifest.providers
    pairs = [(each.first, each.then) for each in providers.values() if each.first and each.then] or [
        (first, then)
        for first, then in itertools.permutations(providers, 2)
        if providers[then].model and any(case.record.review_reasons for case in by_provider[first])
    ]
    found = []
    for first, then in dict.fromkeys(pairs):
        seconds = {_job(case): case for case in by_provider.get(then, ()) if case.record.outcome != MISSING}
        firsts = by_provider.get(first, ())
        if firsts and all(_job(case) in seconds for case in firsts):
            found.append(Curve(first, then, list(_points([(case, seconds[_job(case)]) for case in firsts]))))
    return found


def _job(case: Case) -> tuple[str, int]:
    return case.record.patient_id, case.record.trial


def _points(pairs: Sequence[tuple[Case, Case]]) -> Iterator[Point]:
    waiting = sorted(((certainty(first.record), first, second) for first, second in pairs), key=_least_last)
    right = sum(first.right[COMPLETE] for first, _ in pairs)
    costs = [stage_cost(first.record) for first, _ in pairs]
    usd, known = sum(cost or 0 for cost in costs), None not in costs
    for threshold in [*sorted({1.0, *(sure for sure, _, _ in waiting if sure >= 0)}), None]:
        while waiting and (threshold is None or waiting[-1][0] < threshold):
            _, first, second = waiting.pop()
            right += second.right[COMPLETE] - first.right[COMPLETE]
            cost = stage_cost(second.record)
            usd, known = usd + (cost or 0), known and cost is not None
        sent, total = len(pairs) - len(waiting), len(pairs)
        per_1000 = round(1000 * usd / total, 9) if known else None
        yield Point(threshold, sent, sent / total, right / total, per_1000)
        if not waiting:
            return


def _least_last(note: tuple[float, Case, Case]) -> float:
    return -note[0]
