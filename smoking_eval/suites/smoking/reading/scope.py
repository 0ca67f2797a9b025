"""Decides whose habit and which substance each clause is about, and what negation or advice reaches it."""

from dataclasses import dataclass

from smoking_eval.suites.smoking.reading.clauses import (
    ABOUT_SMOKING,
    CHANGES,
    CIGARETTE_WORDS,
    LINKS,
    OTHER_SUBSTANCES,
    SMOKE_WORDS,
    Clause,
)
from smoking_eval.suites.smoking.reading.lexicon import Token

_PREPOSITIONS = LINKS | {"PER", "FOR", "TO", "FROM", "IN", "AT", "UNTIL"}
_PREDICATES = ABOUT_SMOKING | CHANGES
_BEFORE_PRODUCT = frozenset({"AMOUNT", "HABIT", "WORD", "VAGUE", "COUNT", "HEDGE", "FRACTION"})
# A clause with one of these says something of its own, so it is no mere item in a list.
_STATEMENTS = CHANGES | {
    *(
        "SMOKES",
        "HAS_SMOKED",
        "SMOKED",
        "SMOKER",
        "RATE",
        "TOTAL",
        "QUANTITY",
        "DURATION",
        "POINT",
        "YES",
        "IS",
    ),
    *(
        "WAS",
        "REPORTS",
        "PRONOUN",
        "PATIENT",
        "HABIT",
        "FORMER",
        "CURRENT",
        "PLAN",
        "ABSTINENT",
        "DEPENDENCE",
    ),
}
_LIST_OPENERS = ("COMMA", "AND")
_SPOUSES = ("husband", "wife", "boyfriend", "girlfriend")


def _names_other_product(tokens: list[Token], i: int) -> bool:
    """Whether the smoking word at `i` is about something else: "smokes a cigar", "marijuana smoker"."""
    if i and tokens[i - 1].tag == "INHALED":
        return True
    for token in tokens[i + 1 : i + 5]:
        if token.tag not in _BEFORE_PRODUCT:
            return token.tag == "INHALED"
    return False


def _substance(clause: Clause) -> str | None:
    """ "cigarettes", "inhaled" (another thing that is smoked), "other", or None if it names none."""
    tags = clause.tags
    other = "inhaled" if "INHALED" in tags else "other" if "OTHER" in tags else None
    if other is None:
        named = not tags.isdisjoint(ABOUT_SMOKING) or any(token.tag == "QUANTITY" for token in clause.tokens)
        return "cigarettes" if named else None
    label = {token.tag for token in clause.label}
    if label & OTHER_SUBSTANCES and not label & ABOUT_SMOKING:
        return (
            "cigarettes"
            if tags & {"CIGARETTE", "TOTAL"} and "secondhand" not in clause.label[0].text.replace(" ", "")
            else other
        )
    if label & ABOUT_SMOKING and not tags & {"NEG", "NEVER", "RATE", "TOTAL"}:
        clause_names = {token.tag for token in clause.tokens}
        if not clause_names & ABOUT_SMOKING:
            return other
        tags = clause_names
    if not tags.isdisjoint(CIGARETTE_WORDS):
        return "cigarettes"
    tokens = clause.tokens + clause.label
    ours = any(
        token.tag in SMOKE_WORDS and not _names_other_product(tokens, i) for i, token in enumerate(tokens)
    )
    return "cigarettes" if ours else other


def _is_plain(clause: Clause) -> bool:
    """Whether a clause that names no substance can be taken to go on about the last one."""
    if "WORD" not in clause.tags and "AID" not in clause.tags:
        return True
    tokens = clause.label + clause.tokens
    for i, token in enumerate(tokens):
        if token.tag == "QUIT" and (
            token.value != "weak"
            or all(t.tag != "WORD" for t in tokens[:i])
            or tokens[i - 1].tag == "PRONOUN"
        ):
            return True
        if token.tag in ("RESTART", "START", "CHANGE", "BREAK", "EXCEPT", "ABSTINENT") and all(
            t.tag not in ("WORD", "AID") for t in tokens[: i + 2]
        ):
            return True
    return (
        bool(clause.label)
        and all(token.tag != "WORD" for token in clause.label)
        and not clause.tags.isdisjoint(CHANGES)
    )


@dataclass
class Scope:
    """What carries over from clause to clause while a note is read in order."""

    sex: str | None
    topic: str | None = None
    relative: Token | None = None  # the last relative to be a subject
    about_relative: bool = False
    relative_smokes: bool = False
    family_section: bool = False

    def forget(self) -> None:
        self.topic = self.relative = None
        self.about_relative = self.family_section = self.relative_smokes = False

    def _means_relative(self, pronoun: Token, clause: Clause) -> bool:
        relative = self.relative
        if relative is None or (relative.value and pronoun.value and relative.value != pronoun.value):
            return False
        if pronoun.value is None:
            return relative.value is None and self.relative_smokes
        if self.sex:
            if pronoun.value != self.sex:
                return True
        elif relative.text in _SPOUSES:
            return True
        # It could be either of them.
        if relative.value is None or clause.tags & {"NEG", "NEVER", "REPORTS"} or clause.opener == "BUT":
            return False
        return (
            bool(clause.opener)
            and self.about_relative
            and (self.relative_smokes or "QUIT" not in clause.tags)
        )

    def _subject(self, clause: Clause, previous: Clause | None) -> None:
        tokens = clause.label + clause.tokens
        if any(token.text in ("himself", "herself", "personally") for token in tokens):
            self.about_relative = False
            return
        if clause.opener == "WHO" and previous and "RELATIVE" in previous.tags:
            self.relative = [token for token in previous.label + previous.tokens if token.tag == "RELATIVE"][
                -1
            ]
            self.about_relative = True
        elif "FAMILY" in clause.tags:
            self.about_relative, self.family_section = True, bool(clause.label)
            return
        elif self._returns_to_patient(clause):
            self.about_relative = False
        for i, token in enumerate(tokens):
            if token.tag in _PREDICATES and i >= len(clause.label):
                after = [item.tag for item in tokens[i + 1 : i + 3]]
                self.about_relative |= after == ["IN", "RELATIVE"] or (
                    after[:1] == ["RELATIVE"] and token.tag == "SMOKING"
                )
                if token.tag != "SMOKING" or after[:1] != ["RELATIVE"]:
                    break
            elif token.tag == "PATIENT":
                self.about_relative, self.relative = False, None
            elif token.tag == "PRONOUN":
                self.about_relative = self._means_relative(token, clause)
                self.relative = self.relative if self.about_relative else None
            elif token.tag == "RELATIVE" and self._is_subject(clause, tokens, i):
                self.about_relative, self.relative, self.relative_smokes = True, token, False

    def _returns_to_patient(self, clause: Clause) -> bool:
        if "SECTION" in clause.tags or any(token.tag in ("TOBACCO", "SMOKING") for token in clause.label):
            self.family_section = False
            return True
        if any(token.value == "denies" for token in clause.tokens):
            return True
        if clause.opener in ("", "STOP") and not self.family_section:
            follows_on = self.relative_smokes and clause.tags.isdisjoint(ABOUT_SMOKING)
            return not follows_on
        return not clause.opener and not clause.tags.isdisjoint(
            {"NEVER", "NEG", "FORMER", "CURRENT", "TOTAL"}
        )

    @staticmethod
    def _is_subject(clause: Clause, tokens: list[Token], i: int) -> bool:
        before = {token.tag for token in tokens[max(i - 2, 0) : i]}
        after = tokens[i + 1 : i + 4]
        if any(token.tag == "REPORTS" or token.value == "denies" for token in after[:2]):
            return False
        speaks_of_smoking = any(token.tag in _PREDICATES for token in after) and all(
            t.tag != "PRONOUN" for t in after
        )
        if speaks_of_smoking and not before & LINKS and "PER" not in before:
            return True
        listed = clause.opener in ("WITH", "AND") and not after
        return (
            not listed and clause.opener != "WITH" and not before & (_PREPOSITIONS | {"AMOUNT", "IS", "NEG"})
        )

    def resolve(self, clauses: list[Clause], distance: int) -> None:
        """Fills in `ours`, `negated` and `planned` for a sentence `distance` after the last about smoking."""
        previous = None
        outside: tuple[str | None, bool] | None = None
        drifted = distance > 1 and not clauses[0].label
        for clause in clauses:
            if clause.opener == "OPEN":
                outside = self.topic, self.about_relative
            elif clause.opener == "CLOSE" and outside:
                self.topic, self.about_relative = outside if outside[0] else (self.topic, outside[1])
            if "SECTION" in clause.tags and clause.label:
                self.topic = None
            if (
                self.topic is None
                and any(t.tag == "QUIT" and t.value is None for t in clause.tokens)
                and "WORD" not in clause.tags
                and "POINT" in clause.tags
            ):
                self.topic = "cigarettes"  # with nothing else in view, "quit in 2010" is about smoking
            self._subject(clause, previous)
            substance = _substance(clause)
            bare_verb = clause.tags.isdisjoint(
                CIGARETTE_WORDS | {"SMOKER", "SMOKING", "NEVER", "NEG", "QUIT"}
            )
            if (
                substance == "cigarettes"
                and previous
                and self.topic == "inhaled"
                and bare_verb
                and not clause.label
                and clause.opener != "STOP"
            ):
                substance = "inhaled"
            denied_aside = (
                substance != "cigarettes"
                and not clause.label
                and "NEG" in clause.tags
                and self.topic == "cigarettes"
                and clause.opener
            )
            if substance and not denied_aside:
                self.topic = substance
            # After "has had a cough, started 3 days ago", only a plain "quit" returns to smoking.
            plain = (
                substance is None
                and _is_plain(clause)
                and (
                    not drifted
                    or any(
                        t.tag == "QUIT"
                        and (
                            t.value != "weak" or "PRONOUN" in clause.tags or clause.opener in ("AND", "THEN")
                        )
                        for t in clause.tokens + clause.label
                    )
                    or "RESTART" in clause.tags
                    or (clause.opener in ("THEN", "EARLIER") and bool(previous))
                )
            )
            smoking = substance == "cigarettes" or (plain and self.topic == "cigarettes")
            if smoking:
                drifted = False
            elif "WORD" in clause.tags and clause.opener != "OPEN":
                drifted = True
            self.relative_smokes |= smoking and self.about_relative
            clause.ours = smoking and not self.about_relative
            if previous:
                _carry_over(previous, clause)
            previous = clause


def _carry_over(previous: Clause, clause: Clause) -> None:
    if clause.opener not in _LIST_OPENERS or clause.label:
        return
    statements = clause.tags & _STATEMENTS
    denial = previous.negated or any(
        token.tag in ("NEG", "NEVER") and i + 1 < len(previous.tokens)
        for i, token in enumerate(previous.tokens)
    )
    in_list = "OR" in clause.tags and statements <= {"FORMER", "CURRENT", "HABIT", "DEPENDENCE"}
    clause.negated = denial and (not statements or in_list)
    advice = previous.planned or not previous.tags.isdisjoint({"PLAN", "IF"})
    clause.planned = advice and statements <= {"QUIT", "CHANGE", "ABSTINENT"}
