"""What one clause says of the patient's status, once negation is taken into account."""

from itertools import pairwise

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.clauses import NAMES, SUBJECTS, Clause, tags_of
from smoking_eval.tasks.smoking.reading.continuation import says_how_many_now
from smoking_eval.tasks.smoking.reading.facts import HINT, LIKELY, PLAIN, STRONG, Vote
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.negation import (
    NEGATIONS,
    before_negated_tail,
    find_negation,
    read_denial,
)
from smoking_eval.tasks.smoking.reading.statements import TIMES, Said, as_statement, without_plans
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.votes import IMPLIED, first_vote

# "Has been an ex-smoker for 7 years", "an ex-smoker for the past 7 years", "an ex-smoker since 7 years"
_QUIT_FOR = (
    "IS IS FORMER SMOKER FOR DURATION",
    "FORMER SMOKER FOR RECENT DURATION",
    "FORMER SMOKER SINCE DURATION",
)
_NO_REPORT = tag_set("WORD TOTAL PACK_YEARS RATE_FIELD START AFTER")
_NO_ITEM = tag_set("START AFTER BEFORE NEG NEVER STALE")
_FILLERS = SUBJECTS | tag_set("HABIT IS REPORTS HEDGE AT TO OR SLASH CURRENT FORMER FRESH YES STALE")


def _qualified(tokens: list[Token], tag: str) -> str | None:
    """The tag of the smoking word that a word such as "current" or "former" stands beside."""
    for i, token in enumerate(tokens):
        if token.tag == tag:
            for side in (tokens[i + 1 :], tokens[:i][::-1]):
                neighbour = next((other.tag for other in side if other.tag not in _FILLERS), None)
                if neighbour in NAMES:
                    return neighbour
    return None


def _still_smoked(tokens: list[Token], tags: set[str]) -> bool:
    """In a note told in the past tense, "she still smoked" is of the visit unless it names another time."""
    told = [token.text for token in tokens]
    says_still = any(a in ("still", "currently") and b == "smoked" for a, b in pairwise(told))
    return says_still and tags.isdisjoint(TIMES | {"UNTIL", "WORD", "IN", "AGO"})


def _stated(tokens: list[Token], tags: set[str]) -> Vote | None:
    if "SMOKES" in tags:
        return "current", PLAIN
    bare = tags <= _FILLERS | {"IN", "UNTIL", "DATED", "EXTENT", "HISTORY"}
    if tags >= {"FORMER", "WAS", "UNTIL"}:
        return None
    if "FORMER" in tags and ((beside := _qualified(tokens, "FORMER")) or (bare and "CURRENT" not in tags)):
        return (
            "former",
            PLAIN if beside == "SMOKER" else LIKELY if "RATE" in tags or not beside else STRONG + 0.2,
        )
    if "CURRENT" not in tags:
        return None
    if _still_smoked(tokens, tags):
        return "current", STRONG
    past = (
        "WAS" in tags
        or "SMOKED" in tags
        or any(token.text in ("continued", "continued to") for token in tokens)
    )
    if past and ("UNTIL" in tags or "FOR" in tags or "SMOKED" in tags):
        reaches = any(token.text in ("present", "to date") or " day" in token.text for token in tokens[-2:])
        return ("current", STRONG) if reaches else None
    beside = _qualified(tokens, "CURRENT")
    if beside and beside != "TOTAL":
        return "current", LIKELY if past or "HISTORY" in tags else PLAIN
    ongoing = ((bare or tags >= {"IS", "CHANGE"}) and not past) or (
        "RATE" in tags and tokens[-1].tag == "CURRENT"
    )
    return ("current", STRONG) if ongoing else None


def _is_listed(tokens: list[Token], clause: Clause) -> bool:
    """Whether smoking is named as a diagnosis or a risk factor is: last in its clause, and as no heading."""
    sentence = clause.sentence
    in_prose = clause.opener or sentence.start > sentence.line or sentence.text[-1] == "."
    last = next(t for t in reversed(tokens) if t.tag not in ("OR", "SLASH", "OTHER", "INHALED"))
    named = last.tag in ("TOBACCO", "SMOKING") and last.text != "smoke"
    return bool(in_prose) and named and tags_of(tokens).isdisjoint(_NO_ITEM)


def _implied(tokens: list[Token], tags: set[str], clause: Clause) -> Vote | None:
    """The status that a clause suggests without stating it."""
    name = next(i for i, token in enumerate(tokens) if token.tag in NAMES)
    fronted = set() if "IN" in tags_of(tokens[name:]) else {"IN"}  # "on admission he smoked"
    vote = first_vote(IMPLIED, tags - fronted)
    if vote and vote[0] == "history" and "RATE" not in tags:
        first = next(token.tag for token in tokens if token.tag in NAMES or token.tag in ("HISTORY", "EVER"))
        return None if first in NAMES and clause.label else vote  # "Smoking history:" only asks
    if vote == ("former", LIKELY) and any(token.text == "past" for token in tokens):
        return "former", LIKELY - 0.1  # a "past history" is also just the medical history
    as_history = "history of" in clause.sentence.text  # it may head a list
    if vote == ("current", HINT) and "DEPENDENCE" in tags and as_history and not clause.label:
        return "history", HINT
    if vote or not NAMES.isdisjoint(tags_of(clause.label)):
        return vote
    if tags.isdisjoint(_NO_REPORT) and not tags.isdisjoint({"REPORTS", "DURATION", "PER"}):
        return "current", HINT
    if not _is_listed(tokens, clause):
        return None
    return "history" if as_history else "listed", HINT


def _affirmation(tokens: list[Token], tags: set[str], clause: Clause) -> Vote | None:
    named = not tags.isdisjoint(NAMES)
    if "EXPERIMENT" in tags:
        return "tried", PLAIN
    if "FEW" in tags and tags.isdisjoint({"SMOKES", "CURRENT", "QUIT", "RATE"}):
        habit = not tags.isdisjoint({"HABIT", "DAYS", "PER", "DURATION", "CHANGE"})
        return ("former" if "SMOKED" in tags else "current", LIKELY) if habit else ("tried", LIKELY)
    if "CODE" in tags:
        return next(token.value for token in tokens if token.tag == "CODE"), HINT + 0.1
    if "QUIT" in tags:
        return ("former", PLAIN) if _qualified(tokens, "FORMER") == "SMOKER" else None
    if tags >= {"FOR", "DURATION"} and not named and any(token.text == "has" for token in tokens):
        return "current", LIKELY + 0.1
    if not named and says_how_many_now(clause):
        return "current", STRONG + 0.5
    if tags >= {"CURRENT", "QUANTITY", "IS"} and tags.isdisjoint({"WAS", "SMOKED", "FORMER"}):
        return "current", PLAIN if any(token.value == "still" for token in tokens) else LIKELY
    if "CHANGE" in tags and not named and "CURRENT" not in tags and tags.isdisjoint({"WORD", "POINT"}):
        return "current", HINT
    return _stated(tokens, tags) or (_implied(tokens, tags, clause) if named else None)


def _is_the_exception(tokens: list[Token]) -> bool:
    """As in "no drug use other than tobacco", "unremarkable except for smoking"."""
    at = next(i for i, token in enumerate(tokens) if token.tag == "EXCEPT")
    rest = tags_of(tokens[at + 1 :]) - {"FOR", "OR", "IS", "OTHER", "INHALED"}
    only_smoking = bool(rest) and rest <= {"SMOKING", "SMOKER", "TOBACCO", "CIGARETTE"}
    return only_smoking and tokens[at].text != "including" and NAMES.isdisjoint(tags_of(tokens[:at]))


def _says_how_long_stopped(tokens: list[Token]) -> bool:
    """The years of an "ex-smoker" are those since stopping. Those of a "former smoker" may be either."""
    told = " ".join(token.tag for token in tokens)
    is_ex = any(token.text.startswith(("ex", "reformed")) for token in tokens if token.tag == "FORMER")
    return told.endswith(_QUIT_FOR) or (is_ex and told.endswith("FORMER SMOKER FOR DURATION"))


def interpret(clause: Clause) -> Said:
    tokens, votes = without_plans(as_statement(clause), clause)
    if not tokens:
        return Said([], votes)
    tags = tags_of(tokens)
    if "EXCEPT" in tags and _is_the_exception(tokens):
        return Said([], [*votes, ("current", LIKELY - 0.2)])
    negatable = (
        "EXPERIMENT" not in tags
        and not tags >= {"EXCEPT", "FEW"}
        and (clause.negated or not tags.isdisjoint(NEGATIONS))
    )
    if negatable and (negation := find_negation(tokens, clause)):
        said = read_denial(negation, tokens, tags)
        return replace(said, votes=votes + said.votes)
    if negatable:
        tokens = before_negated_tail(tokens)
        tags = tags_of(tokens)
    if "FORMER" in tags and _says_how_long_stopped(tokens):
        return Said(tokens, [*votes, ("former", PLAIN)], stopped=True)
    if "ABSTINENT" in tags and "BREAK" not in tags:
        if tags.isdisjoint({"POINT", "DURATION", "SINCE"}):
            sure = not tags.isdisjoint({"IS", "DEPENDENCE"}) or any(
                t.text in ("now", "resolved") or "remission" in t.text for t in tokens
            )
            return Said(
                [t for t in tokens if t.tag == "TOTAL"], [*votes, ("former", STRONG if sure else HINT)]
            )
        return Said(tokens, votes, stopped=True)
    if "JUST_NOW" in tags and any(token.tag == "QUIT" and "last" in token.text for token in tokens):
        return Said([], [*votes, ("current", STRONG)])  # "last cigarette this morning" is no quit
    if tags.isdisjoint(TIMES) and any(token.value == "noun" for token in tokens):
        tokens = [token for token in tokens if token.value != "noun"]
        if tags.isdisjoint({"SMOKER", "SMOKES", "RATE", "TOTAL", "FORMER", "DEPENDENCE"}):
            return Said([], votes)  # "ongoing smoking cessation efforts"
        tags = tags_of(tokens)
    if "BREAK" in tags or ("EXCEPT" in tags and tags.isdisjoint({"FEW", "EXPERIMENT"})):
        return Said([token for token in tokens if token.tag != "QUIT" or "POINT" in tags], votes)
    vote = _affirmation(tokens, tags, clause)
    return Said(tokens, [*votes, vote] if vote else votes)
