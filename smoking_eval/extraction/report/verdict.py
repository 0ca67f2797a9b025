"""The result in words: who leads, by how much, whether that could be chance, and at what cost."""

from collections.abc import Iterator, Sequence

from smoking_eval.extraction.report.headline import all_fields
from smoking_eval.extraction.report.names import short_names
from smoking_eval.extraction.report.remarks import p_is
from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.pairs import PairedTest
from smoking_eval.extraction.task import COMPLETE
from smoking_eval.run.formats import count, dollars, percent, points, some

_SIGNIFICANT = 0.05


def verdict(summary: Summary) -> list[str]:
    """Sentences. The first can stand alone."""
    return list(_Verdict(summary).sentences())


class _Verdict:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._names = short_names(summary.providers)
        self._unit = summary.presentation.unit
        self._measure = f"{all_fields(summary.dataset.fields).lower()} right"
        self._pairs = {(pair.first, pair.second): pair.metrics for pair in summary.comparisons}

    def sentences(self) -> Iterator[str]:
        ranked = self._ranked(COMPLETE)
        if not ranked:
            yield f"No {self._unit} was scored."
        elif not self._summary.finished:
            yield "The run is unfinished, so nothing can be concluded: a missing answer counts as wrong."
            scores = [f"{self._names[spec]} {percent(self._value(spec))}" for spec in ranked]
            yield f"So far, {self._unit}s with {self._measure}: {some(scores)}."
        elif len(ranked) == 1:
            yield self._alone(ranked[0])
            yield self._costs(ranked)
        else:
            yield from self._compared(ranked)

    def _alone(self, spec: str) -> str:
        score = self._summary.providers[spec].metrics[COMPLETE]
        counted = "answer" if self._summary.trials > 1 else self._unit
        interval = f"; 95% interval {' to '.join(map(percent, score.ci95))}" if score.ci95 else ""
        return (
            f"{self._names[spec]} gets {self._measure} in {percent(score.value)} of {counted}s"
            f" ({score.correct:,} of {score.total:,}{interval})."
        )

    def _compared(self, ranked: Sequence[str]) -> Iterator[str]:
        leader, second, *rest = ranked
        best, name = self._value(leader), self._names[leader]
        tied = [spec for spec in ranked if self._value(spec) == best]
        if len(tied) > 1:
            yield f"{self._listed(tied)} tie, with {self._measure} in {percent(best)} of {self._unit}s."
            size = count(self._summary.dataset.notes, self._unit)
            yield f"A tie on {size} does not show that they are equal."
        else:
            yield (
                f"{name} leads, with {self._measure} in {percent(best)} of {self._unit}s against"
                f" {percent(self._value(second))} for {self._names[second]}."
            )
            yield f"The lead is {self._lead(leader, second, COMPLETE)}."
        behind = [spec for spec in rest if spec not in tied]
        clear = [spec for spec in behind if _is_clear(self._test(leader, spec, COMPLETE))]
        if unclear := [spec for spec in behind if spec not in clear]:
            yield f"The lead of {name} over {self._listed(unclear)} could be chance."
        if clear:
            yield f"The lead of {name} over {self._listed(clear)} is unlikely to be chance."
        yield from self._other_measures(tied)
        close = [spec for spec in ranked[2:] if spec not in clear]
        cheapest = sorted(
            (spec for spec in close if self._usd(spec) is not None), key=lambda s: self._usd(s) or 0
        )
        yield self._costs([leader, second, *cheapest[:1]])

    def _other_measures(self, leaders: Sequence[str]) -> Iterator[str]:
        """Where `complete` hides that another provider does better: the clearest such case."""
        found = []
        for metric, label in self._summary.presentation.headline_metrics().items():
            ranked = self._ranked(metric)
            rival = next((spec for spec in ranked if spec in leaders and spec != ranked[0]), None)
            if rival and (gap := self._value(ranked[0], metric) - self._value(rival, metric)):
                lead = f"{self._names[ranked[0]]} leads by {self._lead(ranked[0], rival, metric)}"
                found.append((_is_clear(self._test(ranked[0], rival, metric)), gap, f'On "{label}", {lead}.'))
        if found:
            yield max(found)[-1]

    def _lead(self, ahead: str, behind: str, metric: str) -> str:
        size = f"{points(self._value(ahead, metric) - self._value(behind, metric))} points"
        test = self._test(ahead, behind, metric)
        if test.p_holm is None:
            return f"{size}, which cannot be tested against chance"
        if test.ci95 and metric == COMPLETE:
            sign = 1 if (behind, ahead) in self._pairs else -1
            low, high = sorted(100 * sign * end + 0 for end in test.ci95)
            size += f" (95% interval {low:.1f} to {high:.1f})"
        return f"{size}, which {'is unlikely to' if _is_clear(test) else 'could'} be chance ({p_is(test)})"

    def _costs(self, specs: Sequence[str]) -> str:
        parts = []
        for spec in specs:
            name, cost = self._names[spec], self._summary.providers[spec].cost
            if cost.usd_per_1000 is None:
                parts.append(f"the cost of {name} is unknown")
            else:
                partly = " where its cost is known" if cost.unpriced else ""
                parts.append(
                    f"{name} costs {dollars(cost.usd_per_1000) if cost.usd_per_1000 else 'nothing'}{partly}"
                )
        return f"Per 1,000 {self._unit}s, {_and(parts)}."

    def _ranked(self, metric: str) -> list[str]:
        providers = self._summary.providers
        scored = [spec for spec in providers if providers[spec].metrics[metric].value is not None]
        return sorted(scored, key=lambda spec: -self._value(spec, metric))

    def _value(self, spec: str, metric: str = COMPLETE) -> float:
        score = self._summary.providers[spec].metrics[metric]
        return score.correct / score.total

    def _usd(self, spec: str) -> float | None:
        return self._summary.providers[spec].cost.usd_per_1000

    def _test(self, one: str, other: str, metric: str) -> PairedTest:
        return (self._pairs.get((one, other)) or self._pairs[other, one])[metric]

    def _listed(self, specs: Sequence[str]) -> str:
        names = [self._names[spec] for spec in specs]
        return _and(names) if len(names) <= 5 else some(names, 4)


def _is_clear(test: PairedTest) -> bool:
    return test.p_holm is not None and test.p_holm < _SIGNIFICANT


def _and(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
