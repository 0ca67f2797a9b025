"""From a sentence to its cue words, quantities and points in time."""

from smoking_eval.tasks.smoking.reading import dates, labelled, quantities, stages
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.numbers import join_numbers
from smoking_eval.tasks.smoking.reading.rewriting import rewrite
from smoking_eval.tasks.smoking.reading.times import Anchor
from smoking_eval.tasks.smoking.reading.tokens import tokenize

_TIMES = dates.RULES | stages.RULES
_QUANTITIES = quantities.RULES | labelled.RULES


def parse(sentence: str, anchor: Anchor) -> list[Token]:
    """`sentence` is simplified. Times come first, so that a year is never taken for an amount."""
    return rewrite(rewrite(join_numbers(tokenize(sentence)), _TIMES, anchor), _QUANTITIES, anchor)
