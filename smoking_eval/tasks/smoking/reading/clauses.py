"""Cuts a sentence into short clauses, each of which has one subject and one substance."""

from collections.abc import Iterable

from msgspec import Struct, field

from smoking_eval.tasks.smoking.reading.lexicon import WORDS, Token
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.tags import tag_set

SMOKE_WORDS = tag_set("SMOKES HAS_SMOKED SMOKED SMOKING SMOKER")  # may take any product
CIGARETTE_WORDS = tag_set("TOBACCO CIGARETTE DEPENDENCE RATE TOTAL PACK_YEARS RATE_FIELD CODE")
ABOUT_SMOKING = SMOKE_WORDS | CIGARETTE_WORDS | {"EXPERIMENT"}
NAMES = ABOUT_SMOKING | {"QUANTITY", "COUNT"}
OTHER_SUBSTANCES = tag_set("OTHER INHALED")
CHANGES = tag_set("QUIT START RESTART CHANGE")
LINKS = tag_set("AFTER BEFORE WHEN SINCE")
SUBJECTS = tag_set("PRONOUN PATIENT")

_SUBSTANCES = tag_set("SMOKED SMOKING SMOKER TOBACCO CIGARETTE") | OTHER_SUBSTANCES
_BOUNDARIES = tag_set("COMMA STOP DASH OPEN CLOSE AND BUT THEN EARLIER WHO WHICH WITH")
_MAY_DIVIDE = _BOUNDARIES | CHANGES | SUBJECTS | tag_set("SLASH COLON NEG")
_IN_LABEL = _SUBSTANCES | tag_set("HISTORY SECTION FAMILY QUIT START RATE_FIELD PACK_YEARS DAYS")
_COMPLETE = tag_set("SMOKES SMOKED HAS_SMOKED SMOKER RATE TOTAL QUIT")
_LEADS_ON = LINKS | tag_set("UNTIL REPORTS IF NEG PER FOR TO IN AT FROM THAT_TIME PLAN UNKNOWN IS WAS WORD")
_KEPT_OPENERS = ("CLOSE", "OPEN", "THEN", "EARLIER")  # these matter even before an empty clause
_TIME = tag_set("IN AT FOR FROM TO SINCE UNTIL RECENT ANOTHER POINT DURATION LATER HEDGE")
_BUT_NOT = [["NEG", name] for name in ("SMOKING", "TOBACCO", "CIGARETTE")]
_THINGS_QUIT = frozenset(WORDS["things quit"])
_FINITE_OTHER = ("drinks", "vapes", "chews", "drank", "vaped", "chewed")


class Clause(Struct):
    sentence: Sentence
    opener: str  # the tag that began it; empty at the start of a sentence
    tokens: list[Token]
    label: list[Token] = field(default_factory=list)  # what stood before a colon
    opening: str = ""  # the words that began it
    tags: set[str] = field(default_factory=set)  # of the label and the tokens
    ours: bool = False  # about the patient's own cigarettes
    guessed: bool = False  # ours only because nothing else was said to have been quit
    doubtful: bool = False  # given to someone else, though it does not name them
    negated: bool = False  # an item in a negated list
    planned: bool = False  # continues advice, a plan or a condition
    stale: bool = False
    fresh: bool = False  # said to come from this visit
    passage: int = 0  # shared by neighbouring clauses about smoking

    @property
    def unknown_words(self) -> int:
        return [token.tag for token in self.tokens].count("WORD")


def tags_of(tokens: Iterable[Token]) -> set[str]:
    return {token.tag for token in tokens}


def _label_start(tokens: list[Token]) -> int:
    """Where the next field's label begins, in a line such as "Tobacco: none Alcohol: yes"."""
    start = len(tokens) - 1
    while start > 1 and tokens[start - 1].tag in _IN_LABEL and tokens[start].tag not in OTHER_SUBSTANCES:
        start -= 1
    return start


def _changes_something_else(tokens: list[Token], i: int) -> bool:
    """True of "quit drinking" and "started metformin", but not of "quit drinking and smoking"."""
    rest = [token.tag for token in tokens[i + 1 : i + 6]]
    if i and tokens[i - 1].tag in NAMES and tokens[i].value:  # "smoking cessation counseling"
        return False
    if (rest[:1] == ["IN"] and tokens[i].tag == "START") or rest[:2] == ["SMOKING", "INHALED"]:
        if tokens[i + 1].text == "in":
            return False
        rest = rest[1:]
    if not rest or rest[0] not in ("WORD", "OTHER", "INHALED", "AID"):
        return False
    if tokens[i].tag == "QUIT" and tokens[i].value is None and rest[0] in ("WORD", "AID"):
        word = tokens[i + 1].text
        says_how = not (word.endswith("ing") or word in _THINGS_QUIT or rest[1:2] == ["WORD"])
        if says_how and not NAMES.isdisjoint(tags_of(tokens[:i])):
            return False
    listed = rest[0] == "WORD" or not {"AND", "SLASH", "OR", "COMMA"}.isdisjoint(rest[1:2])
    return NAMES.isdisjoint(rest[1:4]) or not listed


def _joins_substances(tokens: list[Token], i: int) -> bool:
    """Whether the "and" at `i` is that of "tobacco and alcohol"."""
    return (
        0 < i < len(tokens) - 1
        and tokens[i - 1].tag in _SUBSTANCES
        and tokens[i + 1].tag in _SUBSTANCES
        and tokens[i + 1].tag != "SMOKED"
        and tokens[i + 1].text not in _FINITE_OTHER
    )


def _is_within_clause(clause: Clause, tokens: list[Token], i: int) -> bool:
    """Whether a boundary divides nothing: "In 2010, he quit", "she finally quit", "quit - 2010"."""
    following = tags_of(tokens[i + 1 : i + 2])
    if tokens[i].tag == "THEN":
        return following == {"QUIT"} and bool(tags_of(clause.tokens[-1:]) & SUBJECTS)
    if tokens[i].tag == "DASH":
        return bool(tags_of(clause.tokens[-1:]) & {"QUIT", "BREAK"} and following & {"DURATION", "POINT"})
    told = tags_of(clause.tokens)
    fronted = clause.opener in ("", "THEN", "BUT", "STOP", "AND") and not clause.label
    return (
        fronted
        and following <= SUBJECTS | CHANGES | {"IN"}
        and told <= _TIME
        and bool(told & {"POINT", "DURATION"})
    )


def _runs_on(clause: Clause, tokens: list[Token], i: int) -> bool:
    """Whether a new statement starts at `i` with no punctuation: "no longer smokes he quit in 2004"."""
    token = tokens[i]
    if token.tag in SUBJECTS and clause.opening == "despite" and clause.tokens:
        return token.tag == "PRONOUN" or token.text == "patient"  # "despite advice she smokes"
    if not clause.tokens or (token.tag in SUBJECTS and clause.tokens[-1].tag in _LEADS_ON):
        return False
    if (
        token.tag == "NEG"
        and clause.tokens[-1].tag == "DURATION"
        and tags_of(tokens[i + 1 : i + 2]) == {"WORD"}
    ):
        return True  # "for 30 years no cough"
    if token.tag in SUBJECTS and clause.label and tags_of(clause.tokens) == {"NEVER"}:
        return True  # "Vaping: never he smokes"
    if token.tag == "NEG" and token.value != "denies":
        ahead = tags_of(tokens[i + 1 : i + 3])
        if ahead.isdisjoint({"PLAN", "OTHER", "INHALED"}):
            return False
    corrects = token.tag in SUBJECTS and "WRONG" in tags_of(clause.tokens)  # "contrary to the form he smokes"
    return corrects or any(earlier.tag in _COMPLETE for earlier in clause.tokens)


def _carry_quit(previous: Clause, clause: Clause) -> None:
    """Supplies the verb in "quit drinking in 2010 and smoking in 2015"."""
    if (
        clause.opener in ("AND", "COMMA")
        and len(clause.tokens) > 1
        and clause.tokens[0].tag in ("SMOKING", "TOBACCO", "CIGARETTE")
        and tags_of(clause.tokens[1:]) - {"IN", "AT"} == {"POINT"}
        and any(token.value == "QUIT" for token in previous.tokens)
    ):
        clause.tokens.insert(0, Token("QUIT"))
    elif (
        clause.opener == "BUT"  # "quit drinking but not smoking"
        and [token.tag for token in clause.tokens] in _BUT_NOT
        and any(token.value == "QUIT" for token in previous.tokens)
    ):
        clause.tokens.insert(1, Token("QUIT"))


def _after_colon(clauses: list[Clause]) -> Clause:
    """Turns the words before a colon into a label, and returns the clause that the value goes into."""
    clause = clauses[-1]
    if clause.label and clause.tokens:
        start = _label_start(clause.tokens)
        label, clause.tokens = clause.tokens[start:], clause.tokens[:start]
        clauses.append(clause := Clause(clause.sentence, "STOP", label))
    clause.label, clause.tokens = clause.tokens or clause.label, []
    return clause


def split_clauses(sentence: Sentence, tokens: list[Token]) -> list[Clause]:
    clause = Clause(sentence, "", [])
    clauses = [clause]
    for i, token in enumerate(tokens):
        tag = token.tag
        if tag not in _MAY_DIVIDE:
            clause.tokens.append(token)
        elif tag == "AND" and _joins_substances(tokens, i):
            clause.tokens.append(Token("OR"))
        elif tag in ("COMMA", "THEN", "DASH") and _is_within_clause(clause, tokens, i):
            continue
        elif tag in _BOUNDARIES or (tag == "SLASH" and tags_of(tokens[i + 1 : i + 2]) & CHANGES):
            if clause.tokens or (tag == "STOP" if clause.label else clause.opener in _KEPT_OPENERS):
                clauses.append(clause := Clause(sentence, tag, [], opening=token.text))
            elif not clause.label and (tag != "AND" or not clause.opener):
                clause.opener, clause.opening = tag, token.text
        elif tag == "COLON":
            clause = _after_colon(clauses)
        elif tag in CHANGES and _changes_something_else(tokens, i):
            if clause.label or not tags_of(clause.tokens) <= _TIME | SUBJECTS:
                clauses.append(clause := Clause(sentence, "AND", []))
            clause.tokens.append(Token("WORD", tag, token.text))
        elif (tag in SUBJECTS or tag == "NEG") and _runs_on(clause, tokens, i):
            clauses.append(clause := Clause(sentence, "RUN_ON", [token]))
        else:
            clause.tokens.append(token)
    return _tagged(clauses)


def _tagged(clauses: list[Clause]) -> list[Clause]:
    for i, clause in enumerate(clauses):
        _carry_quit(clauses[i - 1], clause)
        clause.tags = tags_of(clause.label + clause.tokens)
    return clauses
