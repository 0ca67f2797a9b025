"""Chooses a former smoker's quit date from the quits that still stand."""

from smoking_eval.suites.smoking.reading.events import Events
from smoking_eval.suites.smoking.reading.facts import Fact, Link
from smoking_eval.suites.smoking.reading.sentences import Sentence
from smoking_eval.suites.smoking.reading.times import Anchor, Point

_MOST_LINKS = 6  # each one searches the note
_FORMS = ("age", "event", "ago", "date")  # from the least to the most trusted


def date_quits(
    facts: list[Fact], events: Events, anchor: Anchor
) -> tuple[list[Fact], list[tuple[Point, Sentence]]]:
    """The facts with each quit's link or idle time turned into a point, and all dates that links may mean."""
    dated: list[Fact] = []
    meanings: list[tuple[Point, Sentence]] = []
    links = 0
    for i, fact in enumerate(facts):
        if isinstance(fact.value, Link):
            links += 1
            found = events.resolve(fact.value, fact.clause.sentence) if links <= _MOST_LINKS else []
            found = [item for item in found if not anchor.is_future(item[0])]
            meanings += found
            fact = fact._replace(value=found[0][0] if found else None)
        elif fact.kind == "quit" and fact.value is None:
            ahead = [
                other
                for other in facts[i + 1 : i + 7]
                if other.clause.passage == fact.clause.passage and other.kind != "vote"
            ]
            if ahead and ahead[0].kind == "idle" and all(other.kind != "restart" for other in ahead):
                fact = fact._replace(value=anchor.before_visit(*ahead[0].value))
        dated.append(fact)
    return dated, meanings


def final_quit(steps: list[Fact]) -> Point | None:
    """The latest quit. Where the note gives it in several ways, the most direct and precise."""
    for kind, stale in (("quit", False), ("end", False), ("quit", True), ("end", True)):
        points: list[Point] = [
            fact.value
            for fact in steps
            if fact.kind == kind and fact.clause.stale == stale and fact.value is not None
        ]
        days = [point for point in points if point.day]
        if days:
            latest = max(point.day.year for point in days if point.day)
            same = [point for point in days if point.day and point.day.year >= latest - 1]
            stated = [point for point in days if point.form == "date"]
            if stated and not any(point.form in ("date", "ago") for point in same):
                same = stated
            return max(
                same, key=lambda point: (_FORMS.index(point.form), point.day.order if point.day else ())
            )
        if points:
            return points[-1]
    return None
