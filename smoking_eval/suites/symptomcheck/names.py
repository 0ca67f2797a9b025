"""Reduces the name of a disease to words that are the same however it is spelt, shortened or qualified."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

Words = tuple[str, ...]

# British and American spellings, plurals and word endings meet in one form, which need be no real word.
_RESPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})ies$", "y"),
        (r"(?<=ss)es$", ""),
        (r"(?<=\w{2}[^siu])s$", ""),
        (r"[ao]e(?=\w)", "e"),
        (r"(?<=\w{3})our$", "or"),
        (r"(?<=\w{2})tre$", "ter"),
        (r"leuc", "leuk"),
    )
)
_JOINED_PREFIX = re.compile(r"\b(non|pre|post|peri|pseudo|hyper|hypo|anti|para)[ -](?=[a-z])")


class Vocabulary:
    """`vocabulary.txt`, which explains its own sections."""

    def __init__(self, text: str) -> None:
        sections: dict[str, list[list[str]]] = {}
        for title, body in re.findall(r"^\[(.+)\]\n([^\[]*)", re.sub(r"(?m)^#.*\n", "", text), re.MULTILINE):
            sections[title] = [line.split(", ") for line in body.splitlines() if line]

        def listed(title: str) -> frozenset[str]:
            return frozenset(word for line in sections[title] for entry in line for word in _spelt(entry))

        self._ignored = listed("ignored")
        self._capitals_only = listed("capitals only")
        self._words = {_spelt(entry): _spelt(line[0]) for line in sections["words"] for entry in line}
        self._longest_word = max(map(len, self._words))
        self._names: dict[Words, Words] = {}
        for title in ("names", "distinct"):
            for line in sections[title]:
                first = self._reworded(_spelt(line[0]))
                usual = ("_".join(first),) if title == "distinct" else first
                self._names.update({self._reworded(_spelt(entry)): usual for entry in line})
        self._longest_name = max(map(len, self._names))
        self.sites, self.broad = listed("sites"), listed("broad")
        self.kinds = {
            frozenset(self.words(kind)): frozenset(self.words(line[0]))
            for line in sections["kinds"]
            for kind in line[1:]
        }

    def words(self, text: str, *, prose: bool = False) -> Words:
        """In `prose`, an abbreviation that is also a word ("all", "pad") counts only in capitals."""
        if prose:
            text = re.sub(r"\b[A-Za-z][a-z]+\b", self._unless_abbreviation, text)
        named = _replace(self._reworded(_spelt(text)), self._names, self._longest_name)
        return tuple(word for word in named if word not in self._ignored)

    def _unless_abbreviation(self, word: re.Match[str]) -> str:
        return "word" if self._capitals_only.intersection(_spelt(word[0])) else word[0]

    def _reworded(self, words: Words) -> Words:
        return _replace(words, self._words, self._longest_word)


@functools.cache
def vocabulary() -> Vocabulary:
    return Vocabulary(Path(__file__).with_name("vocabulary.txt").read_text(encoding="utf-8"))


def _spelt(text: str) -> Words:
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = re.sub(r"[\u0300-\u036f]|['’`]s\b|['’`]", "", letters)
    return tuple(map(_respelt, re.findall(r"[^\W_]+", _JOINED_PREFIX.sub(r"\1", plain))))


@functools.lru_cache(maxsize=50_000)
def _respelt(word: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def _replace(words: Sequence[str], table: dict[Words, Words], longest: int) -> Words:
    """Left to right, the longest phrase first."""
    replaced: list[str] = []
    at = 0
    while at < len(words):
        sizes = range(min(longest, len(words) - at), 0, -1)
        size = next((size for size in sizes if tuple(words[at : at + size]) in table), 1)
        phrase = tuple(words[at : at + size])
        replaced += table.get(phrase, phrase)
        at += size
    return tuple(replaced)
