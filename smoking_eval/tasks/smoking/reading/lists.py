"""Carries a negation, advice or doubt along a list: "denies asthma, gout or tobacco use"."""

from itertools import pairwise

from smoking_eval.tasks.smoking.reading.clauses import CHANGES, OTHER_SUBSTANCES, SUBJECTS, Clause, tags_of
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
_OPENERS = ("COMMA", "AND")


def _forward(previous: Clause, clause: Clause) -> None:
    statements = clause.tags & _STATEMENTS
    denial = previous.negated or (
        any(token.tag in ("NEG", "NEVER") for token in previous.tokens[:-1])
        and previous.tags.isdisjoint({"PLAN", "SMOKER"})
    )
    last_item = (
        "OR" in clause.tags and statements <= _IN_LAST_ITEM and clause.tokens[0].tag not in ("IS", "REPORTS")
    )
    clause.negated = denial and (not statements or last_item)
    advice = previous.planned or not previous.tags.isdisjoint({"PLAN", "IF"})
    told = any(token.tag == "QUIT" and token.text.endswith("ed") for token in clause.tokens)
    supposed = tags_of(previous.tokens[:1]) == {"IF"} and previous.opener in ("", "STOP")
    clause.planned = supposed or (advice and not told and statements <= {"QUIT", "CHANGE", "ABSTINENT"})
    if clause.tags <= _STATUSES and (
        "IF" in previous.tags or (previous.tags <= _STATUSES and not previous.ours)
    ):
        clause.ours = False  # "unsure if current, former or never smoker"


def _backward(clause: Clause, following: Clause) -> None:
    """As in "smoking, alcohol and drugs are denied"."""
    if not (clause.tokens and tags_of(clause.tokens) <= _ITEM) or clause.negated:
        return
    *items, last = following.tokens
    if (
        items
        and items[0].tag in _ITEM
        and tags_of(items) <= _ITEM | {"IS", "WAS"}
        and last.tag in ("NEG", "UNKNOWN")
    ):
        clause.tokens.append(last)
        clause.tags.add(last.tag)


def carry_along(clauses: list[Clause]) -> None:
    told = [clause for clause in clauses if clause.tags]
    pairs = [pair for pair in pairwise(told) if pair[1].opener in _OPENERS and not pair[1].label]
    for previous, clause in pairs:
        _forward(previous, clause)
    for clause, following in reversed(pairs):
        _backward(clause, following)
