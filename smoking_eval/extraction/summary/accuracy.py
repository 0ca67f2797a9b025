"""One provider's accuracy in detail: normalization, each kind of field, and trials."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.fields import ListField, NumberField, items_of, show
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import MISSING, Record, Values
from smoking_eval.stats.classes import ClassScores, Retrieval, class_scores, confusion, retrieval
from smoking_eval.stats.descriptive import mean, rounded
from smoking_eval.stats.deviations import NumberError, number_error
from smoking_eval.stats.shares import Share, share

NO_ANSWER = "no_answer"


class FieldOverrides(Struct):
    changed: int
    fixed: int
    broke: int


class Overrides(Struct):
    """What normalization changed."""

    total: int
    records: int
    fields: dict[str, FieldOverrides]


class Spread(Struct):
    values: list[float | None]  # by trial
    min: float | None
    max: float | None
    sd: float | None


class Trials(Struct):
    metrics: dict[str, Spread]
    patients: int
    flipped: int
    flipped_right_and_wrong: int
    flipped_ids: list[str]


def normalization(cases: Sequence[Case], scoring: Scoring) -> tuple[dict[str, Share], Overrides]:
    """The scores of the raw answers, and what each override did to a scored field."""
    totals: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    changes: Counter[tuple[str, str]] = Counter()
    overridden = 0
    for case in cases:
        raw, final = case.record.raw or {}, case.record.prediction or {}
        right = case.right_raw
        totals.update(right.keys())
        if not all(right.values()):
            wrong.update([metric for metric, verdict in right.items() if not verdict])
        if raw != final and (changed := [name for name in raw if raw[name] != final.get(name)]):
            overridden += 1
            for name in changed:
                changes[name, "changed"] += 1
                if right.get(name) != case.right.get(name):
                    changes[name, "fixed" if case.right[name] else "broke"] += 1
    fields = {
        name: FieldOverrides(*(changes[name, effect] for effect in ("changed", "fixed", "broke")))
        for name in scoring.task.fields
        if changes[name, "changed"]
    }
    before = {metric: share(totals[metric] - wrong[metric], totals[metric]) for metric in scoring.metrics}
    return before, Overrides(sum(counts.changed for counts in fields.values()), overridden, fields)


def labels(cases: Sequence[Case], scoring: Scoring) -> dict[str, ClassScores]:
    """Class scores and the confusion matrix of each scored field whose values can be listed."""
    result = {}
    for name in scoring.fields:
        if options := scoring.task.fields[name].options:
            classes = [show(option) for option in options]
            absent = f"({NO_ANSWER})" if NO_ANSWER in classes else NO_ANSWER
            counts = Counter(
                [(case.record.key[name], _answers(case, name).get(name, absent)) for case in cases]
            )
            pairs = Counter({(show(expected), show(got)): count for (expected, got), count in counts.items()})
            result[name] = class_scores(confusion(pairs, classes))
    return result


def _answers(case: Case, field: str) -> Values:
    # A field may match a label that is not the answer key's, and the matrix must agree with the score.
    return case.record.key if case.right[field] else case.record.prediction or {}


def numbers(records: Sequence[Record], scoring: Scoring) -> dict[str, NumberError]:
    """The error of each number field, among the notes where the answer key has a number."""
    result = {}
    for name in scoring.fields:
        if isinstance(scoring.task.fields[name], NumberField):
            pairs = [(record.key[name], (record.prediction or {}).get(name)) for record in records]
            result[name] = number_error(
                [
                    given - right if isinstance(given, int | float) else None
                    for right, given in pairs
                    if isinstance(right, int | float)
                ]
            )
    return result


def lists(records: Sequence[Record], scoring: Scoring) -> dict[str, Retrieval]:
    """Each list field's scores over the items of all notes."""
    result = {}
    for name in scoring.fields:
        if isinstance(scoring.task.fields[name], ListField):
            expected = [items_of(record.key[name]) for record in records]
            given = [items_of((record.prediction or {}).get(name)) for record in records]
            hits = sum(map(len, map(set.intersection, expected, given)))
            result[name] = retrieval(hits, sum(map(len, expected)), sum(map(len, given)))
    return result


def trials(cases: Sequence[Case], scoring: Scoring, count: int) -> Trials:
    """Each trial's scores, their spread, and the patients whose answers change between trials."""
    by_trial: list[list[Case]] = [[] for _ in range(count)]
    answers = defaultdict(set)
    verdicts = defaultdict(set)
    for case in cases:
        record = case.record
        by_trial[record.trial - 1].append(case)
        # A call that failed says nothing of how steady the model is; a refusal does.
        if record.outcome != MISSING:
            values = record.prediction or {}
            given = (values.get(name, NO_ANSWER) for name in scoring.fields)
            answers[record.patient_id].add(tuple(frozenset(items_of(each)) or each for each in given))
            verdicts[record.patient_id].add(case.right["complete"])
    flipped = [patient for patient, given in answers.items() if len(given) > 1]
    spreads = {metric: _spread(by_trial, metric) for metric in scoring.metrics}
    return Trials(
        spreads, len(answers), len(flipped), sum(len(seen) > 1 for seen in verdicts.values()), flipped
    )


def _spread(by_trial: Sequence[Sequence[Case]], metric: str) -> Spread:
    verdicts = ([case.right[metric] for case in trial if metric in case.right] for trial in by_trial)
    values = [mean(each) if each else None for each in verdicts]
    known = [value for value in values if value is not None]
    deviation = rounded(statistics.stdev(known)) if len(known) > 1 else None
    return Spread(values, min(known, default=None), max(known, default=None), deviation)
