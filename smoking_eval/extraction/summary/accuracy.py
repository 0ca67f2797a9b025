"""One provider's accuracy in detail: normalization, classes, pack-year error, screening and trials."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary.cases import Case, share
from smoking_eval.run.records import MISSING, Json, Record
from smoking_eval.stats.classes import class_scores, confusion
from smoking_eval.stats.descriptive import mean, percentile, rounded
from smoking_eval.tasks.smoking.fields import FIELDS, GUIDELINES, LABELS, show

NO_ANSWER = "no_answer"


def normalization(cases: Sequence[Case], scoring: Scoring) -> Json:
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
        name: {effect: changes[name, effect] for effect in ("changed", "fixed", "broke")}
        for name in FIELDS
        if changes[name, "changed"]
    }
    return {
        "before_normalization": {
            metric: share(totals[metric] - wrong[metric], totals[metric]) for metric in scoring.metrics
        },
        "overrides": {
            "total": sum(counts["changed"] for counts in fields.values()),
            "records": overridden,
            "fields": fields,
        },
    }


def labels(cases: Sequence[Case], scoring: Scoring) -> Json:
    """Class scores and the confusion matrix of each scored field that is a label."""
    result = {}
    for name in scoring.fields:
        if name in LABELS:
            counts = Counter([(case.record.key[name], _label(case, name)) for case in cases])
            pairs = Counter({(show(expected), show(got)): count for (expected, got), count in counts.items()})
            matrix = confusion(pairs, [show(label) for label in LABELS[name]])
            result[name] = {**class_scores(matrix), "confusion": matrix}
    return result


def _label(case: Case, field: str) -> str | None:
    # --date-precision lets `day` match `month`, and the matrix must agree with the score.
    values = case.record.key if case.right[field] else case.record.prediction or {}
    label: str | None = values.get(field, NO_ANSWER)
    return label


def pack_year_error(records: Sequence[Record]) -> Json:
    """Among patients with positive pack-years, how far each number given is from what the key accepts."""
    errors, total = [], 0
    for record in records:
        low, high = record.accepted.get("pack_years") or [record.key["pack_years"] or 0] * 2
        if high > 0:
            total += 1
            if (value := (record.prediction or {}).get("pack_years")) is not None:
                errors.append(value - min(max(value, low), high))
    sizes = sorted(map(abs, errors))
    return {
        "total": total,
        "no_number": total - len(errors),
        "mean_absolute": rounded(mean(sizes)) if errors else None,
        "median_absolute": rounded(percentile(sizes, 0.5)) if errors else None,
        "root_mean_square": rounded(math.hypot(*sizes) / math.sqrt(len(sizes))) if errors else None,
        "max_absolute": rounded(sizes[-1]) if errors else None,
        "bias": rounded(mean(errors)) if errors else None,
    }


def screening(cases: Sequence[Case], scoring: Scoring) -> Json:
    """Who would go unscreened, and who would be flagged though the key does not make them eligible."""
    if GUIDELINES[0] not in scoring.metrics:
        return {}
    # Where the prediction is known to be right, only the key's side is still needed.
    decided = [
        (case, scoring.decisions(case.record, None if all(case.right.values()) else case.record.prediction))
        for case in cases
    ]
    result = {}
    for guideline in GUIDELINES:
        eligible, missed, flagged = 0, [], []
        for case, decisions in decided:
            predicted, true = decisions[guideline]
            if set(true) == {"eligible"}:
                eligible += 1
                if not case.right[guideline]:
                    missed.append(case.record.patient_id)
            elif predicted == "eligible" and predicted not in true:
                flagged.append(case.record.patient_id)
        result[guideline] = {
            "agreement": share(sum(case.right[guideline] for case in cases), len(cases)),
            "eligible": eligible,
            "missed": len(missed),
            "wrongly_flagged": len(flagged),
            "missed_ids": list(dict.fromkeys(missed)),
            "wrongly_flagged_ids": list(dict.fromkeys(flagged)),
        }
    return result


def trials(cases: Sequence[Case], scoring: Scoring, count: int) -> Json:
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
    return {
        "metrics": {metric: _spread(by_trial, metric) for metric in scoring.metrics},
        "patients": len(answers),
        "flipped": len(flipped),
        "flipped_right_and_wrong": sum(len(seen) > 1 for seen in verdicts.values()),
        "flipped_ids": flipped,
    }


def _spread(by_trial: Sequence[Sequence[Case]], metric: str) -> Json:
    verdicts = ([case.right[metric] for case in trial if metric in case.right] for trial in by_trial)
    values = [mean(each) if each else None for each in verdicts]
    known = [value for value in values if value is not None]
    return {
        "values": values,
        "min": min(known, default=None),
        "max": max(known, default=None),
        "sd": rounded(statistics.stdev(known)) if len(known) > 1 else None,
    }
