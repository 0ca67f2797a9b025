"""Reduces a clause to what it asserts: a field becomes a statement, and advice and conditions go."""

from itertools import takewhile

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.clauses import CHANGES, NAMES, SUBJECTS, Clause, tags_of
from smoking_eval.tasks.smoking.reading.facts import HINT, LIKELY, Vote
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.tags import tag_set

_AMOUNTS = tag_set("RATE TOTAL QUANTITY COUNT")
_STATUS_WORDS = tag_set("CURRENT FORMER NEVER NEG QUIT NO_LONGER SMOKER EXPERIMENT SMOKES SMOKED ABSTINENT")
_DETAILS = tag_set("WHEN DAYS PACK_YEARS PACKS RATE_FIELD EXTENT") | CHANGES
_KNOWN = _AMOUNTS | tag_set("POINT DURATION FORMER SMOKES SMOKED HAS_SMOKED SMOKER")
_STATUS_LABEL = tag_set("TOBACCO SMOKING HISTORY SMOKER CIGARETTE SECTION")
TIMES = tag_set("POINT DURATION AFTER WHEN VAGUE BEFORE BORN THAT_TIME NEXT_YEAR")


class Said(Struct, frozen=True):
    tokens: list[Token]  # what is asserted of the patient, for the timeline
    votes: list[Vote]
    stopped: bool = False  # "has not smoked since", "smoke-free for": any time given is that of a quit


def _is_nothing(value: list[Token]) -> bool:
    given = tags_of(value)
    first = next((token for token in value if token.tag not in ("PATIENT", "PRONOUN")), value[0])
    is_none = first.tag == "NEG" or (first.tag == "AMOUNT" and first.value.high == 0)
    return is_none and given <= SUBJECTS | {"NEG", "AMOUNT", "REPORTS"}


def _is_diagnosis(label: list[Token]) -> bool:
    """True of "History of tobacco use:", but not of "Tobacco history:"."""
    return [token.tag for token in label[-2:]] == ["HISTORY", "TOBACCO"]


def _kept_label(label: list[Token], given: set[str]) -> list[Token]:
    """A label asks and does not assert: "Smoker: quit" does not say that anyone is a smoker."""
    if given.isdisjoint(_STATUS_WORDS):
        if any(token.tag in ("SMOKER", "DEPENDENCE", "CODE") for token in label) or _is_diagnosis(label):
            return label
        dropped = tag_set("HISTORY EVER SMOKED SMOKES") | (set() if given & _AMOUNTS else {"CURRENT"})
        return [token for token in label if token.tag not in dropped]
    dropped = NAMES | {"HISTORY", "WORD", "SECTION"} | (set() if "NEG" in given else {"CURRENT", "EVER"})
    return [token for token in label if token.tag not in dropped or token.tag in _AMOUNTS]


def as_statement(clause: Clause) -> list[Token]:
    """A field reworded as a statement: "Current smoker: no" becomes "no current smoker"."""
    label, value = clause.label, clause.tokens
    if not label:
        return value
    asked, given = tags_of(label), tags_of(value)
    if not value or value[0].tag in ("UNKNOWN", "BLANK"):
        asserts = not value and (
            ("SMOKER" in asked and len(asked) > 1) or asked & {"DURATION", "RATE", "POINT"}
        )
        return label if asserts else value[:1] if asked <= _STATUS_LABEL else []
    if _is_nothing(value):
        own = [token for token in value if token.tag == "PATIENT"]
        return [] if asked & (_DETAILS | {"NEVER", "FORMER", "PLAN"}) else [Token("NEG"), *label, *own]
    if "PLAN" in asked and value[0].text in ("do not", "don't"):
        return []
    if "PLAN" in asked:
        return value if "QUIT" not in asked or given & (CHANGES | NAMES) else []
    if value[0].tag == "YES":
        return label + value
    if asked & CHANGES and asked.isdisjoint(_KNOWN - {"SMOKED"}):
        if given & CHANGES or (given.isdisjoint(TIMES) and "RESTART" not in asked):
            return value
        if "ATTEMPT" in asked:
            return [Token("ATTEMPT"), Token("QUIT"), *value]
    given = tags_of(takewhile(lambda token: token.tag not in ("PLAN", "ATTEMPT", "IF"), value))
    unnamed = given & _STATUS_WORDS and given.isdisjoint(NAMES | {"WORD"}) and not asked.isdisjoint(NAMES)
    return _kept_label(label, given) + value + ([Token("SMOKING")] if unnamed else [])


def _not_known(head: list[Token], rest: list[Token]) -> tuple[list[Token], list[Vote]]:
    """What is unknown may be the habit itself, or only a detail of it."""
    before, after = tags_of(head), tags_of(rest)
    if before.isdisjoint(_KNOWN | _DETAILS) and after.isdisjoint(_DETAILS):
        return [], [("unknown", LIKELY if (before | after) & NAMES else HINT - 0.1)]
    if before.isdisjoint(_KNOWN | {"QUIT"}) or (before & {"FORMER", "EVER"} and "SMOKER" not in before):
        return [], []
    return [token for token in head if token.value != "noun"], []


def _presumes_smoking(head: list[Token], cue: Token, rest: list[Token]) -> bool:
    """True of "he needs to stop", and of the "will" of habit: "he will have a cigarette at parties"."""
    told = [token.tag for token in rest if token.tag not in ("HABIT", "CURRENT", "IS", "FEW", "TO")]
    if not head or not tags_of(head) <= SUBJECTS | {"REPORTS"} or {"NEG", "NEVER", "IF"}.intersection(told):
        return False
    if cue.text == "will":
        smokes = told[:1] in (["SMOKING"], ["CIGARETTE"]) and told[1:2] != ["PLAN"]
        return smokes and CHANGES.isdisjoint(told)
    return cue.text in ("need", "needs", "must", "should") and told[:1] == ["QUIT"]


def _advised(head: list[Token], cue: Token, rest: list[Token]) -> tuple[list[Token], list[Vote]]:
    before, after = tags_of(head), tags_of(rest)
    intent = any(token.value == "intent" for token in (cue, *rest))
    presumed = _presumes_smoking(head, cue, rest)
    dates_advice = cue.text.startswith(("counsel", "educat")) and any(t.text == "cessation" for t in rest)
    # "Congratulated on quitting in 2012" and "discussed that she quit 5 years ago" report what happened.
    if after >= {"QUIT", "POINT"} and cue.value is None and not (intent or dates_advice):
        return head + rest, []
    if (
        len(head) > 1 and head[-1].value == "noun" and head[-2].tag in NAMES
    ):  # "ongoing tobacco cessation advice"
        head = head[:-2] if before & _KNOWN else []
    elif "QUIT" in before and before.isdisjoint({"POINT", "PRONOUN", "PATIENT"}):
        past = any(token.tag == "QUIT" and token.value != "noun" for token in head) and "SMOKING" in before
        head = head if past else [token for token in head if token.tag != "QUIT"]
    if before.isdisjoint(NAMES | CHANGES) and tags_of(head[-1:]) & {"CURRENT", "FORMER"}:
        head = []  # "prior counseling", "still thinks about it"
    elif before.isdisjoint(_KNOWN | {"CURRENT", "QUIT", "RESTART", "DEPENDENCE"}):
        head = head if "NEG" in before and "HISTORY" in before else []
    hints: list[Vote] = []
    if "ABSTINENT" in after:
        hints = [("former", HINT)]
    elif presumed or (intent and not (before | after).isdisjoint({"QUIT", "CHANGE"})):
        hints = [("current", LIKELY - 0.1)]
    elif after >= {"CURRENT", "SMOKING"} and "NEG" not in after:
        hints = [("current", HINT)]
    # The patient's own figures may stand within advice: "discussed her 30 pack-years".
    figures = [
        t
        for t in rest
        if t.tag == "TOTAL" or (t.tag in ("RATE", "DURATION") and after >= {"RATE", "DURATION"})
    ]
    if "CHANGE" in after and intent:  # "aims to cut down to 5 a day in 2 months"
        figures = [token for token in figures if token.tag == "TOTAL"]
    elif "SMOKER" in after and "CHANGE" not in after:
        figures = [token for token in rest if token.tag not in CHANGES and token.tag != "POINT"]
    return head + figures, hints


def _attempted(tokens: list[Token], tags: set[str]) -> tuple[list[Token], list[Vote]]:
    if "QUIT" not in tags:
        return [] if "ABSTINENT" in tags else tokens, []
    for i, token in enumerate(tokens):
        if (
            token.tag == "QUIT"
            and token.value != "noun"
            and not tags_of(tokens[max(i - 1, 0) : i]) & {"ATTEMPT", "TO", "AT"}
        ):
            told = list(takewhile(lambda other: other.tag != "ATTEMPT", tokens[i:]))
            if not tags_of(told).isdisjoint({"POINT", "AFTER"}):
                return told, []  # "quit in 2010 after many attempts"
    lasted = [token for token in tokens if token.tag in ("LASTED", "DURATION")] if "LASTED" in tags else []
    return lasted + [token for token in tokens if token.tag in ("RESTART", "TOTAL")], [("current", HINT)]


def _is_general(tokens: list[Token]) -> bool:
    """As in "stopping smoking is the best thing to do", "a return to smoking would raise her risk"."""
    if len(tokens) < 2 or not (tokens[0].tag in ("QUIT", "RESTART") and "ing" in tokens[0].text):
        return False
    verb = next((token for token in tokens[1:] if token.tag not in NAMES | {"CURRENT"}), tokens[0])
    in_present = verb.text == "is" or (verb.tag == "WORD" and verb.text.endswith("s"))
    return (in_present or verb.value == "modal") and "POINT" not in tags_of(tokens)


def without_plans(tokens: list[Token], clause: Clause) -> tuple[list[Token], list[Vote]]:
    """Drops what is only advised, intended, attempted, asked or supposed."""
    if _is_general(tokens):
        return [], []
    if clause.planned:
        tokens = [Token("PLAN", "modal"), *tokens]
    for i, token in enumerate(tokens):
        if token.tag == "UNKNOWN":
            return _not_known(tokens[:i], tokens[i + 1 :])
        if token.tag == "IF":
            return tokens[:i], []
        if token.tag == "BLANK" and i:  # "quit ____"
            return [known for known in tokens if known.tag in _AMOUNTS or known.tag == "DURATION"], []
        if token.tag in ("PLAN", "GUIDELINE"):
            return _advised(tokens[:i], token, tokens[i + 1 :])
        if token.tag == "TO" and tags_of(tokens[i + 1 : i + 2]) == {"QUIT"} and "POINT" not in clause.tags:
            return _advised(tokens[:i], Token("PLAN", "modal"), tokens[i + 1 :])
        if token.tag == "ATTEMPT":
            return _attempted(tokens, tags_of(tokens))
    return tokens, []
