"""Tests of the words around a time or an amount, from which its role follows."""

from smoking_eval.tasks.smoking.reading.clauses import ABOUT_SMOKING, tags_of
from smoking_eval.tasks.smoking.reading.event_names import named_events
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import MONTH

_PREPOSITIONS = tag_set("SINCE FROM TO UNTIL BEFORE AFTER")
_ITS_BEEN = tag_set("IS CURRENT POSSESSIVE PRONOUN REPORTS")
_IN_EVENT = tag_set("PRONOUN WORD WAS IN TO FROM RELATIVE")
_OBJECTS = tag_set("QUIT RATE")  # a preposition before one of these governs it, and no time after it


def preposition_of(before: list[str]) -> str:
    if before[-2:] == ["POINT", "DASH"]:
        return "TO"
    if "SINCE" in before and _IN_EVENT.issuperset(before[before.index("SINCE") + 1 :]):
        return "SINCE"  # "since she joined the navy 25 years ago"
    nearest = next((tag for tag in reversed(before[-3:]) if tag in _PREPOSITIONS | _OBJECTS), "")
    return "" if nearest in _OBJECTS else nearest


def times_the_quit(before: list[str], after: list[str]) -> bool:
    """True of "quit for 5 years", but not of "quit after 30 years"."""
    if before == ["FOR"] and not after:
        return True
    if "IS" in before and _ITS_BEEN.issuperset(before + after):  # "and it has now been 15 years"
        return True
    if "QUIT" not in before or ABOUT_SMOKING.intersection(after) or "HISTORY" in after:
        return False
    return {"AFTER", "SMOKED", "RATE"}.isdisjoint(before[len(before) - before[::-1].index("QUIT") :])


def ends_at_event(tokens: list[Token], i: int) -> bool:
    """As in "smoked until his stroke"."""
    if "QUIT" in tags_of(tokens):
        return False
    return any(named_events(tokens[i + 1 : i + 6])) and tokens[i + 1].tag != "POINT"


def only_mentions_relapse(tokens: list[Token], i: int) -> bool:
    """As in "a prior relapse" and "monitor for relapse", which undo no quit."""
    if tokens[i].text not in ("relapse", "relapses") or "POINT" in tags_of(tokens[i:]):
        return False
    before = tags_of(tokens[:i])
    return before >= {"QUIT", "POINT", "AFTER"} or not before.isdisjoint({"FORMER", "HISTORY", "FOR"})


def is_daily(tokens: list[Token], tags: set[str]) -> bool:
    """Whether a quantity with no "a day" is one day's: "a pack for 20 years", but not "a pack in 3 days"."""
    units = [token.value.unit for token in tokens if token.tag == "DURATION"]
    return max(units) >= MONTH if units else tags.isdisjoint({"WORD", "VAGUE"})
