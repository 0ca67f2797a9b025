"""Follows who is being spoken of: the patient, or someone else."""

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.clauses import ABOUT_SMOKING, CHANGES, LINKS, Clause, tags_of
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.tags import tag_set

_PREPOSITIONS = LINKS | tag_set("PER FOR TO FROM IN AT UNTIL")
_PREDICATES = ABOUT_SMOKING | CHANGES
_OWN_STATUS = tag_set("NEVER NEG FORMER CURRENT TOTAL")
_SPOUSES = ("husband", "wife", "boyfriend", "girlfriend")
_REFLEXIVES = {"himself": "m", "herself": "f", "personally": None, "personal": None}


def _is_subject(clause: Clause, tokens: list[Token], i: int) -> bool:
    """Whether the relative at `i` is the one who does something, and no mere informant or companion."""
    if tokens[i].value == "anyone":  # "screening is for adults who smoke"
        return True
    before = tags_of(tokens[max(i - 2, 0) : i])
    after = tokens[i + 1 : i + 4]
    if any(token.tag == "REPORTS" or token.value == "denies" for token in after[:2]):
        return tokens[i].text in ("mother", "mom") and "pregnan" in clause.sentence.text
    ahead = tags_of(after)
    if ahead & _PREDICATES and "PRONOUN" not in ahead and not before & LINKS and "PER" not in before:
        return True
    earlier = [token.tag for token in tokens[len(clause.label) : i]]
    if earlier[-2:] in (["PRONOUN", "WORD"], ["PATIENT", "WORD"]) and "WAS" not in ahead:
        return False  # "he lost his wife"
    if earlier[-1:] == ["WORD"] and tokens[i - 1].text.endswith("ing"):
        return False  # "while raising kids"
    listed = clause.opener == "WITH" or (clause.opener == "AND" and not after)
    return not listed and not before & (_PREPOSITIONS | {"AMOUNT", "IS", "NEG", "BORN"})


def _describes(clause: Clause, previous: Clause) -> bool:
    """As in "her husband, who smokes" and "her husband (2 ppd)"."""
    aside = clause.opener == "OPEN" and tags_of(previous.tokens[-1:]) == {"RELATIVE"}
    return clause.opener == "WHO" or (aside and previous.tags.isdisjoint({"PER", "QUIT"}))


class Subjects(Struct):
    sex: str | None  # the patient's
    relative: Token | None = None  # the last relative to be a subject
    anyone_named: bool = False
    about_relative: bool = False
    relative_smokes: bool = False
    in_passing: bool = False  # the relative came up in the middle of a list about the patient
    family_section: bool = False
    family_line: int | None = None  # set if the section began on its heading's line, and so ends with it

    def _means_relative(self, pronoun: Token, clause: Clause) -> bool:
        relative = self.relative
        if self.anyone_named and self.sex and pronoun.value not in (self.sex, None):
            return True
        if relative is None:
            return False
        if pronoun.value is None:
            return relative.value is None and self.relative_smokes
        if relative.value and relative.value != pronoun.value:
            return False
        if pronoun.value != self.sex if self.sex else relative.text in _SPOUSES:
            return True
        # It could be either of them.
        if relative.value is None or clause.tags & {"NEG", "NEVER", "REPORTS"} or clause.opener == "BUT":
            return False
        carries_on = self.about_relative and bool(clause.opener or self.family_section)
        return carries_on and (self.relative_smokes or "QUIT" not in clause.tags)

    def _returns_to_patient(self, clause: Clause) -> bool:
        if "SECTION" in clause.tags or any(token.tag in ("TOBACCO", "SMOKING") for token in clause.label):
            self.family_section = False
            return True
        if self.family_line not in (None, clause.sentence.line) or (
            clause.label and "RELATIVE" not in clause.tags
        ):
            self.family_section = False
        if any(token.value == "denies" for token in clause.tokens):
            return True
        if clause.opener == "STOP" and tags_of(clause.tokens[:1]) == {"PRONOUN"}:
            return False  # the pronoun settles it
        if clause.opener in ("", "STOP") and not self.family_section:
            return not (self.relative_smokes and clause.tags.isdisjoint(ABOUT_SMOKING))
        unnamed = not (self.relative or self.relative_smokes or self.family_section)
        if (
            unnamed
            and clause.opener in ("AND", "COMMA")
            and clause.tags.isdisjoint({"WAS", "IS", "SMOKED", "SMOKER"})
        ):
            return True  # "a family history of CAD and his own smoking"
        if unnamed and not self.anyone_named and clause.opener in ("AND", "COMMA", "WHO", "BUT"):
            return True  # "no family history of CAD, who is a smoker"
        if clause.opener == "THEN" and "RESTART" in clause.tags and not self.relative_smokes:
            return True  # only one who has smoked can relapse
        if clause.opener == "COMMA" and not (self.relative_smokes or self.family_section):
            # A list of facts about the patient: "widowed, wife died in 2012, quit smoking in 2014".
            return tags_of(clause.tokens[:1]) == {"QUIT"} or (self.in_passing and "SMOKED" not in clause.tags)
        return not clause.opener and not clause.tags.isdisjoint(_OWN_STATUS)

    def _scan(self, clause: Clause) -> None:
        tokens, was_relative = clause.label + clause.tokens, self.relative is not None
        for i, token in enumerate(tokens):
            if token.tag in _PREDICATES and i >= len(clause.label):
                after = [item.tag for item in tokens[i + 1 : i + 3]]
                self.about_relative |= after == ["IN", "RELATIVE"]
                self.about_relative |= after[:1] == ["RELATIVE"] and token.tag == "SMOKING"
                return
            if token.tag == "PATIENT":
                self.about_relative, self.relative = False, None
            elif token.tag == "PRONOUN":
                self.about_relative = self._means_relative(token, clause)
                self.relative = self.relative or (token if self.about_relative else None)
                if self.relative and self.relative.value in (token.value, None) and not self.about_relative:
                    self.relative = None
            elif token.tag == "RELATIVE" and _is_subject(clause, tokens, i):
                self.about_relative, self.relative, self.relative_smokes = True, token, False
                self.in_passing = clause.opener == "COMMA" and not was_relative

    def follow(self, clause: Clause, previous: Clause | None) -> None:
        if "PATIENT" in clause.tags and any(token.text in _REFLEXIVES for token in clause.tokens):
            sexes = {_REFLEXIVES.get(token.text) for token in clause.tokens} - {None, self.sex}
            self.about_relative &= bool(self.sex and sexes)  # "his wife quit smoking herself"
            return
        if previous and "RELATIVE" in previous.tags and _describes(clause, previous):
            self.relative = [t for t in previous.label + previous.tokens if t.tag == "RELATIVE"][-1]
            self.about_relative = True
        elif "FAMILY" in clause.tags:
            self.about_relative, self.family_section = True, "FAMILY" in tags_of(clause.label)
            self.family_line = clause.sentence.line if clause.tokens else None
            self.anyone_named |= "RELATIVE" in clause.tags
            return
        elif (self.about_relative or self.family_section) and self._returns_to_patient(clause):
            self.about_relative = False
        self.anyone_named |= "RELATIVE" in clause.tags
        if self.anyone_named or self.about_relative:
            self._scan(clause)
