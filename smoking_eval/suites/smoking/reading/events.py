"""Dates a quit that is tied to something else: an event, a child's age, or the time last spoken of."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from smoking_eval.suites.smoking.reading.clauses import tags_of
from smoking_eval.suites.smoking.reading.event_names import CHILDREN, GENERAL, NAMES, RELATED, named_events
from smoking_eval.suites.smoking.reading.facts import Link
from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.parsing import parse
from smoking_eval.suites.smoking.reading.relatives import age_after_aside, age_then, birth_of
from smoking_eval.suites.smoking.reading.sentences import Sentence
from smoking_eval.suites.smoking.reading.times import YEAR, Anchor, Point, unit_name

_MOST_MENTIONS = 12
_MOST_DATED = 30
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_STEM = 6  # letters
_SEPARATORS = {"COMMA": 3, "STOP": 8, "AND": 3, "CLOSE": 2, "BUT": 4}
_ONLY_A_DATE = frozenset({"POINT", "THIS", "WAS", "IN", "COLON", "DASH", "DAYS", "HEDGE"})
_STOPS = ("QUIT", "NEG", "ABSTINENT")
_BIRTH = re.compile(r"\b(?:born|birth|arrival|came along|became a)\b")
_REFERS_BACK = re.compile(r"\b(?:that|this|which)\b")

Meaning = tuple[Point, Sentence]  # a date, and the sentence that gave it


def _positions(tokens: list[Token], names: frozenset[str]) -> Iterator[int]:
    for i, token in enumerate(tokens):
        if token.text in names or (i and f"{tokens[i - 1].text} {token.text}" in names):
            yield i


def _nearest_point(tokens: list[Token], i: int) -> tuple[float, Point] | None:
    """The time closest to position `i`, and a distance that grows with each comma crossed."""
    best = None
    for step in (1, -1):
        distance = 0.0 if step == 1 else 2.5
        for token in tokens[i + 1 :] if step == 1 else reversed(tokens[:i]):
            if token.tag == "POINT" and token.value.day:
                if best is None or distance < best[0]:
                    best = distance, token.value
                break
            distance += _SEPARATORS.get(token.tag, 1 if token.tag == "WORD" else 0.3)
    return best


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
    return anchor.on(day, source)._replace(form="event", offset=bool(link.offset))


@dataclass
class Events:
    sentences: list[Sentence]
    anchor: Anchor
    _parsed: dict[int, list[Token]] = field(default_factory=dict)

    def tokens(self, sentence: Sentence) -> list[Token]:
        if sentence.start not in self._parsed:
            self._parsed[sentence.start] = parse(sentence.text, self.anchor)
        return self._parsed[sentence.start]

    def _mentions(self, names: frozenset[str], near: Sentence) -> list[Sentence]:
        pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b".replace("\\ ", "[ -]"))
        found = [sentence for sentence in self.sentences if pattern.search(sentence.text)]
        return sorted(found, key=lambda sentence: abs(sentence.start - near.start))[:_MOST_MENTIONS]

    def _neighbour(self, sentence: Sentence, step: int) -> list[Sentence]:
        at = bisect_left(self.sentences, sentence) + step
        return [
            other for other in self.sentences[max(at, 0) : at + 1] if other.paragraph == sentence.paragraph
        ]

    def _named(self, names: frozenset[str], home: Sentence, own: bool) -> list[Meaning]:
        """Each date that stands near one of the names. `own` says that the event is the patient's."""
        dated = []
        for sentence in self._mentions(names, home):
            tokens = self.tokens(sentence)
            for i in _positions(tokens, names):
                found = _nearest_point(tokens, i)
                heads_entry = i < 4 and len(_YEAR.findall(sentence.text)) == 1
                reach = 14 if sentence is home else 20 if heads_entry else 9
                if found and found[0] < reach and found[1].day != self.anchor.visit:
                    of_relative = not tags_of(tokens[max(i - 6, 0) : i]).isdisjoint({"RELATIVE", "FAMILY"})
                    rank = found[0] - 3 * (sentence is home) + 10 * (own and of_relative)
                    dated.append((rank, found[1], sentence))
        return [(when, sentence) for _, when, sentence in sorted(dated, key=lambda item: item[0])]

    def _child(self, then: float, relative: Token | None, home: Sentence) -> list[Meaning]:
        """The date at which a relative was `then` years old."""
        names = frozenset({relative.text} if relative else ())
        places = [home, *self._neighbour(home, 1), *(self._mentions(names, home) if names else ())]
        for sentence in places + self._neighbour(home, -1):
            tokens = self.tokens(sentence)
            named = list(_positions(tokens, names)) or [
                i for i, t in enumerate(tokens) if t.tag == "RELATIVE"
            ]
            for at in named or [0]:
                birth = birth_of(tokens[at : at + (30 if sentence is home else 9)], self.anchor)
                birth = birth or birth_of(tokens[max(at - 2, 0) : at], self.anchor)
                if birth and birth.day and (day := birth.day.shifted(then, YEAR) if then else birth.day):
                    return [(birth._replace(day=day), sentence)]
        return []

    def _last_spoken_of(self, home: Sentence) -> list[Meaning]:
        """The last time named before the quit, or that of an event named after it."""
        for sentence in (home, *self._neighbour(home, -1)):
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
            if names and (found := self._named(names, home, is_own)):
                return found
        kin = self._same_stem(own - GENERAL)
        return (self._named(kin, home, is_own) if kin else []) or self._told_at_length(known, home)

    def _same_stem(self, words: frozenset[str]) -> frozenset[str]:
        """The note's other forms of these words, as "perforation" is of "perforated"."""
        stems = [word[:_STEM] for word in words if len(word) >= _STEM and word.isalpha()]
        if not stems:
            return frozenset()
        return frozenset(re.findall(rf"\b(?:{'|'.join(stems)})[a-z]*", self.anchor.text)[:_MOST_DATED])

    def _told_at_length(self, names: frozenset[str], home: Sentence) -> list[Meaning]:
        """The only date in a sentence about one event, or in the next: "That was in 2015"."""
        for sentence in self._mentions(names, home) if names else ():
            tokens = self.tokens(sentence)
            if len({event for _, event in named_events(tokens)} - {"hospital"}) > 1 or sentence is home:
                continue
            following = [s for s in self._neighbour(sentence, 1) if tags_of(self.tokens(s)) <= _ONLY_A_DATE]
            for told in (sentence, *following):
                points = [t.value for t in self.tokens(told) if t.tag == "POINT" and t.value.form != "age"]
                if len(points) == 1 and points[0].day != self.anchor.visit:
                    return [(points[0], told)]
        return []

    def _find(self, link: Link, home: Sentence) -> list[Meaning]:
        words = [t.text for t in link.tokens[:10] if t.tag in ("WORD", "BORN", "RELATIVE", "SEASON")]
        events = {event for _, event in named_events(link.tokens[:10])}
        relatives = [token for token in link.tokens if token.tag == "RELATIVE"]
        relative = min(relatives, key=lambda token: token.text in CHILDREN, default=None)
        by_age = not events and (age_then(link.tokens) or (relative and _BIRTH.search(home.text)))
        only_named = relative and tags_of(link.tokens) <= {"RELATIVE", "POINT"}
        if only_named and (aside := age_after_aside(self.tokens(home))):
            return self._child(aside, relative, home)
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
        for sentence in self._neighbour(home, 1):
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

    def all_dates(self) -> list[Point]:
        """The calendar dates of events, wherever the note gives them."""
        dated = [sentence for sentence in self.sentences if _YEAR.search(sentence.text)][:_MOST_DATED]
        points = (
            token.value for sentence in dated for token in self.tokens(sentence) if token.tag == "POINT"
        )
        apart = (self.anchor.visit, self.anchor.birth)
        distinct = {point.day: point for point in points if point.form == "date" and point.day not in apart}
        return sorted(distinct.values(), key=lambda point: point.day.day is not None)
