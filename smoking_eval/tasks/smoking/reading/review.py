"""Says why a person should check a reading, and how sure each field is."""

from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import combinations
from math import prod
from typing import NamedTuple

from smoking_eval.run.records import Values
from smoking_eval.tasks.smoking import eligibility
from smoking_eval.tasks.smoking.reading import leftovers, support
from smoking_eval.tasks.smoking.reading.amounts import Amount
from smoking_eval.tasks.smoking.reading.clauses import NAMES, Clause
from smoking_eval.tasks.smoking.reading.facts import Fact, History, Measure
from smoking_eval.tasks.smoking.reading.setting import Setting
from smoking_eval.tasks.smoking.reading.times import Anchor


class Reason(Enum):
    CONFLICT = "statements conflict"
    INFERRED = "status is inferred"
    NOT_UNDERSTOOD = "a smoking sentence or a number in it was not understood"
    TOTAL_DISAGREES = "a stated total disagrees with rate and years"
    COPIED = "copied text"
    SEVERAL_PATIENTS = "several patients"
    NEAR_LIMIT = "a value is too near a screening limit for its precision"


class Review(NamedTuple):
    reasons: list[Reason]
    confidence: dict[str, float]  # by field


# The chance that each doubt makes the status, the pack-years and the quit date wrong.
# docs/reference/smoking.md gives the method.
Risk = tuple[float, float, float]
_ANY_NOTE: Risk = (0.005, 0.005, 0.005)
_RISKS: dict[Reason, Risk] = {
    Reason.CONFLICT: (0.35, 0.15, 0.1),
    Reason.INFERRED: (0.25, 0.08, 0.02),
    Reason.NOT_UNDERSTOOD: (0.15, 0.12, 0.12),
    Reason.TOTAL_DISAGREES: (0, 0.15, 0),
    Reason.COPIED: (0.1, 0.1, 0.1),
    Reason.SEVERAL_PATIENTS: (0.3, 0.15, 0.1),
    Reason.NEAR_LIMIT: (0, 0.02, 0.02),
}
_AGREEMENT = 0.25  # the share by which two totals may differ and be one figure, rounded
_ROUGHNESS = 0.1  # the share by which "about" may be out


def _differ(first: Amount, second: Amount) -> bool:
    low, high = sorted((first, second))
    is_open = low.kind == "lower_bound" or high.kind == "upper_bound"
    return not is_open and high.low - low.high > max(_AGREEMENT * high.low, 1)


def _figures_conflict(history: History) -> bool:
    totals = dict.fromkeys(f.value for f in history.facts if f.kind == "total" and not f.clause.stale)
    summed = history.stated and abs(2 * history.stated.middle - sum(t.middle for t in totals)) < 1
    if not summed and any(_differ(*pair) for pair in combinations(list(totals)[:8], 2)):
        return True
    told = [step.point for step in history.steps if step.kind == "quit" and not step.clause.stale]
    years = [when.day.year for when in told if when and when.day and "bound" not in when.kind]
    return history.status == "former" and max(years, default=0) - min(years, default=0) > 1


def _rests_on_copied_text(history: History) -> bool:
    """Whether the status, the pack-years or the quit date has no source but a copied or outdated entry."""
    if not any(fact.clause.stale for fact in history.facts):
        return False
    sources: list[Sequence[Fact]] = [
        history.facts,
        [fact for fact in history.facts if isinstance(fact, Measure) and history.pack_years],
        [step for step in history.steps if step.point and history.quit_at],
    ]
    return any(facts and all(fact.clause.stale for fact in facts) for facts in sources)


def _is_near_limit(history: History, values: Values, anchor: Anchor) -> bool:
    """Whether a screening decision differs between the ends of what an inexact value may mean."""
    year = anchor.visit.year if anchor.visit else None
    age = eligibility.YOUNGEST if anchor.age is None else anchor.age
    if history.pack_years is None or (history.pack_years.kind == "exact" and history.quit_at is None):
        return False
    ends = []
    for side in (-1, 1):
        moved = dict(values)
        if (amount := history.pack_years).kind in ("approximate", "range"):
            rough = amount.middle * (1 + side * _ROUGHNESS)
            end = amount.high if side > 0 else amount.low
            moved["pack_years"] = rough if amount.kind == "approximate" else end
            moved["pack_years_lower"] = moved["pack_years_upper"] = None
        if (when := history.quit_at) and when.day and when.day.month is None:
            slack = when.spread + (when.kind != "exact")
            # A quit in the limit's own year may fall on either side of it.
            moved["quit_date"] = str(when.day.year + side * round(slack) - (side < 0 and not slack))
        ends.append(eligibility.decide(moved, age, year))
    return ends[0] != ends[1]


def _is_not_understood(history: History, clauses: list[Clause]) -> bool:
    if history.status == "never":
        return False
    return (
        leftovers.has_unread_sentence(history, clauses)
        or leftovers.has_unread_figure(history, clauses)
        or leftovers.has_unread_quit(history, clauses)
        or (_is_calculated(history) and _is_loosely_calculated(history))
    )


def _is_loosely_calculated(history: History) -> bool:
    """Whether a figure stands among unknown words, or today's rate was taken for all the years."""
    rates = [fact.clause for fact in history.facts if fact.kind == "rate"]
    only_now = all(clause.tags & {"CURRENT"} and not clause.tags & {"DURATION", "POINT"} for clause in rates)
    in_prose = not any(clause.label for clause in rates)
    return (only_now and in_prose) or any(clause.unknown_words > 1 for clause in _figure_clauses(history))


def _is_calculated(history: History) -> bool:
    return history.status != "never" and history.stated is None and history.calculated is not None


def _figure_clauses(history: History) -> list[Clause]:
    return [fact.clause for fact in history.facts if fact.kind in ("rate", "years", "start")]


def _lesser_risks(history: History, backing: list[Clause], has_unused: bool) -> Iterator[Risk]:
    """Properties that make an error likelier, but are too common to flag."""
    if len({clause.sentence.start for clause in backing}) == 1:
        yield 0.01, 0, 0
    if backing and all(clause.unknown_words or clause.negated for clause in backing):
        yield 0.03, 0.01, 0.01
    if has_unused:
        yield 0.03, 0.02, 0.02
    if history.status == "unknown":
        yield 0.08 if history.facts else 0.04, 0.01, 0
    if _is_calculated(history):
        yield 0, 0.01 * min(len(_figure_clauses(history)), 8), 0
    if history.status == "former" and history.quit_at is None:
        yield 0.04, 0, 0.04
    elif history.quit_at and history.quit_at.form != "date":
        yield 0, 0, 0.01 if history.quit_at.form == "ago" else 0.05


def review(history: History, values: Values, clauses: list[Clause], setting: Setting) -> Review:
    backing = support.backing(history)
    unused = list(leftovers.unused_clauses(history, clauses))
    stated, calculated = history.stated, history.calculated
    found = {
        Reason.CONFLICT: history.contested or _figures_conflict(history) or support.may_still_smoke(history),
        Reason.INFERRED: history.inferred or support.rests_on_weak_cues(history, backing),
        Reason.NOT_UNDERSTOOD: _is_not_understood(history, clauses)
        or any(leftovers.may_change_the_reading(history, *pair) for pair in unused),
        Reason.TOTAL_DISAGREES: stated and calculated and _differ(stated, calculated),
        Reason.COPIED: _rests_on_copied_text(history),
        Reason.SEVERAL_PATIENTS: any(c.tags & NAMES for c in clauses) and setting.has_several_patients,
        Reason.NEAR_LIMIT: _is_near_limit(history, values, setting.anchor),
    }
    reasons = [reason for reason, holds in found.items() if holds]
    risks = [_RISKS[reason] for reason in reasons]
    if history.facts or any(clause.tags & NAMES for clause in clauses):
        risks += _lesser_risks(history, backing, bool(unused))
    return Review(reasons, confidence(values, risks))


def confidence(values: Values, risks: Sequence[Risk] = ()) -> dict[str, float]:
    """Each field's chance of escaping all the risks."""
    status, pack_years, quit_date = (
        round(prod([1 - risk for risk in each]), 3) for each in zip(_ANY_NOTE, *risks, strict=True)
    )
    by_first_word = {"smoking": status, "pack": pack_years, "quit": quit_date}
    return {field: by_first_word[field.partition("_")[0]] for field in values}
