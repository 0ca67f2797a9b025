"""Cuts a sentence into short clauses, each of which has one subject and one substance."""

from dataclasses import dataclass, field

from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.sentences import Sentence

SMOKE_WORDS = frozenset({"SMOKES", "HAS_SMOKED", "SMOKED", "SMOKING", "SMOKER"})  # may take any product
CIGARETTE_WORDS = frozenset(
    {"TOBACCO", "CIGARETTE", "DEPENDENCE", "RATE", "TOTAL", "PACK_YEARS", "RATE_FIELD"}
)
ABOUT_SMOKING = SMOKE_WORDS | CIGARETTE_WORDS | {"EXPERIMENT"}
OTHER_SUBSTANCES = frozenset({"OTHER", "INHALED"})
CHANGES = frozenset({"QUIT", "START", "RESTART", "CHANGE"})
LINKS = frozenset({"AFTER", "BEFORE", "WHEN", "SINCE"})

_SUBSTANCES = SMOKE_WORDS - {"SMOKES", "HAS_SMOKED"} | {"TOBACCO", "CIGARETTE"} | OTHER_SUBSTANCES
_BOUNDARIES = frozenset(
    {"COMMA", "STOP", "DASH", "OPEN", "CLOSE", "AND", "BUT", "THEN", "EARLIER", "WHO", "WITH"}
)
_IN_LABEL = _SUBSTANCES | {
    "HISTORY",
    "SECTION",
    "FAMILY",
    "QUIT",
    "START",
    "RATE_FIELD",
    "PACK_YEARS",
    "DAYS",
}


@dataclass(slots=True)
class Clause:
    sentence: Sentence
    opener: str  # the tag that began it; empty at the start of a sentence
    tokens: list[Token]
    label: list[Token] = field(default_factory=list)  # what stood before a colon
    tags: set[str] = field(default_factory=set)  # of the label and the tokens
    ours: bool = False  # about the patient's own cigarettes
    negated: bool = False  # an item in a negated list
    planned: bool = False  # continues advice, a plan or a condition
    stale: bool = False
    fresh: bool = False  # said to come from this visit
    passage: int = 0  # shared by neighbouring clauses about smoking


def _label_start(tokens: list[Token]) -> int:
    """Where the next field's label begins, in a line such as "Tobacco: none Alcohol: yes"."""
    start = len(tokens) - 1
    while start > 1 and tokens[start - 1].tag in _IN_LABEL and tokens[start].tag not in OTHER_SUBSTANCES:
        start -= 1
    return start


def _changes_something_else(tokens: list[Token], i: int) -> bool:
    """ "quit drinking", "started metformin"; but not "quit drinking and smoking"."""
    rest = [token.tag for token in tokens[i + 1 : i + 6]]
    if rest[:1] == ["IN"] and tokens[i].tag != "QUIT":
        rest = rest[1:]
    if rest[:2] == ["SMOKING", "INHALED"]:
        rest = rest[1:]
    if not rest or rest[0] not in ("WORD", "OTHER", "INHALED", "AID"):
        return False
    return ABOUT_SMOKING.isdisjoint(rest[1:4]) or (
        not {"AND", "SLASH", "OR"}.intersection(rest[1:3]) and rest[0] != "WORD"
    )


def split_clauses(sentence: Sentence, tokens: list[Token]) -> list[Clause]:
    clause = Clause(sentence, "", [])
    clauses = [clause]
    last = len(tokens) - 1
    for i, token in enumerate(tokens):
        tag = token.tag
        if tag in _BOUNDARIES:
            if (
                tag == "AND"
                and 0 < i < last
                and tokens[i - 1].tag in _SUBSTANCES
                and tokens[i + 1].tag in _SUBSTANCES - {"SMOKED"}
                and tokens[i + 1].text not in ("drinks", "vapes", "chews", "drank")
            ):
                clause.tokens.append(Token("OR"))
            elif not clause.tokens and clause.label and tag != "STOP":
                continue
            elif clause.tokens or clause.label or clause.opener in ("CLOSE", "OPEN", "THEN", "EARLIER"):
                clauses.append(clause := Clause(sentence, tag, []))
            else:
                clause.opener = tag if tag != "AND" or not clause.opener else clause.opener
        elif tag == "COLON":
            if clause.label and clause.tokens:
                start = _label_start(clause.tokens)
                label, clause.tokens = clause.tokens[start:], clause.tokens[:start]
                clauses.append(clause := Clause(sentence, "STOP", label))
            clause.label, clause.tokens = clause.tokens or clause.label or [Token("DATED")], []
        elif tag in CHANGES and _changes_something_else(tokens, i):
            clauses.append(clause := Clause(sentence, "AND", [Token("WORD", None, token.text)]))
        else:
            clause.tokens.append(token)
    for clause in clauses:
        clause.tags = {token.tag for token in clause.label + clause.tokens}
    return clauses
