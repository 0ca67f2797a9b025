"""Tells the words that start another smoking period from those that only look like it."""

from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.rewriting import Found, Rule
from smoking_eval.suites.smoking.reading.times import Anchor

_AFTER_STAGE = ("COLON", "CLOSE", "OPEN", "DASH", "COMMA", "STOP", "WAS", "IS", "AMOUNT", "")


def _stage(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """A label such as "Period 2:" says that another period follows, and its number is no amount."""
    number = tokens[i + 1]
    if number.tag == "AMOUNT" and number.value.high < 7 and tokens[i + 2].tag in _AFTER_STAGE:
        return [Token("THEN")] if number.value.high > 1 else [], i + 2
    return [], i + 1


def _then(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """In "quit right after that (stay)" the words point back, and start no new period."""
    follows_quit = tokens[i - 1].tag == "QUIT" or (tokens[i - 2].tag, tokens[i - 1].tag) == (
        "QUIT",
        "SMOKING",
    )
    if not (follows_quit and tokens[i].text.startswith(("after th", "afterward", "thereafter", "then"))):
        return None
    if tokens[i + 1].tag == "WORD" and tokens[i].text != "then":
        return [Token("AFTER")], i + 1
    return ([Token("THAT_TIME")], i + 1) if tokens[i + 1].tag in ("", "COMMA", "STOP", "AND") else None


RULES: dict[str, Rule] = {"STAGE": _stage, "THEN": _then}
