"""Searches a whole note for the dates that stand near a name."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct, field

from smoking_eval.tasks.smoking.reading.clauses import tags_of
from smoking_eval.tasks.smoking.reading.event_names import named_events
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.parsing import parse
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.times import Anchor, Point

_MOST_MENTIONS = 12
_MOST_DATED = 30
_YEAR = re.compile(r"(?:19|2[0-2])[0-9]{2}")
_STEM = 6  # letters
_SEPARATORS = {"COMMA": 3, "STOP": 8, "AND": 3, "CLOSE": 2, "BUT": 4}
_ONLY_A_DATE = frozenset({"POINT", "THIS", "WAS", "IN", "COLON", "DASH", "DAYS", "HEDGE"})

Meaning = tuple[Point, Sentence]  # a date, and the sentence that gave it


def positions(tokens: list[Token], names: frozenset[str]) -> Iterator[int]:
    for i, token in enumerate(tokens):
        if token.text in names or (i and f"{tokens[i - 1].text} {token.text}" in names):
            yield i


def _nearest_point(tokens: list[Token], i: int) -> tuple[float, Point] | None:
    """The time closest to position `i`, and a distance that grows with each comma crossed."""
    best = None
    for step in (1, -1):
        distance = 0.0 if step == 1 else 2.5
        for token in tokens[i + 1 :] if step == 1 else reversed(tokens[:i]):
            if token.tag == "START" and token.text not in ("onset", "began", "started"):
                break  # "a habit that she took up 30 years ago" dates no event
            if token.tag == "POINT" and token.value.day:
                if best is None or distance < best[0]:
                    best = distance, token.value
                break
            distance += _SEPARATORS.get(token.tag, 1 if token.tag == "WORD" else 0.3)
    return best


class Search(Struct):
    sentences: list[Sentence]
    anchor: Anchor
    _parsed: dict[int, list[Token]] = field(default_factory=dict)

    def tokens(self, sentence: Sentence) -> list[Token]:
        if sentence.start not in self._parsed:
            self._parsed[sentence.start] = parse(sentence.text, self.anchor)
        return self._parsed[sentence.start]

    def mentions(self, names: frozenset[str], near: Sentence) -> list[Sentence]:
        pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b".replace("\\ ", "[ -]"))
        found = [sentence for sentence in self.sentences if pattern.search(sentence.text)]
        return sorted(found, key=lambda sentence: abs(sentence.start - near.start))[:_MOST_MENTIONS]

    def neighbour(self, sentence: Sentence, step: int) -> list[Sentence]:
        at = bisect_left(self.sentences, sentence) + step
        return [
            other for other in self.sentences[max(at, 0) : at + 1] if other.paragraph == sentence.paragraph
        ]

    def dates_near(self, names: frozenset[str], home: Sentence, own: bool) -> list[Meaning]:
        """Each date that stands near one of the names. `own` says that the event is the patient's."""
        dated = []
        for sentence in self.mentions(names, home):
            tokens = self.tokens(sentence)
            for i in positions(tokens, names):
                found = _nearest_point(tokens, i)
                heads_entry = i < 4 and len(_YEAR.findall(sentence.text)) == 1
                reach = 14 if sentence is home else 20 if heads_entry else 9
                if found and found[0] < reach and found[1].day != self.anchor.visit:
                    of_relative = not tags_of(tokens[max(i - 6, 0) : i]).isdisjoint({"RELATIVE", "FAMILY"})
                    rank = found[0] - 3 * (sentence is home) + 10 * (own and of_relative)
                    rank += 4 * (found[1].ago == 0 and sentence is not home)  # likelier this visit's news
                    dated.append((rank, found[1], sentence))
        return [(when, sentence) for _, when, sentence in sorted(dated, key=lambda item: item[0])]

    def same_stem(self, words: frozenset[str]) -> frozenset[str]:
        """The note's other forms of these words, as "perforation" is of "perforated"."""
        stems = [word[:_STEM] for word in words if len(word) >= _STEM and word.isalpha()]
        if not stems:
            return frozenset()
        return frozenset(re.findall(rf"\b(?:{'|'.join(stems)})[a-z]*", self.anchor.text)[:_MOST_DATED])

    def told_at_length(self, names: frozenset[str], home: Sentence) -> list[Meaning]:
        """The only date in a sentence about one event, or in the next: "That was in 2015"."""
        for sentence in self.mentions(names, home) if names else ():
            tokens = self.tokens(sentence)
            if len({event for _, event in named_events(tokens)} - {"hospital"}) > 1 or sentence is home:
                continue
            following = [s for s in self.neighbour(sentence, 1) if tags_of(self.tokens(s)) <= _ONLY_A_DATE]
            for told in (sentence, *following):
                points = [t.value for t in self.tokens(told) if t.tag == "POINT" and t.value.form != "age"]
                if len(points) == 1 and points[0].day != self.anchor.visit:
                    return [(points[0], told)]
        return []

    def all_dates(self) -> list[Point]:
        """The calendar dates of events, wherever the note gives them."""
        dated = [sentence for sentence in self.sentences if _YEAR.search(sentence.text)][:_MOST_DATED]
        points = (
            token.value for sentence in dated for token in self.tokens(sentence) if token.tag == "POINT"
        )
        apart = (self.anchor.visit, self.anchor.birth)
        distinct = {point.day: point for point in points if point.form == "date" and point.day not in apart}
        return sorted(distinct.values(), key=lambda point: point.day.day is not None)
