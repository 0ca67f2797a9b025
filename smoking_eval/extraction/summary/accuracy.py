"""One provider's accuracy in detail: normalization, each kind of field, and trials."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from smoking_eval.extraction.fields import show
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary.cases import Case
from smoking_eval.run.records import MISSING
from smoking_eval.stats.classes import ClassScores, class_scores, confusion
from smoking_eval.stats.descriptive import mean, rounded
from smoking_eval.stats.shares import Share, share
from smoking_eval.tasks.smoking.fields import FIELDS, LABELS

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
        right = case.right if raw == final else scoring.outcomes(case.record, raw=True)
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
        for name in FIELDS
        if changes[name, "changed"]
    }
    before = {metric: share(totals[metric] - wrong[metric], totals[metric]) for metric in scoring.metrics}
    return before, Overrides(sum(counts.changed for counts in fields.values()), overridden, fields)


def labels(cases: Sequence[Case], scoring: Scoring) -> dict[str, ClassScores]:
    """Class scores and the confusion matrix of each scored field that is a label."""
    result = {}
    for name in scoring.fields:
        if name in LABELS:
            counts = Counter([(case.record.key[name], _label(case, name)) for case in cases])
            pairs = Counter({(show(expected), show(got)): count for (expected, got), count in counts.items()})
            matrix = confusion(pairs, [show(label) for label in LABELS[name]])
            result[name] = class_scores(matrix)
    return result


def _label(case: Case, field: str) -> str | None:
    # --date-precision lets `day` match `month`, and the matrix must agree with the score.
    values = case.record.key if case.right[field] else case.record.prediction or {}
    return show(values.get(field, NO_ANSWER))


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
            answers[record.patient_id].add(tuple(values.get(name, NO_ANSWER) for name in scoring.fields))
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
