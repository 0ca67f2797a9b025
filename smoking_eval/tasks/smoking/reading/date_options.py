"""The quit dates that a model may choose from: the rules' own, then other times near a word on smoking."""

from collections.abc import Iterator
from itertools import chain, pairwise

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.events import Events, shifted
from smoking_eval.tasks.smoking.reading.facts import Link
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.links import offset_link
from smoking_eval.tasks.smoking.reading.relatives import birth_of
from smoking_eval.tasks.smoking.reading.result import Candidate
from smoking_eval.tasks.smoking.reading.times import Anchor, Point

_BEFORE_TIME_SINCE = ("FOR", "IN", "RECENT", "QUIT", "IS", "SMOKING", "ABSTINENT")
_MOST_LINKS = 2
_MOST_EVENTS = 10


def _offsets(tokens: list[Token]) -> Iterator[Link]:
    for token, following in pairwise(tokens):
        if token.tag == "DURATION" and following.tag in ("AFTER", "BEFORE", "LATER"):
            yield offset_link(token.value, following, [])


def _near(tokens: list[Token], anchor: Anchor) -> Iterator[Point | None]:
    points = [token.value for token in tokens if token.tag == "POINT"]
    yield from points
    for link in list(_offsets(tokens))[:_MOST_LINKS]:
        yield from (shifted(point, link, anchor) for point in points[:_MOST_EVENTS])
    for i, (before, token) in enumerate(pairwise(tokens)):
        since = token.tag == "DURATION" and before.tag in _BEFORE_TIME_SINCE
        if since and all(other.tag != "RATE" for other in tokens[max(i - 2, 0) : i + 1]):
            yield anchor.before_visit(*token.value)
        elif before.tag == "RELATIVE" and (birth := birth_of(tokens[i : i + 10], anchor)):
            yield replace(birth, derivation=f"birth of the {before.text}")


def _far(links: list[Link], events: Events) -> Iterator[Point | None]:
    """Where the event that dates a quit was not found, any dated event may be the one."""
    for link in links[:_MOST_LINKS]:
        yield from (shifted(point, link, events.anchor) for point in events.all_dates()[:_MOST_EVENTS])


def date_options(
    quits: list[Point], tokens: list[Token], unresolved: list[Link], events: Events
) -> Iterator[Candidate]:
    """The likelier come first."""
    anchor = events.anchor
    others = chain(_near(tokens, anchor), _far(unresolved, events))
    for point in chain(quits, (other for other in others if other and not anchor.is_future(other))):
        if point.day:
            yield Candidate(str(point.day), point.derivation)
