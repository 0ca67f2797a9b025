"""Finds the negation that reaches a smoking word, and what the denial then means."""

from itertools import takewhile

from smoking_eval.tasks.smoking.reading.clauses import CHANGES, NAMES, OTHER_SUBSTANCES, Clause, tags_of
from smoking_eval.tasks.smoking.reading.facts import LIKELY, PLAIN, STRONG, Claim, Vote
from smoking_eval.tasks.smoking.reading.lexicon import WORDS, Token
from smoking_eval.tasks.smoking.reading.statements import Said
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.votes import DENIED, DENIED_UNNAMED, first_vote

NEGATIONS = tag_set("NEG NEVER NO_LONGER")
_DENIED_STEP: dict[str, Claim] = {"QUIT": "current", "RESTART": "former", "START": "never"}
_BEFORE_TIME = tag_set("SINCE AFTER THAT_TIME FOR IN RECENT")
_BARE = NAMES | NEGATIONS | tag_set("HISTORY IS WAS PATIENT IN OTHER SLASH OR REPORTS EVER CURRENT")
_BARE |= tag_set("SINCE POINT START PRONOUN")


def _trailing_negation(tokens: list[Token], i: int) -> Token | None:
    """As in "tobacco use denied"."""
    rest = tokens[i + 1 :]
    if tokens[i].tag in ("SMOKES", "HAS_SMOKED", "RATE", "TOTAL") or not tags_of(rest) <= _BARE:
        return None
    found = next((token for token in rest[:3] if token.tag in NEGATIONS), None)
    return found if found and rest[-1].tag != "OTHER" else None


def find_negation(tokens: list[Token], clause: Clause) -> Token | None:
    """The negation that reaches the clause's smoking word, or stands for it as in "none since 2010"."""
    found = Token("NEG") if clause.negated else None
    words = 0  # unknown ones since the negation, or since the last item of its list
    for i, token in enumerate(tokens):
        if token.tag in NEGATIONS:
            found, words = token if found is None or token.tag != "NEG" else found, 0
        elif token.tag == "WORD" and i and tokens[i - 1].text == "non" and not clause.negated:
            found = None  # "a non-diabetic smoker"
        elif token.tag in ("WORD", "OR", "SLASH"):
            words = words + 1 if token.tag == "WORD" else 0
        elif token.tag in NAMES or token.tag in CHANGES:
            if found is None:
                return _trailing_negation(tokens, i) if token.tag in NAMES else None
            apart = token.tag == "SMOKES" and found.tag == "NEG" and tokens[i - 1].tag in ("WORD", "OTHER")
            apart |= token.tag == "SMOKER" and tokens[i - 1].tag in ("IN", "THIS")  # "no clot in this smoker"
            return None if apart or words > 2 or token.tag in ("RATE", "TOTAL") else found
    return found


def before_negated_tail(tokens: list[Token]) -> list[Token]:
    """Drops the end of "has smoked since 1980 without a break"."""
    for i, token in enumerate(tokens):
        if i and token.tag in NEGATIONS and tags_of(tokens[i:]).isdisjoint(NAMES - {"SMOKING", "TOBACCO"}):
            return tokens[:i]
    return tokens


def _says_since_when(tokens: list[Token], tags: set[str]) -> bool:
    """True of "no cigarettes since 2010", but not of "a nonsmoker followed since 2010"."""
    order = [token.tag for token in tokens]
    name = next((i for i, tag in enumerate(order) if tag in NAMES), len(order))
    between = set(takewhile(lambda tag: tag not in _BEFORE_TIME, order[name:]))
    if "WORD" in between and "SMOKED" not in tags and all(token.value != "perfect" for token in tokens):
        return False
    return (
        "SINCE" in tags
        or ("AFTER" in tags and "POINT" in tags)
        or any(token.tag == "THAT_TIME" and "since" in token.text for token in tokens)
        or (
            not tags.isdisjoint({"DURATION", "VAGUE", "DAYS"})
            and not tags.isdisjoint({"FOR", "IN", "RECENT"})
        )
    )


def _denies_something_else(negation: Token, tokens: list[Token], tags: set[str]) -> bool:
    """As in "no history is available", "not a heavy smoker", "no tobacco exposure"."""
    ever = negation.tag == "NEVER" or "EVER" in tags
    limits = ["heavy", "heavily", *WORDS["of having a history"], *(() if ever else ("every day", "daily"))]
    limits += ["today"] if negation.value == "perfect" and not ever else []
    exposure = all(token.value == "exposure" for token in tokens if token.tag in NAMES)
    return (exposure and not ever and "PATIENT" not in tags) or any(token.text in limits for token in tokens)


def _without_others_qualifiers(tokens: list[Token]) -> list[Token]:
    """Drops the qualifier in "heavy drinking or smoking" and "smoking or current alcohol use"."""
    kept: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], Token("")], strict=True):
        after_name = not NAMES.isdisjoint(tags_of(kept))
        is_of_other = following.tag in OTHER_SUBSTANCES and (token.tag == "HABIT" or after_name)
        is_of_verb = following.tag == "WORD" and not after_name and NEGATIONS.isdisjoint(tags_of(kept))
        if token.tag not in ("HABIT", "CURRENT") or not (is_of_other or is_of_verb):
            kept.append(token)
    return kept


def _denied_status(negation: Token, tokens: list[Token]) -> Vote | None:
    tokens = _without_others_qualifiers(tokens)
    tags = tags_of(tokens)
    if tags.isdisjoint(NAMES):
        return first_vote(DENIED_UNNAMED, tags)
    if "NO_LONGER" in tags:
        return "former", PLAIN
    if negation.text in ("do not", "don't") and tokens[0] is negation and tokens[1].text == "smoke":
        return None  # an instruction
    if _denies_something_else(negation, tokens, tags):
        return None
    return first_vote(DENIED, tags | {"HISTORY"} if negation.value == "perfect" else tags)


def read_denial(negation: Token, tokens: list[Token], tags: set[str]) -> Said:
    change = next((token for token in tokens if token.tag in CHANGES), None)
    named = not tags.isdisjoint(NAMES)
    since = _says_since_when(tokens, tags) and (negation.tag != "NEVER" or "DURATION" not in tags)
    if since and not ("NO_LONGER" in tags and change):
        # "no cigarettes since quitting" and "no relapse since 2010", but not "has not quit since 2010"
        opens = change is not None and not tags_of(tokens[: tokens.index(change)]) & {"SINCE", "THAT_TIME"}
        if (named or "WORD" not in tags) and not opens:
            return Said(tokens, [], stopped=True)
    if change and "WHEN" in tags_of(tokens[: tokens.index(change)]):
        return Said([], [])  # "nor is it recorded when she stopped"
    if change and not (named and "NO_LONGER" in tags):
        status = _DENIED_STEP.get(change.tag)
        sure = (negation.tag, status) == ("NEVER", "never") or (negation.value, status) == (
            "perfect",
            "current",
        )
        return Said(
            [], [(status, STRONG + 0.5 if sure else LIKELY)] if status and change.value != "noun" else []
        )
    vote = _denied_status(negation, tokens)
    after_verb = tokens[tokens.index(change) :] if change else [t for t in tokens if t.tag == "TOTAL"]
    return Said(after_verb, [vote] if vote else [])
