"""What one clause asserts, once its label, negation, advice and conditions are taken into account."""

from typing import NamedTuple

from smoking_eval.suites.smoking.reading.clauses import ABOUT_SMOKING, CHANGES, Clause
from smoking_eval.suites.smoking.reading.lexicon import Token

# A vote is a status and a weight. Besides the four statuses there are "tried" (a few cigarettes only),
# "denied" (a bare denial) and "not_now".
Vote = tuple[str, float]
PLAIN, LIKELY, HINT = 3.0, 1.5, 0.8

_AMOUNTS = frozenset({"RATE", "TOTAL", "QUANTITY", "COUNT"})
_VALUES = _AMOUNTS | {"POINT", "DURATION"}
_STATUS_WORDS = frozenset({"CURRENT", "FORMER", "NEVER", "NEG", "QUIT", "NO_LONGER", "SMOKER", "EXPERIMENT"})
_NEGATIONS = ("NEG", "NEVER", "NO_LONGER")
_NAMES = ABOUT_SMOKING | {"QUANTITY", "COUNT"}
_DETAILS_BEFORE = CHANGES | _VALUES | {"FORMER", "DAYS", "RATE_FIELD", "SMOKES", "SMOKED", "HAS_SMOKED"}
_DETAILS_AFTER = CHANGES | {"WHEN", "DAYS", "PACK_YEARS", "PACKS"}


class Said(NamedTuple):
    tokens: list[Token]  # what is asserted of the patient, for the timeline
    votes: list[Vote]
    stopped: bool = False  # "has not smoked since", "smoke-free for": any time given is that of a quit


def _as_statement(clause: Clause) -> list[Token]:
    """A field reworded as a statement: "Current smoker: no" becomes "no current smoker"."""
    label, value = clause.label, clause.tokens
    if not label:
        return value
    asked = {token.tag for token in label}
    given = {token.tag for token in value}
    if not value or value[0].tag in ("UNKNOWN", "BLANK"):
        asserts = not value and "SMOKER" in asked and len(asked) > 1 and "?" not in clause.sentence.text
        return label if asserts else value[:1] if asked <= {"TOBACCO", "SMOKING", "HISTORY", "SMOKER"} else []
    nothing = value[0].tag == "NEG" or (value[0].tag == "AMOUNT" and value[0].value.high == 0)
    if (
        nothing
        and given <= {"NEG", "AMOUNT", "REPORTS", "PATIENT", "WORD"}
        and (len(value) == 1 or "WORD" not in given)
    ):
        return (
            []
            if asked & {"NEVER", "FORMER", "QUIT", "START", "RATE_FIELD", "PACK_YEARS", "DAYS"}
            else [Token("NEG"), *label]
        )
    if "PLAN" in asked:
        return value
    if value[0].tag == "YES":
        return label + value
    if asked & CHANGES and (
        given.isdisjoint({"POINT", "DURATION", "AFTER", "WHEN", "VAGUE"}) or given & CHANGES
    ):
        return value
    if given & _STATUS_WORDS or "SMOKER" not in asked:
        keep_current = "NEG" in given or given & _AMOUNTS
        label = [
            t
            for t in label
            if t.tag not in ("HISTORY", "SMOKER", "EVER") and (t.tag != "CURRENT" or keep_current)
        ]
        if given & _STATUS_WORDS and "WORD" not in given:
            names = [Token("SMOKING")] if given.isdisjoint(_NAMES) and not asked.isdisjoint(_NAMES) else []
            return [t for t in label if t.tag not in _NAMES] + value + names
        label = [t for t in label if t.tag not in ("SMOKED", "SMOKES")]
    return label + value


def _not_known(head: list[Token], rest: list[Token]) -> tuple[list[Token], list[Vote]]:
    """What is unknown may be the habit itself, or only a detail of it."""
    before, after = {t.tag for t in head}, {t.tag for t in rest}
    if before.isdisjoint(_DETAILS_BEFORE) and after.isdisjoint(_DETAILS_AFTER):
        return [], [("unknown", LIKELY)]
    return [t for t in head if t.value != "noun"], []


def _advised(
    head: list[Token], cue: Token, rest: list[Token], clause: Clause
) -> tuple[list[Token], list[Vote]]:
    before, after = {t.tag for t in head}, {t.tag for t in rest}
    intent = cue.value == "intent"
    if after >= {"QUIT", "POINT"} and not (
        intent or cue.text in ("will", "should", "must") or clause.planned
    ):
        return head + rest, []
    states = not after.isdisjoint({"SMOKER", "SMOKES", "CURRENT"})
    kept = [
        t
        for t in rest
        if (states and t.tag not in CHANGES and t.tag != "POINT") or t.tag in ("TOTAL", "RATE")
    ]
    if any(t.value == "noun" for t in head) and "POINT" not in before and "SMOKER" not in before:
        head = []
    elif "QUIT" in before and not before & {"POINT", "SMOKING", "PRONOUN", "PATIENT"}:
        head = [t for t in head if t.tag != "QUIT"]
    hint: list[Vote] = []
    if "ABSTINENT" in after:
        hint = [("former", HINT)]
    elif intent and not (before | after).isdisjoint({"QUIT", "CHANGE"}):
        hint = [("current", LIKELY - 0.1)]
    return ([t for t in head if t.tag != "NEG"] if not before & _NAMES else head) + kept, hint


def _without_plans(tokens: list[Token], clause: Clause) -> tuple[list[Token], list[Vote]]:
    """Drops what is only advised, intended, attempted, asked or supposed."""
    if clause.planned:
        tokens = [Token("PLAN"), *tokens]
    for i, token in enumerate(tokens):
        if token.tag == "UNKNOWN":
            return _not_known(tokens[:i], tokens[i + 1 :])
        if token.tag == "IF":
            return tokens[:i], []
        if token.tag in ("PLAN", "GUIDELINE"):
            return _advised(tokens[:i], token, tokens[i + 1 :], clause)
        if token.tag == "ATTEMPT":
            if "QUIT" not in clause.tags:
                break
            lasted = [t for t in tokens if t.tag in ("LASTED", "DURATION")]
            return lasted if "LASTED" in clause.tags else [], [("current", HINT)]
    return tokens, []


def _negation(tokens: list[Token], clause: Clause) -> Token | None:
    """The negation that reaches the clause's smoking word, or stands for it as in "none since 2010"."""
    found = Token("NEG") if clause.negated else None
    for i, token in enumerate(tokens):
        if token.tag in _NEGATIONS:
            found = token if found is None or token.tag != "NEG" or found.tag == "NEG" else found
        elif token.tag in _NAMES or token.tag in CHANGES:
            if (
                found
                and token.tag == "SMOKES"
                and found.tag == "NEG"
                and tokens[i - 1].tag not in ("NEG", "PRONOUN")
            ):
                return None
            if found and token.tag in ("RATE", "TOTAL"):
                return None
            if found:
                return found
            rest = tokens[i + 1 :]
            trailing = [t for t in rest[:3] if t.tag in _NEGATIONS]
            bare = all(
                t.tag in _NAMES
                or t.tag in (*_NEGATIONS, "HISTORY", "IS", "WAS", "PATIENT", "IN", "OTHER", "SLASH", "OR")
                for t in rest
            )
            if (
                trailing
                and bare
                and token.tag not in ("SMOKES", "RATE", "TOTAL")
                and rest[-1].tag not in ("OTHER",)
            ):
                return trailing[0]
    return found if all(token.tag not in _NAMES for token in tokens) else None


def _denial(negation: Token, tokens: list[Token], tags: set[str]) -> Said:
    named = not tags.isdisjoint(_NAMES)
    first_change = next((token.tag for token in tokens if token.tag in CHANGES), None)
    timed = (
        "SINCE" in tags
        or ("AFTER" in tags and "POINT" in tags)
        or (
            not tags.isdisjoint({"DURATION", "VAGUE", "DAYS"})
            and not tags.isdisjoint({"FOR", "IN", "RECENT"})
        )
    )
    if timed and (first_change in (None, "QUIT")) and (named or "WORD" not in tags):
        if first_change and "SINCE" not in tags:
            return Said([], [])
        return Said(tokens, [], stopped=True)
    if first_change:
        status = {"QUIT": "current", "RESTART": "former", "START": "never"}.get(first_change)
        noun = any(token.value == "noun" for token in tokens)
        return Said([], [(status, LIKELY)] if status and not noun else [])
    if negation.tag == "NO_LONGER" or "NO_LONGER" in tags:
        return Said([], [("former", PLAIN if named else LIKELY)])
    if not named:
        if "WORD" in tags:
            return Said([], [])
        return Said(
            [],
            [("not_now", 2)]
            if "CURRENT" in tags
            else [("never", LIKELY)]
            if negation.tag == "NEVER" or "EVER" in tags
            else [],
        )
    if negation.tag == "NEVER" or "EVER" in tags:
        heavy = (
            any(token.text in ("heavy", "heavily") for token in tokens)
            or "RATE" in tags
            or "QUANTITY" in tags
        )
        return Said([], [] if heavy else [("never", PLAIN)])
    if "CURRENT" in tags:
        return Said([], [("not_now", 2)])
    if "HISTORY" in tags or "FORMER" in tags or negation.value == "perfect":
        return Said([], [("never", 2.5)])
    return Said([], [("denied", 2)])


def _affirmation(tokens: list[Token], tags: set[str], clause: Clause) -> Vote | None:
    named = not tags.isdisjoint(_NAMES)
    if "EXPERIMENT" in tags:
        return ("tried", PLAIN) if named or "WORD" not in tags else None
    if "QUIT" in tags or not (named or tags <= {"FORMER", "CURRENT", "HABIT", "IS", "PATIENT", "PRONOUN"}):
        return ("former", PLAIN) if {"FORMER", "SMOKER"} <= tags else None
    if "SMOKES" in tags:
        return "current", PLAIN
    former = [i for i, token in enumerate(tokens) if token.tag == "FORMER"]
    current = [i for i, token in enumerate(tokens) if token.tag == "CURRENT"]
    if (
        current
        and not former
        and not ("SMOKED" in tags or ("TOTAL" in tags and "SMOKER" not in tags and "SMOKING" not in tags))
    ):
        past = any(token.text.startswith("continued") for token in tokens) or "WAS" in tags
        near = any(token.tag in _NAMES for i in current for token in tokens[max(i - 3, 0) : i + 4])
        if past and ("UNTIL" in tags or "FOR" in tags):
            return None
        return (
            ("current", LIKELY if past or "HISTORY" in tags else PLAIN)
            if near
            else ("current", LIKELY)
            if not named and not past
            else None
        )
    if former:
        near = any(token.tag in _NAMES for i in former for token in tokens[max(i - 3, 0) : i + 4])
        if near or not named:
            return (
                "former",
                2 if "SMOKED" in tags or ("RATE" in tags and "SMOKER" not in tags) or not named else PLAIN,
            )
    return _implication(tokens, tags, clause)


def _implication(tokens: list[Token], tags: set[str], clause: Clause) -> Vote | None:
    """The status that a clause suggests without stating it."""
    named = not tags.isdisjoint(_NAMES)
    if "HAS_SMOKED" in tags:
        return "current", LIKELY + 0.2
    if "SMOKED" in tags or ("WAS" in tags and "SMOKER" in tags):
        return "former", LIKELY - 0.2
    if "SMOKER" in tags or ("YES" in tags and "HISTORY" not in tags):
        return "current", LIKELY
    if "HISTORY" in tags:
        leads = (
            next(token.tag for token in tokens if token.tag == "HISTORY" or token.tag in _NAMES) == "HISTORY"
        )
        return ("history", HINT) if leads or "RATE" in tags else None
    if "RATE" in tags or "COUNT" in tags or (named and not tags.isdisjoint({"HABIT", "SINCE"})):
        return "current", 1.0
    if "DEPENDENCE" in tags or (
        named
        and "WORD" not in tags
        and tags.isdisjoint({"TOTAL", "PACK_YEARS", "RATE_FIELD", "START"})
        and not clause.label
        and ("REPORTS" in tags or "DURATION" in tags)
    ):
        return "current", HINT
    return None


def interpret(clause: Clause) -> Said:
    tokens, votes = _without_plans(_as_statement(clause), clause)
    if not tokens:
        return Said([], votes)
    tags = {token.tag for token in tokens}
    if "EXPERIMENT" not in tags and (negation := _negation(tokens, clause)):
        said = _denial(negation, tokens, tags)
        return said._replace(votes=votes + said.votes)
    if "ABSTINENT" in tags and "BREAK" not in tags:
        if tags.isdisjoint({"POINT", "DURATION", "SINCE"}):
            return Said([], [*votes, ("former", LIKELY if "IS" in tags or "DEPENDENCE" in tags else HINT)])
        return Said(tokens, votes, stopped=True)
    if any(token.value == "noun" for token in tokens) and tags.isdisjoint(
        {"POINT", "DURATION", "AFTER", "WHEN", "VAGUE"}
    ):
        tokens = [token for token in tokens if token.value != "noun"]
        tags.discard("QUIT")
    if "EXCEPT" in tags or "BREAK" in tags:
        return Said([token for token in tokens if token.tag != "QUIT" or "POINT" in tags], votes)
    vote = _affirmation(tokens, tags, clause)
    return Said(tokens, [*votes, vote] if vote else votes)
