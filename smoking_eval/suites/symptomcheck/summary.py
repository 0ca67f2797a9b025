"""A run's figures, worked out from its consultations alone."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from smoking_eval.providers.base import Json
from smoking_eval.stats.descriptive import mean, percentile, ratio, rounded
from smoking_eval.stats.intervals import clustered_interval
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    JUDGE,
    NO_MATCH,
    OFFLINE,
    ROLES,
    UNREADABLE,
    Consultation,
    Run,
    Turn,
)

TOPS = {"top1": 1, "top3": 3, "top5": 5}
_COUNTS = ("no_diagnosis", "unreadable", "patient_named_diagnosis", "stale")
SHARES = tuple(TOPS)
AMOUNTS = ("average_position", "turns", *_COUNTS, "usd", "latency_mean", "latency_median", "latency_p95")


def summarize(run: Run) -> Json:
    every = run.consultations
    experiments = run.experiments()
    ended = [each for each in every if each.turns and (not each.failure or each.failure.role == JUDGE)]
    replies = [turn for each in every for turn in (*each.turns, each.verdict) if turn]
    asked = [sum(turn.role == DOCTOR for turn in each.turns) for each in ended]
    roles = {role: _spending([turn for turn in replies if turn.role == role]) for role in ROLES}
    if run.llms[JUDGE] == OFFLINE:
        roles[JUDGE]["usd"] = 0.0
    known = [role["usd"] for role in roles.values() if role["usd"] is not None]
    return {
        **_tally(every),
        "finished": not any(each.failure for each in every),
        "failed": sum(each.failure is not None for each in every),
        "metrics": {name: _accuracy(every, list(experiments.values()), top) for name, top in TOPS.items()},
        "experiments": [
            {"experiment": number, **_tally(held), "positions": [each.position for each in held]}
            for number, held in experiments.items()
        ],
        "no_diagnosis": sum(map(gave_no_diagnosis, every)),
        "unreadable": sum(each.position == UNREADABLE for each in every),
        "patient_named_diagnosis": sum(each.patient_named_diagnosis for each in every),
        "stale": sum(turn.stale for turn in replies),
        "turns": {"mean": rounded(mean(asked)), "min": min(asked), "max": max(asked)} if asked else None,
        "roles": roles,
        "usd": round(math.fsum(known), 12) if known else None,
    }


def gave_no_diagnosis(consultation: Consultation) -> bool:
    """The published run marks these -1, not -2, so the transcript decides."""
    return consultation.position is not None and not consultation.correct and not consultation.diagnoses


def measures(summary: Json) -> dict[str, float | None]:
    """What gates are held to. Turns and latency are the doctor's."""
    roles = summary["roles"]
    return {
        **{name: summary["metrics"][name]["correct"] / summary["total"] for name in TOPS},
        **{name: summary[name] for name in ("average_position", *_COUNTS)},
        "turns": summary["turns"] and summary["turns"]["mean"],
        # A part of the bill must not pass for the whole.
        "usd": None if any(role["unpriced"] for role in roles.values()) else summary["usd"],
        **{
            f"latency_{name}": None if "untimed" in roles[DOCTOR] else value
            for name, value in roles[DOCTOR]["latency_s"].items()
        },
    }


def agreement(earlier: Run, later: Run) -> Json:
    """Between two judges, over the lists on which both gave a verdict."""
    pairs = [
        (one, other)
        for one, other in zip(earlier.consultations, later.consultations, strict=True)
        if other.diagnoses and all(each.correct or each.position == NO_MATCH for each in (one, other))
    ]
    cells = Counter((one.correct, other.correct) for one, other in pairs)
    return {
        "earlier_judge": earlier.llms[JUDGE],
        "left_out": len(later.consultations) - len(pairs),
        "position": _share([(one, one.position == other.position) for one, other in pairs]),
        "top5": _share([(one, one.correct == other.correct) for one, other in pairs]),
        "only_earlier_correct": cells[True, False],
        "only_later_correct": cells[False, True],
        "differences": [
            {
                "experiment": one.experiment,
                "vignette": one.vignette.index,
                "earlier": one.position,
                "later": other.position,
            }
            for one, other in pairs
            if one.position != other.position
        ],
    }


def _tally(consultations: Sequence[Consultation]) -> Json:
    found = [each.position or 0 for each in consultations if each.correct]
    return {
        "n_correct": len(found),
        "total": len(consultations),
        "average_position": ratio(sum(found), len(found)),
    }


def _accuracy(every: Sequence[Consultation], experiments: Sequence[Sequence[Consultation]], top: int) -> Json:
    def within(consultation: Consultation) -> bool:
        return 0 < (consultation.position or 0) <= top

    shares = [sum(map(within, held)) / len(held) for held in experiments]
    spread = {"min": min(shares), "max": max(shares), "sd": statistics.stdev(shares)} if shares[1:] else None
    return {
        **_share([(each, within(each)) for each in every]),
        "spread": spread and {name: rounded(value) for name, value in spread.items()},
    }


def _share(marks: Sequence[tuple[Consultation, bool]]) -> Json:
    """Each vignette is one cluster, and one unit: repeating it never counts as a new patient."""
    sizes = Counter(each.vignette.index for each, _ in marks)
    hits = Counter(each.vignette.index for each, right in marks if right)
    clusters = [(hits[index], size) for index, size in sizes.items()]
    return {
        "correct": hits.total(),
        "total": len(marks),
        "value": ratio(hits.total(), len(marks)),
        "ci95": list(map(rounded, clustered_interval(clusters, len(clusters)))) if marks else None,
    }


def _spending(turns: Sequence[Turn]) -> Json:
    times = sorted(turn.latency_s for turn in turns if turn.latency_s is not None)
    known = [turn.usd for turn in turns if turn.usd is not None]
    tokens: Counter[str] = Counter()
    for turn in turns:
        tokens.update(vars(turn.usage) if turn.usage else {})
    return {
        "calls": len(turns),
        "usd": round(math.fsum(known), 12) if known else None,
        "unpriced": len(turns) - len(known),
        **({"untimed": len(turns) - len(times)} if len(times) < len(turns) else {}),
        "tokens": dict(sorted(tokens.items())),
        "latency_s": {
            "mean": rounded(mean(times)) if times else None,
            "median": rounded(percentile(times, 0.5)) if times else None,
            "p95": rounded(percentile(times, 0.95)) if times else None,
        },
        "unusable": dict(sorted(Counter(turn.outcome for turn in turns if turn.outcome != "ok").items())),
        "served_models": sorted({turn.served_model for turn in turns if turn.served_model}),
    }
