"""Chooses among the dates of an event that happened more than once: "after his second stroke"."""

import re

from smoking_eval.tasks.smoking.reading.lexicon import WORDS
from smoking_eval.tasks.smoking.reading.search import Meaning
from smoking_eval.tasks.smoking.reading.sentences import Sentence

_TURNS = {word: i for i, word in enumerate(WORDS["ordinals"])} | dict.fromkeys(WORDS["the latest"], -1)
_TURN = re.compile(rf"\b({'|'.join(_TURNS)}) (?=([a-z -]{{2,30}}))")


def _turns(sentence: Sentence, names: frozenset[str]) -> list[int]:
    starts = tuple(f"{name} " for name in names)
    return [_TURNS[word] for word, rest in _TURN.findall(sentence.text) if f"{rest} ".startswith(starts)]


def in_turn(found: list[Meaning], names: frozenset[str], home: Sentence) -> list[Meaning]:
    """Puts first the occurrence that the quit's sentence names, unless that sentence dates it."""
    turns = _turns(home, names)
    if len(turns) != 1 or found[0][1] is home:
        return found
    pool = [meaning for meaning in found if turns[0] in _turns(meaning[1], names)] or found
    by_year = {meaning[0].day.year: meaning for meaning in reversed(pool) if meaning[0].day}
    chosen = by_year[sorted(by_year)[min(turns[0], len(by_year) - 1)]]
    return [chosen, *(meaning for meaning in found if meaning is not chosen)]
