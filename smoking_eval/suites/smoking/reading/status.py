"""Weighs everything that a note says of the patient into one status."""

from collections import defaultdict

from smoking_eval.suites.smoking.reading.cues import PLAIN, Vote
from smoking_eval.suites.smoking.reading.facts import Fact
from smoking_eval.suites.smoking.reading.times import Point

_STALE = 0.22  # a plain statement that is stale weighs less than a hint that is not
_FRESH = 1.25
_REPEATED = 0.05


def _when(fact: Fact) -> tuple[int, int, int] | None:
    return fact.value.day.order if isinstance(fact.value, Point) and fact.value.day else None


def standing(facts: list[Fact]) -> list[Fact]:
    """The quits that no restart undid, and the restarts that no quit ended."""
    steps = [fact for fact in facts if fact.kind in ("quit", "restart", "end")]
    latest: dict[str, tuple[int, int, int]] = {}
    for fact in steps:
        if when := _when(fact):
            side = "restart" if fact.kind == "restart" else "quit"
            latest[side] = max(when, latest.get(side, when))
    kept = []
    following: dict[str, Fact] = {}  # the nearest later step of each side
    for fact in reversed(steps):
        side, other = ("restart", "quit") if fact.kind == "restart" else ("quit", "restart")
        when, after = _when(fact), following.get(other)
        if after and after.clause.passage != fact.clause.passage:
            after = None
        after_when = _when(after) if after else None
        by_order = after is not None and not (when and after_when and after_when < when)
        by_date = bool(when and other in latest and latest[other] > when)
        if not (by_order or by_date):
            kept.append(fact)
        following[side] = fact
    return kept[::-1]


def _votes(facts: list[Fact], steps: list[Fact]) -> list[tuple[Vote, Fact]]:
    votes: list[tuple[Vote, Fact]] = [(fact.value, fact) for fact in facts if fact.kind == "vote"]
    continues = {
        fact.clause.passage: i for i, fact in enumerate(facts) if fact.kind in ("rate", "change", "restart")
    }
    position = {id(fact): i for i, fact in enumerate(facts)}
    for fact in steps:
        if fact.kind == "restart":
            recent = _when(fact) is not None or "CURRENT" in fact.clause.tags
            votes.append((("current", PLAIN + 0.5 if recent else PLAIN - 0.5), fact))
        elif fact.kind == "end":
            last = continues.get(fact.clause.passage, -1) < position[id(fact)]
            votes.append((("former", 2 if last else 0.5), fact))
        else:
            votes.append((("former", PLAIN if fact.value is not None else PLAIN - 0.3), fact))
    return votes


def _scores(votes: list[tuple[Vote, Fact]]) -> defaultdict[str, float]:
    weights = defaultdict(list)
    for (status, weight), fact in votes:
        weights[status].append(weight * (_STALE if fact.clause.stale else _FRESH if fact.clause.fresh else 1))
    return defaultdict(
        float,
        {
            status: max(found) * (1 + _REPEATED * min(sum(w >= max(found) / 2 for w in found) - 1, 4))
            for status, found in weights.items()
        },
    )


def decide(facts: list[Fact], steps: list[Fact]) -> str:
    score = _scores(_votes(facts, steps))
    measured = any(
        fact.kind in ("total", "rate", "years") and fact.value.high > 0 and not fact.clause.stale
        for fact in facts
    )
    dated = any(fact.kind == "quit" and isinstance(fact.value, Point) for fact in steps)
    current, former, never = score["current"], score["former"], score["never"]
    not_now = max(score["denied"], score["not_now"], never if measured else 0)
    if not measured:
        if score["tried"] and current < PLAIN and (never or former < PLAIN) and not (dated and not never):
            return "never"
        if (
            never
            and never >= max(current, former)
            and not (dated and former >= PLAIN)
            and not (current >= PLAIN and never < current * 1.2)
        ):
            return "never" if never >= score["unknown"] else "unknown"
    elif not any(fact.kind == "total" or fact.kind == "rate" for fact in facts) and never >= PLAIN > max(
        current, former
    ):
        return "never"
    if not_now > current and not_now >= min(score["unknown"], 2):
        if (
            former >= 1
            or measured
            or (score["history"] and score["not_now"])
            or (former and score["not_now"])
        ):
            return "former"
        return "never" if score["denied"] else "unknown"
    if score["unknown"] >= max(current, former) and score["unknown"]:
        return "unknown"
    if current or former:
        return "current" if current > former else "former"
    has_total = any(fact.kind == "total" for fact in facts)
    if score["history"] and not has_total:
        return "former"
    return "never" if any(fact.kind == "total" and fact.value.high == 0 for fact in facts) else "unknown"
