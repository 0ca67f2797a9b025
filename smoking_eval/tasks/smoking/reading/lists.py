"""Carries a negation, advice or doubt along a list: "denies asthma, gout or tobacco use"."""

from itertools import pairwise

from smoking_eval.tasks.smoking.reading.clauses import CHANGES, OTHER_SUBSTANCES, SUBJECTS, Clause, tags_of
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.tags import tag_set

# A clause with one of these says something of its own, so it is no mere item in a list.
_STATEMENTS = (
    CHANGES
    | SUBJECTS
    | tag_set(
        "SMOKES HAS_SMOKED SMOKED SMOKER RATE TOTAL QUANTITY DURATION POINT YES IS WAS REPORTS "
        "HABIT FORMER CURRENT PLAN ABSTINENT DEPENDENCE SECTION"
    )
)
_IN_LAST_ITEM = tag_set("FORMER CURRENT HABIT DEPENDENCE IS WAS REPORTS")
_STATUSES = tag_set("CURRENT FORMER NEVER EVER SMOKER OR")
_ITEM = OTHER_SUBSTANCES | tag_set("TOBACCO SMOKING CIGARETTE OR SLASH HISTORY SECTION EXCEPT")
_IN_ANY_ITEM = tag_set("FORMER CURRENT HABIT DEPENDENCE SMOKER")
_AFTER_CLOSING = tag_set("CURRENT IN PATIENT")  # "not present", "denied by the patient"
_LONGEST_LIST = 8
_OPENERS = ("COMMA", "AND")


def _is_listed_before_or(items: list[Clause]) -> bool:
    """Whether the first of these is an item in a list that ends with "or", as a denied list does."""
    for item in items[:_LONGEST_LIST]:
        if item.opener not in _OPENERS or item.label or not item.tags & _STATEMENTS <= _IN_ANY_ITEM:
            return False
        if "OR" in item.tags:
            return True
    return False


def _forward(previous: Clause, clause: Clause, in_or_list: bool) -> None:
    statements = clause.tags & _STATEMENTS
    denial = previous.negated or (
        any(token.tag in ("NEG", "NEVER") for token in previous.tokens[:-1])
        and previous.tags.isdisjoint({"PLAN", "SMOKER"})
    )
    last_item = (
        "OR" in clause.tags and statements <= _IN_LAST_ITEM and clause.tokens[0].tag not in ("IS", "REPORTS")
    )
    clause.negated = denial and (not statements or last_item or in_or_list)
    advice = previous.planned or not previous.tags.isdisjoint({"PLAN", "IF"})
    told = any(token.tag == "QUIT" and token.text.endswith("ed") for token in clause.tokens)
    supposed = tags_of(previous.tokens[:1]) == {"IF"} and previous.opener in ("", "STOP")
    clause.planned = supposed or (advice and not told and statements <= {"QUIT", "CHANGE", "ABSTINENT"})
    if clause.tags <= _STATUSES and (
        "IF" in previous.tags or (previous.tags <= _STATUSES and not previous.ours)
    ):
        clause.ours = False  # "unsure if current, former or never smoker"


def _closing_word(clause: Clause) -> Token | None:
    """The denial or doubt that ends a list, as in "smoking, alcohol and drugs are denied"."""
    tags = [token.tag for token in clause.tokens]
    at = next((i for i, tag in enumerate(tags) if tag in ("NEG", "UNKNOWN")), 0)
    if not at or not _AFTER_CLOSING.issuperset(tags[at + 1 :]):
        return None
    plural = "OR" in tags or clause.tokens[at - 1].text in ("are", "were")
    items = _ITEM | {"WORD", "FAMILY"} if plural else _ITEM
    return clause.tokens[at] if tags[0] in items and items | {"IS", "WAS"} >= set(tags[:at]) else None


def carry_along(clauses: list[Clause]) -> None:
    told = [clause for clause in clauses if clause.tags]
    for i, (previous, clause) in enumerate(pairwise(told), 1):
        bracketed = clause.opener == "OPEN" and clause.tags <= _ITEM  # "no habits (tobacco, alcohol)"
        if (clause.opener in _OPENERS or bracketed) and not clause.label:
            _forward(previous, clause, _is_listed_before_or(told[i:]))
    closing = None
    for clause in reversed(told):
        if closing and clause.tokens and tags_of(clause.tokens) <= _ITEM | {"WORD"} and not clause.negated:
            clause.tokens.append(closing)
            clause.tags.add(closing.tag)
        else:
            closing = _closing_word(clause)
        closing = closing if clause.opener in _OPENERS and not clause.label else None
