"""Recognizes the words that tie a quit to something else: "2 years after his stroke", "that winter"."""

from smoking_eval.tasks.smoking.reading.amounts import exactly
from smoking_eval.tasks.smoking.reading.clauses import LINKS, Clause, tags_of
from smoking_eval.tasks.smoking.reading.event_names import named_events
from smoking_eval.tasks.smoking.reading.facts import Link
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.quantities import Duration
from smoking_eval.tasks.smoking.reading.times import Anchor, Point

_YOUNGEST_QUITTER = 13
PAST_EVENT = ("s / p", "status post")  # after a comma these list history, and date no quit


def _is_someone_elses_age(tokens: list[Token], anchor: Anchor) -> bool:
    """As in "he quit when she was 5"."""
    if [token.tag for token in tokens[:3]] != ["PRONOUN", "WAS", "POINT"] or tokens[2].value.form != "age":
        return False
    other_sex = bool(anchor.sex and tokens[0].value and tokens[0].value != anchor.sex)
    return other_sex or tokens[2].value.age < _YOUNGEST_QUITTER


def _names_event(tokens: list[Token], anchor: Anchor) -> bool:
    # A field's label lends its value a smoking word with no text, which is no part of an event's name.
    tags = [token.tag for token in tokens if token.text or token.tag != "SMOKING"]
    if "QUIT" in tags:  # the event's name ends where the quit is told
        tags = tags[: tags.index("QUIT")]
    if _is_someone_elses_age(tokens, anchor):
        return True
    if tags[:1] == ["POINT"] and any(at == 1 for at, _ in named_events(tokens[:3])):
        return True  # "after his 2010 stroke"
    if next((tag for tag in tags if tag not in ("HEDGE", "PRONOUN", "WAS")), "") in ("POINT", "DURATION"):
        return False
    smoking = not {"RATE", "TOTAL", "SMOKING", "SMOKED", "ATTEMPT", "DURATION"}.isdisjoint(tags[:3])
    return not smoking and not {"WORD", "RELATIVE", "BORN"}.isdisjoint(tags)


def dates_the_event(clause: Clause) -> bool:
    """As in "after his stroke, which he had in 1999"."""
    tags = [token.tag for token in clause.tokens if token.tag not in ("WAS", "IN", "HEDGE")]
    only_dates = tags in (["PRONOUN", "POINT"], ["PRONOUN", "WORD", "POINT"])
    return clause.opener == "WHICH" and not clause.ours and only_dates


def offset_link(length: Duration, relation: Token, event: list[Token]) -> Link:
    """The link in "2 years after his stroke", where "after" is the `relation`."""
    sign = -1 if relation.tag == "BEFORE" or relation.value == "earlier" else 1
    return Link(event, sign * length.number.middle, length.unit)


def read_link(tokens: list[Token], i: int, anchor: Anchor) -> Link | Point | None:
    """The link that starts at `i`, in a clause where a quit still lacks its time."""
    token, rest = tokens[i], tokens[i + 1 :]
    if token.tag in ("THAT_TIME", "NEXT_YEAR"):
        return None if "POINT" in tags_of(rest) else Link(rest, float(token.tag == "NEXT_YEAR"))
    if token.text == "today" and i and tokens[i - 1].tag in ("QUIT", "SMOKING"):
        return anchor.before_visit(exactly(0), 1, "today")
    if (
        token.tag == "DURATION"
        and rest
        and (rest[0].tag in ("AFTER", "BEFORE", "LATER") or rest[0].text == "following")
    ):
        if i and tokens[i - 1].tag == "FOR":
            return None
        return offset_link(token.value, rest[0], [] if rest[0].tag == "LATER" else rest[1:])
    loosely = token.text in ("at", "around", "on") and "POINT" not in tags_of(rest)
    links = token.tag in LINKS or token.text in ("following", "during") or loosely
    return Link(rest) if links and _names_event(rest, anchor) else None
