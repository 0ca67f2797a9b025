"""Tells a smoking word from its other senses: a PPD test, smoke on an echo, packs of platelets."""

import re

from smoking_eval.tasks.smoking.reading.clauses import NAMES
from smoking_eval.tasks.smoking.reading.lexicon import WORDS, Token

_SKIN_TEST = re.compile(r"(?<!half )(?<!half-)(?<![0-9] )\ba ppd\b(?! (?:for|x|since))|\bppd\b.{0,20}mm\b")
_OTHER_UNIT = re.compile(r"\b(?:packet|stick)s?\b")
_BEFORE_VERB = frozenset(WORDS["before the verb smoke"])


def _is_ambiguous(tokens: list[Token], i: int, sentence: str) -> bool:
    token, following = tokens[i], tokens[i + 1].tag if i + 1 < len(tokens) else ""
    if token.text == "smoke" and token.tag == "SMOKING":
        is_field = following in ("COLON", "QUESTION", "SLASH", "DASH") or len(tokens) < 5
        return not is_field and _BEFORE_VERB.isdisjoint(sentence.partition("smoke")[0].split()[-8:])
    if token.tag == "RATE_FIELD":
        return following != "COLON"
    if token.tag == "RATE":  # "had a PPD", "PPD 5 mm"
        return _SKIN_TEST.search(sentence) is not None or _OTHER_UNIT.search(sentence) is not None
    if token.tag == "QUANTITY":
        return following in ("WORD", "AID", "WAS")
    return token.value == "ambiguous" or _OTHER_UNIT.fullmatch(token.text) is not None


def in_their_senses(tokens: list[Token], sentence: str) -> list[Token]:
    """An ambiguous word is about smoking only in a sentence that has a word which surely is."""
    suspects = [i for i, token in enumerate(tokens) if token.tag in NAMES or token.value == "ambiguous"]
    if not suspects or not all(_is_ambiguous(tokens, i, sentence) for i in suspects):
        return tokens
    return [Token("WORD", None, token.text) if i in suspects else token for i, token in enumerate(tokens)]
