"""Whether a prediction is right: field by field, and for each metric."""

from dataclasses import dataclass, field
from functools import cached_property

from smoking_eval.extraction.fields import Rules
from smoking_eval.extraction.task import COMPLETE, Metric, Task
from smoking_eval.run.manifest import Manifest
from smoking_eval.run.records import Accepted, Decision, Options, Record, Value, Values


@dataclass(frozen=True)
class Scoring:
    task: Task = field(compare=False)
    fields: tuple[str, ...]  # those that the answer key has
    rules: Rules

    @classmethod
    def of(cls, manifest: Manifest, task: Task) -> "Scoring":
        dataset, scoring = manifest.dataset, manifest.scoring
        rules = Rules(dataset.profile, scoring.tolerance, scoring.date_precision)
        return cls(task, tuple(dataset.fields), rules)

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """Those that an answer key with these fields supports."""
        rates = (rate for rate in self.task.decision_rates if rate.startswith(self.decision_names))
        own = (metric.name for metric in self._own_metrics)
        return tuple(dict.fromkeys((*self.fields, COMPLETE, *own, *self.decision_names, *rates)))

    @cached_property
    def decision_names(self) -> tuple[str, ...]:
        """A decision that is itself a field needs only its own column in the answer key."""
        task, scored = self.task, set(self.fields)
        return tuple(
            name
            for name in task.decisions
            if scored.issuperset([name] if name in task.fields else task.main_fields)
        )

    def matches(self, name: str, value: Value, key: Values, accepted: Accepted) -> bool:
        return self.task.fields[name].matches(value, key[name], accepted, self.rules)

    def right_options(self, name: str, options: Options, key: Values, accepted: Accepted) -> list[Value]:
        """Of a field that is not scored, every option."""
        if name not in self.fields:
            return options[name]
        return [value for value in options[name] if self.matches(name, value, key, accepted)]

    def check(self, values: Values | None, key: Values, accepted: Accepted) -> dict[str, bool]:
        """Each scored field. One that was not supplied is wrong, even where the answer key has null."""
        given = values or {}
        return {
            name: name in given and self.matches(name, given[name], key, accepted) for name in self.fields
        }

    def outcomes(self, record: Record, *, raw: bool = False) -> dict[str, bool]:
        """Each metric whose denominator holds this record. `raw` scores it before normalization."""
        right = self.check(record.raw if raw else record.prediction, record.key, record.accepted)
        outcomes = {**right, COMPLETE: all(right.values())}
        for metric in self._own_metrics:
            if metric.counts is None or metric.counts(record.key, record.accepted):
                outcomes[metric.name] = all(right.get(name, True) for name in metric.fields)
        return outcomes | self.task.score_decisions(record, self.decisions(record), raw=raw)

    def decisions(self, record: Record) -> dict[str, Decision]:
        """As the record keeps them, or else derived now."""
        if record.decisions or not self.decision_names:
            return record.decisions
        predicted = self._derive(record.prediction, record)
        raw = predicted if record.raw == record.prediction else self._derive(record.raw, record)
        right = self.task.right_decisions(record.key, record.accepted, record.inputs)
        return {
            name: {"predicted": predicted.get(name), "raw": raw.get(name), "right": right[name]}
            for name in self.decision_names
        }

    def _derive(self, values: Values | None, record: Record) -> dict[str, str]:
        # From the scored fields alone, since the answer key's side has no others.
        scored = {name: values.get(name) for name in self.fields} if values else None
        return self.task.derive(scored, record.inputs) if scored else {}

    @cached_property
    def _own_metrics(self) -> list[Metric]:
        scored = set(self.fields)
        return [
            metric
            for metric in self.task.metrics
            if scored.issuperset(metric.needs) and not scored.isdisjoint(metric.fields)
        ]
