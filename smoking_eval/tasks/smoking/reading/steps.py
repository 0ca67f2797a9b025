"""Puts quits and restarts in order: which quits were only breaks, which still stand, and when they were."""

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.events import Events
from smoking_eval.tasks.smoking.reading.facts import Fact, Interval, Link, Step, point_of
from smoking_eval.tasks.smoking.reading.search import Meaning
from smoking_eval.tasks.smoking.reading.times import Point, is_before

_MOST_LINKS = 6  # each one searches the note
_NEARBY = 12  # facts
_FORMS = ("idle", "age", "event", "ago", "date")  # from the least to the most trusted


def _nearby(facts: list[Fact], i: int, step: int) -> list[Fact]:
    """The facts that follow or precede one in its passage, nearest first, without the votes."""
    near = facts[i + 1 : i + 1 + _NEARBY] if step > 0 else facts[max(i - _NEARBY, 0) : i][::-1]
    return [fact for fact in near if fact.clause.passage == facts[i].clause.passage and fact.kind != "vote"]


def _was_a_break(facts: list[Fact], i: int, idle: Interval) -> bool:
    """Whether smoking resumed after the idle time at `i`, though no word such as "restarted" says so."""
    before, after = _nearby(facts, i, -1), _nearby(facts, i, 1)
    kinds = [fact.kind for fact in after if fact.kind not in ("next", "later")]
    if "restart" in kinds[:2]:
        return False
    if before and before[0].kind == "quit" and (when := point_of(before[0])) and when.ago is not None:
        return bool(when.ago - idle.value.years.high > 1.5) and "FOR" in idle.clause.tags
    resumed = next((fact for fact in after if fact.kind in ("rate", "years")), None)
    return (
        resumed is not None
        and kinds[0] in ("rate", "years", "start")
        and any(fact.kind in ("years", "end") for fact in before)
        and any(fact.kind == "rate" for fact in before)
        and (len({"rate", "years", "start"}.intersection(kinds[:3])) > 1 or after[0].kind == "next")
        and resumed.clause.opener != "EARLIER"
        and "FORMER" not in resumed.clause.tags
    )


def date_quits(facts: list[Fact], events: Events) -> tuple[list[Fact], list[Meaning]]:
    """The facts with each quit's link or idle time turned into a point, and all dates that links may mean.

    It adds the restart that "1 ppd for 9 years, off for 2, then 1 ppd for 5" leaves unsaid.
    """
    dated: list[Fact] = []
    meanings: list[Meaning] = []
    anchor, links = events.anchor, 0
    breaks = {id(f) for i, f in enumerate(facts) if f.kind == "idle" and _was_a_break(facts, i, f)}
    for i, fact in enumerate(facts):
        if isinstance(fact, Step) and isinstance(fact.value, Link):
            links += 1
            found = events.resolve(fact.value, fact.clause.sentence) if links <= _MOST_LINKS else []
            found = [item for item in found if not anchor.is_future(item[0])]
            meanings += found
            fact = replace(fact, value=found[0][0] if found else None)
        elif fact.kind == "quit" and fact.value is None:
            ahead = _nearby(facts, i, 1)[:4]
            resumed = any(f.kind == "restart" or id(f) in breaks for f in ahead)
            if ahead and (idle := ahead[0]).kind == "idle" and not resumed:
                fact = replace(fact, value=replace(anchor.before_visit(*idle.value), form="idle"))
        dated += [fact, Step("restart", None, fact.clause)] if id(fact) in breaks else [fact]
    return dated, meanings


def _undone_by(facts: list[Fact], i: int) -> list[Step]:
    """The quits told just before the restart at `i`, which it ends."""
    undone: list[Step] = []
    restart = point_of(facts[i])
    for fact in _nearby(facts, i, -1):
        if fact.kind == "restart" or (undone and fact.kind in ("rate", "years")):
            break
        if isinstance(fact, Step) and fact.kind in ("quit", "end"):
            limit = restart or next((other.point for other in undone if other.point), None)
            if not (limit and fact.point and is_before(limit, fact.point)):
                undone.append(fact)
    return undone


def _order(point: Point | None) -> tuple[int, int, int] | None:
    return point.day.order if point and point.day and point.form != "idle" else None


def standing(facts: list[Fact]) -> list[Step]:
    """The quits that no restart undid, and the restarts that no quit ended."""
    undone: set[int] = set()
    dated = []  # each step with its time; an undated restart takes that of the quit which it undid
    for i, fact in enumerate(facts):
        if isinstance(fact, Step) and fact.kind in ("quit", "end", "restart"):
            ended = _undone_by(facts, i) if fact.kind == "restart" else []
            undone.update(map(id, ended))
            dated.append((fact, next(filter(None, (_order(step.point) for step in (fact, *ended))), None)))
    latest = {
        restarts: max(
            (when for fact, when in dated if when and (fact.kind == "restart") == restarts), default=()
        )
        for restarts in (True, False)
    }
    kept = []
    quit_after: dict[int, tuple[int, int, int] | None] = {}  # by passage
    for fact, when in reversed(dated):
        restarts, passage = fact.kind == "restart", fact.clause.passage
        if id(fact) in undone or (when and latest[not restarts] > when):
            continue
        if not restarts:
            quit_after[passage] = when
        elif passage in quit_after and not (when and (quit_after[passage] or when) < when):
            continue
        kept.append(fact)
    return kept[::-1]


def _most_trusted(points: list[Point]) -> Point:
    """The latest of these dates. Where the note gives it in several ways, the most direct and precise."""
    # A summary such as "over 10 years ago" or "after his stroke" yields to the fuller account.
    points = [point for point in points if point.form != "idle"] or points
    points = [point for point in points if "bound" not in point.kind] or points
    if any(point.offset for point in points):
        points = [point for point in points if point.offset or point.form != "event"]
    years = [point.day.year if point.day else 0 for point in points]
    latest = max(years)
    same = [point for point, year in zip(points, years, strict=True) if year >= latest - 1]
    if all(point.form in ("age", "event") for point in same):  # these are easily misread
        same = [point for point in points if point.form == "date"] or same
    return max(same, key=lambda point: (_FORMS.index(point.form), point.day.order if point.day else ()))


def final_quit(steps: list[Step]) -> Point | None:
    """A quit outranks the end of a period, and either outranks one that is guessed or stale."""
    dated = [(fact, fact.point) for fact in steps if fact.point and fact.kind != "restart"]

    def doubt(fact: Step) -> tuple[bool, ...]:
        return fact.clause.stale, fact.clause.guessed, fact.kind == "end"

    least = min((doubt(fact) for fact, _ in dated), default=None)
    return _most_trusted([point for fact, point in dated if doubt(fact) == least]) if dated else None
