"""Dates a quit that is tied to something else: an event, a child's age, or the time last spoken of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from smoking_eval.suites.smoking.reading.amounts import exactly
from smoking_eval.suites.smoking.reading.facts import Link
from smoking_eval.suites.smoking.reading.lexicon import Token, read_sections
from smoking_eval.suites.smoking.reading.quantities import parse
from smoking_eval.suites.smoking.reading.sentences import Sentence
from smoking_eval.suites.smoking.reading.times import YEAR, Anchor, Point

_MOST_MENTIONS = 12
_NAMES: dict[str, list[str]] = {
    heading: [" ".join(words) for words in phrases] for heading, phrases in read_sections("events.txt")
}
_GENERAL = frozenset(_NAMES.pop("[general]"))
_EVENT_OF = {name: heading for heading, names in _NAMES.items() for name in names}
_SEPARATORS = {"COMMA": 3, "STOP": 8, "AND": 3, "CLOSE": 2, "BUT": 4}
_CHILDREN = frozenset(
    {"child", "baby", "firstborn", "youngest", "oldest", "eldest", "grandchild", "grandbaby"}
)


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


def _age_of_relative(tokens: list[Token], anchor: Anchor) -> Point | None:
    """The birth of someone whose birth date or present age these tokens give."""
    for i, token in enumerate(tokens):
        before = {item.tag for item in tokens[max(i - 2, 0) : i]}
        after = {item.tag for item in tokens[i + 1 : i + 2]}
        if (
            token.tag == "POINT"
            and token.value.form != "age"
            and ("BORN" in before or ("IN" in before and any(t.tag == "BORN" for t in tokens[:i])))
        ):
            born: Point = token.value
            return born
        if "WAS" in before:
            continue
        if token.tag == "POINT" and token.value.form == "age":
            return anchor.before_visit(exactly(token.value.age), YEAR)
        if token.tag == "DURATION" and (
            before & {"IS", "CURRENT"} or any(t.text == "old" for t in tokens[i + 1 : i + 2])
        ):
            return anchor.before_visit(*token.value)
        if (
            token.tag == "AMOUNT"
            and token.value.high < 80
            and ("OLD" in after or before & {"IS", "CURRENT"} or ("OPEN" in before and "CLOSE" in after))
        ):
            return anchor.before_visit(token.value, YEAR)
    return None


@dataclass
class Events:
    sentences: list[Sentence]
    anchor: Anchor
    _parsed: dict[int, list[Token]] = field(default_factory=dict)

    def _tokens(self, sentence: Sentence) -> list[Token]:
        if sentence.start not in self._parsed:
            self._parsed[sentence.start] = parse(sentence.text, self.anchor)
        return self._parsed[sentence.start]

    def _mentions(self, names: frozenset[str], near: Sentence) -> list[Sentence]:
        pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b".replace("\\ ", "[ -]"))
        found = [sentence for sentence in self.sentences if pattern.search(sentence.text)]
        return sorted(found, key=lambda sentence: abs(sentence.start - near.start))[:_MOST_MENTIONS]

    def _neighbour(self, sentence: Sentence, step: int) -> list[Sentence]:
        at = self.sentences.index(sentence) + step
        return [
            other for other in self.sentences[max(at, 0) : at + 1] if other.paragraph == sentence.paragraph
        ]

    def _named(self, names: frozenset[str], home: Sentence) -> list[tuple[Point, Sentence]]:
        dated = []
        for sentence in self._mentions(names, home):
            tokens = self._tokens(sentence)
            for i in _positions(tokens, names):
                found = _nearest_point(tokens, i)
                if found and found[0] < (14 if sentence is home else 7) and found[1].day != self.anchor.visit:
                    dated.append((found[0] - 3 * (sentence is home), found[1], sentence))
        return [(when, sentence) for _, when, sentence in sorted(dated, key=lambda item: item[0])]

    def _child(self, link: Link, relative: Token, home: Sentence) -> list[tuple[Point, Sentence]]:
        then = next(
            (
                t.value.age if t.tag == "POINT" else t.value.middle
                for t in link.tokens
                if t.tag == "AMOUNT" or (t.tag == "POINT" and t.value.form == "age")
            ),
            0,
        )
        if any(token.tag == "BORN" for token in link.tokens[:4]):
            then = 0
        names = frozenset({relative.text})
        places = [home, *self._neighbour(home, 1), *self._mentions(names, home)]
        for sentence in places:
            tokens = self._tokens(sentence)
            at = next(_positions(tokens, names), 0)
            rest = tokens[at:] if sentence is home or not at else tokens[at : at + 8]
            if sentence is home and then:
                rest = rest[next((i + 1 for i, t in enumerate(rest) if t.tag in ("AMOUNT", "POINT")), 0) :]
            birth = _age_of_relative(rest, self.anchor) or _age_of_relative(
                tokens[max(at - 2, 0) : at], self.anchor
            )
            if birth and birth.day and (day := birth.day.shifted(then, YEAR) if then else birth.day):
                return [(birth._replace(day=day), sentence)]
        return []

    def _last_spoken_of(self, home: Sentence) -> list[tuple[Point, Sentence]]:
        for sentence in (home, *self._neighbour(home, -1)):
            tokens = self._tokens(sentence)
            if sentence is home:
                tokens = tokens[
                    : max(
                        (i for i, token in enumerate(tokens) if token.tag in ("QUIT", "NEG", "ABSTINENT")),
                        default=0,
                    )
                ]
            points = [token.value for token in tokens if token.tag == "POINT" and token.value.day]
            if points:
                return [(points[-1], sentence)]
        return []

    def _find(self, link: Link, home: Sentence) -> list[tuple[Point, Sentence]]:
        words = [
            token.text for token in link.tokens[:10] if token.tag in ("WORD", "BORN", "RELATIVE", "SEASON")
        ]
        events = {_EVENT_OF[name] for name in (*words, *map(" ".join, pairwise(words))) if name in _EVENT_OF}
        relative = next(
            (token for token in link.tokens if token.tag == "RELATIVE" and token.text not in _CHILDREN), None
        ) or next((t for t in link.tokens if t.tag == "RELATIVE"), None)
        aged = any(
            token.tag == "AMOUNT" or (token.tag == "POINT" and token.value.form == "age")
            for token in link.tokens
        )
        inside = [
            token.value
            for token in link.tokens
            if token.tag == "POINT" and token.value.day and not (relative and token.value.form == "age")
        ]
        if inside:
            return [(inside[0], home)]
        if (
            relative
            and ("[birth]" in events or (aged and not events) or "[pregnancy]" in events)
            and (found := self._child(link, relative, home))
        ):
            return found
        specific = events - {"[hospital]"} or events
        known = frozenset(name for event in specific for name in _NAMES[event])
        own = frozenset(
            token.text for token in link.tokens[:10] if token.tag == "WORD" and len(token.text) > 2
        )
        for names in (known, own - _GENERAL, own & _GENERAL):
            if names and (found := self._named(names, home)):
                return found
        refers_back = not link.tokens or re.search(r"\b(?:that|this|which)\b", home.text)
        if refers_back and (found := self._last_spoken_of(home)):
            return found
        # "She quit after her stroke. That was in 2012."
        for sentence in self._neighbour(home, 1):
            tokens = self._tokens(sentence)
            if all(token.tag not in ("WORD", "OTHER", "START") for token in tokens):
                return [
                    (token.value, sentence) for token in tokens if token.tag == "POINT" and token.value.day
                ]
        return []

    def resolve(self, link: Link, home: Sentence) -> list[tuple[Point, Sentence]]:
        """The dates that the link may mean, the likeliest first, each with the sentence that gave it."""
        resolved = []
        for when, sentence in self._find(link, home):
            day = when.day.shifted(link.offset, link.unit) if when.day and link.offset else when.day
            if day and when.day:
                unit = {365: "years", 30: "months", 7: "weeks", 1: "days"}.get(int(link.unit), "decades")
                offset = (
                    f" {'+' if link.offset > 0 else '-'} {abs(link.offset):g} {unit}" if link.offset else ""
                )
                derivation = (
                    f"an event's date ({when.day}){offset}"
                    if when.form == "date"
                    else f"an event dated by {when.derivation}{offset}"
                )
                resolved.append((self.anchor.on(day, derivation)._replace(form="event"), sentence))
        return resolved
