"""Loads the vocabulary, and derives the misspellings that it tolerates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.tags import tag_set


class Token(Struct, frozen=True):
    tag: str
    value: Any = None
    text: str = ""


# Maps a word to the node for what may follow it, and None to the tokens of a phrase that ends here.
Trie = dict[str | None, Any]
Phrases = dict[str, list[tuple[list[str], tuple[Token, ...]]]]  # words and tokens, by their first word


def _expand(phrase: str) -> Iterator[list[str]]:
    if "(" not in phrase:
        return iter([phrase.split()])
    parts = [part.split("|") for part in re.split(r"[()]", phrase)]
    return map(str.split, map(" ".join, product(*parts)))


def _heading(line: str) -> tuple[Token, ...]:
    items = [item.partition("=") for item in line.strip("[]").split()]
    tag_set(" ".join(tag for tag, _, _ in items))  # refuses a misspelt tag
    return tuple(
        Token(tag, float(value) if value[:1].isdigit() else value or None) for tag, _, value in items
    )


def _read_sections(name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each line of a data file as its heading and its phrases, a phrase being a list of words."""
    heading = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line
        elif line and not line.startswith("#"):
            yield heading, [words for phrase in line.split(", ") for words in _expand(phrase)]


def word_lists(name: str) -> dict[str, list[str]]:
    """The phrases under each heading of a data file."""
    lists: dict[str, list[str]] = {}
    for heading, phrases in _read_sections(name):
        lists.setdefault(heading.strip("[]"), []).extend(map(" ".join, phrases))
    return lists


WORDS = word_lists("words.txt")
MONTHS = {name: n for n, month in enumerate(WORDS["months"], 1) for name in (month, month[:3])} | {"sept": 9}


def _numerals() -> Iterator[tuple[list[str], Token]]:
    for value, word in enumerate(WORDS["small numbers"]):
        yield [word], Token("NUMBER", float(value))
    for index, tens in enumerate(WORDS["tens"]):
        value = 20 + 10 * index
        yield [tens], Token("NUMBER", float(value))
        yield [tens[:-1] + "ieth"], Token("ORDINAL", value)
        for more, (unit, ordinal) in enumerate(
            zip(WORDS["small numbers"][1:10], WORDS["ordinals"], strict=True), 1
        ):
            yield [tens, unit], Token("NUMBER", float(value + more))
            yield [tens, ordinal], Token("ORDINAL", value + more)
    for name, month in MONTHS.items():
        yield [name], Token("MONTH", month)


def _by_first_word() -> Phrases:
    phrases: Phrases = defaultdict(list)
    for name in ("vocabulary.txt", "calendar.txt"):
        for heading, listed in _read_sections(name):
            tokens = _heading(heading)
            for words in filter(None, listed):
                phrases[words[0]].append((words, tokens))
    for words, token in _numerals():
        phrases[words[0]].append((words, (token,)))
    return dict(phrases)


@cache
def phrases_from(first_word: str) -> Trie:
    """Built for each word when it is first met, as building all would delay the first note."""
    root: Trie = {}
    for words, tokens in lexicon().phrases[first_word]:
        node = root
        for word in words[1:]:
            node = node.setdefault(word, {})
        text = " ".join(words)
        node[None] = [Token(token.tag, token.value, text) for token in tokens]
    return root


def _swaps(word: str) -> list[str]:
    return [word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) < 5, len(word) - 1)]


def _slips(word: str) -> Iterator[str]:
    """The word with a letter dropped, doubled or (a vowel) replaced."""
    for i in range(1, len(word)):
        yield word[:i] + word[i] + word[i:]
        if word[i:] == "ing":
            yield word[:i] + "eing"
        if len(word) > 4:
            yield word[:i] + word[i + 1 :]
        if len(word) > 5 and word[i] in "aeiou":
            yield from (word[:i] + vowel + word[i + 1 :] for vowel in "aeiou")


def _spelling(phrases: Phrases) -> dict[str, str]:
    """Maps misspellings to words: swapped letters in any known word, and other slips in the key ones."""
    known = set(phrases).union(WORDS["corrected"])
    spelling = {slip: word for word in sorted(known) if len(word) > 4 for slip in _swaps(word)}
    spelling |= {slip: word for word in WORDS["corrected"] for slip in (*_swaps(word), *_slips(word))}
    for word in known.union(WORDS["real words"]):
        spelling.pop(word, None)
    return spelling


class Lexicon(NamedTuple):
    phrases: Phrases
    spelling: dict[str, str]
    triggers: frozenset[bytes]  # the words that make a sentence worth reading


@cache
def lexicon() -> Lexicon:
    """Built on first use, so that commands which read no note do not pay for it."""
    phrases = _by_first_word()
    spelling = _spelling(phrases)
    stems = tuple(WORDS["trigger stems"])
    stemmed = {word for word in (*phrases, *spelling) if spelling.get(word, word).startswith(stems)}
    triggers = stemmed.difference(WORDS["real words"]).union(WORDS["triggers"])
    return Lexicon(phrases, spelling, frozenset(word.encode() for word in triggers))
