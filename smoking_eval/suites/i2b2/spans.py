"""The ways to match one document's gold spans with a system's: exactly, by token, or with relaxed ends."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Set
from typing import NamedTuple

from smoking_eval.suites.i2b2.measures import Counts
from smoking_eval.suites.i2b2.track import Key, Kind

RELAXED_BY = 2
_TOKEN = re.compile("[A-Za-z0-9]+")


class Match(NamedTuple):
    found: Collection[Key]
    extra: Collection[Key]
    missed: Collection[Key]

    def counts(self) -> Counts:
        return len(self.found), len(self.extra), len(self.missed)

    def only(self, kinds: Set[Kind]) -> "Match":
        return Match(*[[key for key in part if key[0] in kinds] for part in self])

    def binary_counts(self) -> Counts:
        """Counts when a span's kind is ignored."""
        found, extra, missed = [{(start, end) for _, start, end in part} for part in self]
        found |= extra & missed
        return len(found), len(extra - found), len(missed - found)


def match_strict(gold: Iterable[Key], system: Iterable[Key]) -> Match:
    wanted, given = set(gold), set(system)
    return Match(wanted & given, given - wanted, wanted - given)


def match_tokens(strict: Match, text: str) -> Match:
    found, extra, missed = [_tokens(part, text) for part in strict]
    found |= extra & missed
    return Match(found, extra - found, missed - found)


def match_relaxed(strict: Match, gold: Iterable[Key], system: Iterable[Key]) -> Match:
    """Ends may differ. So a file's own spans that differ that little are one, the first, as in any set."""
    if len({start for _, start, _ in strict.found}) == len(strict.found):
        # Most spans match exactly and share their start with no other, and need no second look.
        doubtful = {start for _, start, _ in (*strict.extra, *strict.missed)}
    else:
        doubtful = {start for part in strict for _, start, _ in part}
    found = [key for key in strict.found if key[1] not in doubtful]
    extra: list[Key] = []
    missed: list[Key] = []
    ends: defaultdict[tuple[Kind, int], tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for side, keys in enumerate((gold, system)):
        for kind, start, end in keys:
            if start in doubtful:
                known = ends[kind, start][side]
                if not known or not _near(end, known):
                    known.add(end)
    for (kind, start), (wanted, given) in ends.items():
        hit: list[Key] = []
        right: list[Key] = []
        for end in wanted:
            (hit if _near(end, given) else missed).append((kind, start, end))
        for end in given:
            (right if _near(end, wanted) else extra).append((kind, start, end))
        found += hit[: len(right)]  # a span that is near two others is still one true positive
    return Match(found, extra, missed)


def _near(end: int, ends: Set[int]) -> bool:
    return bool(ends) and not ends.isdisjoint(range(end - RELAXED_BY, end + RELAXED_BY + 1))


def _tokens(spans: Iterable[Key], text: str) -> set[Key]:
    tokens = set()
    for key in spans:
        kind, start, end = key
        words = text[start:end]
        if words.isalnum() and words.isascii() and end <= len(text):
            tokens.add(key)
            continue
        token = None
        for token in _TOKEN.finditer(text, start, end):
            tokens.add((kind, token.start(), token.end()))
        if token is None:
            tokens.add((kind, end, end))
    return tokens
