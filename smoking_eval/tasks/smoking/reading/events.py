"""Dates a quit that is tied to something else: an event, a child's age, or the time last spoken of."""

import re

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.clauses import tags_of
from smoking_eval.tasks.smoking.reading.event_names import CHILDREN, GENERAL, NAMES, RELATED, named_events
from smoking_eval.tasks.smoking.reading.facts import Link
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.recurrences import in_turn
from smoking_eval.tasks.smoking.reading.relatives import age_after_aside, age_then, birth_of
from smoking_eval.tasks.smoking.reading.search import Meaning, Search, positions
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.times import YEAR, Anchor, Point, unit_name

_STOPS = ("QUIT", "NEG", "ABSTINENT")
_BIRTH = re.compile(r"\b(?:born|birth|arrival|came along|became a)\b")
_REFERS_BACK = re.compile(r"\b(?:that|this|which)\b")


def shifted(event: Point, link: Link, anchor: Anchor) -> Point | None:
    """The time of a quit, given that of the event to which it is tied."""
    day = event.day.shifted(link.offset, link.unit) if event.day and link.offset else event.day
    if day is None:
        return None
    source = (
        f"an event's date ({event.day})" if event.form == "date" else f"an event dated by {event.derivation}"
    )
    if link.offset:
        source += f" {'+' if link.offset > 0 else '-'} {abs(link.offset):g} {unit_name(link.unit)}"
    return replace(anchor.on(day, source), form="event", offset=bool(link.offset))


class Events(Search):
    def _child(self, then: float, relative: Token | None, home: Sentence) -> list[Meaning]:
        """The date at which a relative was `then` years old."""
        names = frozenset({relative.text} if relative else ())
        places = [home, *self.neighbour(home, 1), *(self.mentions(names, home) if names else ())]
        for sentence in places + self.neighbour(home, -1):
            tokens = self.tokens(sentence)
            named = list(positions(tokens, names)) or [i for i, t in enumerate(tokens) if t.tag == "RELATIVE"]
            for at in named or [0]:
                alone = sentence is home or (len(named) == 1 and "THIS" in tags_of(tokens[:at][-1:]))
                birth = birth_of(tokens[at : at + (30 if alone else 9)], self.anchor)
                birth = birth or birth_of(tokens[max(at - 2, 0) : at], self.anchor)
                if birth and not named and birth.ago == self.anchor.age:
                    continue  # the patient's own age
                if birth and birth.day and (day := birth.day.shifted(then, YEAR) if then else birth.day):
                    return [(replace(birth, day=day), sentence)]
        return []

    def _last_spoken_of(self, home: Sentence) -> list[Meaning]:
        """The last time named before the quit, or that of an event named after it."""
        for sentence in (home, *self.neighbour(home, -1)):
            tokens = self.tokens(sentence)
            if sentence is home:
                tokens = tokens[: max((i for i, t in enumerate(tokens) if t.tag in _STOPS), default=0)]
            at = max((i for i, t in enumerate(tokens) if t.tag == "POINT" and t.value.day), default=-1)
            since = tokens[at + 1 :]
            if "BORN" in tags_of(since) and (found := self._child(0, None, home)):
                return found
            events = {event for _, event in named_events(since)}
            if events and (at < 0 or "UNTIL" in tags_of(since)):
                return self._by_name(Link([]), events, home)
            if at >= 0:
                return [(tokens[at].value, sentence)]
        return []

    def _by_name(self, link: Link, events: set[str], home: Sentence) -> list[Meaning]:
        specific = events - {"hospital"} or events
        known = frozenset(name for event in specific for name in NAMES[event])
        own = frozenset(t.text for t in link.tokens[:10] if t.tag == "WORD" and len(t.text) > 2)
        near = frozenset(
            name for event in events for other in RELATED.get(event, ()) for name in NAMES[other]
        )
        is_own = "RELATIVE" not in tags_of(link.tokens)
        for names in (known, own - GENERAL, own & GENERAL, near):
            if names and (found := self.dates_near(names, home, is_own)):
                return in_turn(found, names, home)
        kin = self.same_stem(own - GENERAL)
        return (self.dates_near(kin, home, is_own) if kin else []) or self.told_at_length(known, home)

    def _find(self, link: Link, home: Sentence) -> list[Meaning]:
        words = [t.text for t in link.tokens[:10] if t.tag in ("WORD", "BORN", "RELATIVE", "SEASON")]
        events = {event for _, event in named_events(link.tokens[:10])}
        relatives = [token for token in link.tokens if token.tag == "RELATIVE"]
        relative = min(relatives, key=lambda token: token.text in CHILDREN, default=None)
        by_age = not events and (age_then(link.tokens) or (relative and _BIRTH.search(home.text)))
        only_named = relative and tags_of(link.tokens) <= {"RELATIVE", "POINT"}
        if only_named and (aside := age_after_aside(self.tokens(home))):
            return self._child(aside, relative, home)
        if only_named and not by_age:  # "after her husband, also a smoker, died"
            events = {event for _, event in named_events(self.tokens(home))} & {"death"}
        for token in link.tokens:
            if (
                token.tag == "POINT"
                and token.value.day
                and not ((relative or by_age) and token.value.form == "age")
            ):
                return [(token.value, home)]
        then = 0 if "BORN" in tags_of(link.tokens[:5]) else age_then(link.tokens) or 0
        if (by_age or events & {"birth", "pregnancy"}) and (found := self._child(then, relative, home)):
            return found
        if found := self._by_name(link, events, home):
            return found
        if (GENERAL.issuperset(words) or _REFERS_BACK.search(home.text)) and (
            found := self._last_spoken_of(home)
        ):
            return found
        # "She quit after her stroke. That was in 2012."
        for sentence in self.neighbour(home, 1):
            tokens = self.tokens(sentence)
            if tags_of(tokens).isdisjoint({"WORD", "OTHER", "START"}):
                return [
                    (token.value, sentence) for token in tokens if token.tag == "POINT" and token.value.day
                ]
        return []

    def resolve(self, link: Link, home: Sentence) -> list[Meaning]:
        """The dates that the link may mean, the likeliest first, each with the sentence that gave it."""
        moved = ((shifted(when, link, self.anchor), sentence) for when, sentence in self._find(link, home))
        return [(when, sentence) for when, sentence in moved if when]
