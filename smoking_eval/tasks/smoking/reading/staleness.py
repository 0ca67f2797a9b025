"""Marks the clauses that are copied, old or said to be wrong, and those said to come from this visit."""

from msgspec import Struct, field

from smoking_eval.tasks.smoking.reading.clauses import ABOUT_SMOKING, SUBJECTS, Clause, tags_of
from smoking_eval.tasks.smoking.reading.tags import tag_set

_MARKERS = tag_set("STALE WRONG")
_STATUS_WORDS = ABOUT_SMOKING | tag_set("NEVER FORMER CURRENT QUIT")
_CONTENT = ABOUT_SMOKING | tag_set("QUIT NEVER")
_NOT_A_HABIT = tag_set("NEG NEVER EXPERIMENT FEW IF UNKNOWN PLAN")
_VERDICT = tag_set("THIS IS WAS IN WRONG")
_LONGEST_BLOCK = 1200  # characters


def _has_content(clause: Clause) -> bool:
    if not clause.ours or clause.tags.isdisjoint(_CONTENT):
        return False
    return any(token.tag in _STATUS_WORDS for token in clause.tokens)


def _speaks_now(clause: Clause) -> bool:
    """Whether a clause turns from an old entry to the patient: "but she reports", "he actually smokes"."""
    told = not clause.tags.isdisjoint(SUBJECTS) and ("REPORTS" in clause.tags or clause.opener != "WITH")
    return clause.opener == "BUT" or (told and clause.opener != "")


def _corrects(clause: Clause) -> bool:
    """As in "..., which is wrong: he smokes". What follows that colon is the correction."""
    label = tags_of(clause.label)
    looks_back = clause.opener == "WHICH" or not label.isdisjoint({"IS", "WAS"})
    return "WRONG" in label and label <= _VERDICT and looks_back and bool(clause.tokens)


def _mark_within(clauses: list[Clause], stale: bool) -> None:
    """Marks a sentence that has a marker. `stale` says whether it stands in an old block."""
    fresh = quoting = False
    for i, clause in enumerate(clauses):
        if clause.tags.isdisjoint(_MARKERS):
            if "FRESH" in clause.tags or (stale and i and not quoting and _speaks_now(clause)):
                stale, fresh = False, True
            clause.stale, clause.fresh = stale, fresh
            continue
        said_before = [other for other in clauses[:i] if _has_content(other)]
        clause.stale = True
        if said_before and _corrects(clause):
            said_before[-1].stale, said_before[-1].fresh = True, False
            clause.stale, clause.fresh = stale, fresh = False, True
        elif said_before and not _has_content(clause) and not (clause.label and clause.tokens == []):
            # "Never smoker (outdated)" looks back.
            said_before[-1].stale, said_before[-1].fresh = not said_before[-1].fresh, False
            stale, fresh = False, "WRONG" in clause.tags
        else:
            quoting = any(token.tag in _MARKERS for token in clause.label)
            stale, fresh = "WRONG" not in clause.tags or quoting, False


def _is_unsettled(tags: set[str]) -> bool:
    """Whether a sentence sets statuses side by side and says that none of them is known to be right."""
    return "UNSETTLED" in tags and "NEVER" in tags and not tags.isdisjoint({"CURRENT", "FORMER", "EVER"})


def _tells_of_smoking(clause: Clause) -> bool:
    told = not clause.tags.isdisjoint({"SMOKED", "SMOKES", "HAS_SMOKED"}) and not clause.tags.isdisjoint(
        SUBJECTS
    )
    return told and not clause.stale and clause.tags.isdisjoint(_NOT_A_HABIT)


class Staleness(Struct):
    """Follows copied blocks while a note is read in order."""

    line: int = -1  # a line whose label is stale
    paragraph: int = -1  # a paragraph whose heading is stale
    heading_end: int = 0
    next_is_wrong: bool = False  # after "the field below is outdated"
    never_fields: list[Clause] = field(default_factory=list)  # these are old once the note corrects them
    tells_of_smoking: bool = False
    corrects: bool = False

    def resolve(self, clauses: list[Clause], earlier: list[Clause]) -> None:
        """`earlier` holds the clauses of the sentence before, which "That is wrong." refers to."""
        sentence = clauses[0].sentence
        tags = set().union(*[clause.tags for clause in clauses])
        new_section = (
            clauses[0].label and "SECTION" in clauses[0].tags and sentence.start > self.heading_end + 3
        )
        if "END_COPY" in tags or new_section or ("FRESH" in tags and tags.isdisjoint(_MARKERS)):
            self.line = self.paragraph = -1
        stale = sentence.line == self.line or (
            sentence.paragraph == self.paragraph and sentence.start < self.heading_end + _LONGEST_BLOCK
        )
        if self.next_is_wrong and any(map(_has_content, clauses)):
            stale, self.next_is_wrong = stale or bool(clauses[0].label), False
        if _is_unsettled(tags):
            for clause in clauses:
                clause.ours = False
        elif tags.isdisjoint(_MARKERS) or "END_COPY" in tags:
            for clause in clauses:
                clause.stale, clause.fresh = stale, "FRESH" in tags
        else:
            _mark_within(clauses, stale)
            self._reach_out(clauses, earlier, any(map(_has_content, clauses)), "WRONG" in tags)
        self._overrule_fields(clauses, "WRONG" in tags)

    def _overrule_fields(self, clauses: list[Clause], wrong: bool) -> None:
        """Marks a "never" field as old when the note, however far from it, corrects it."""
        told = [clause for clause in clauses if clause.ours and _tells_of_smoking(clause)]
        self.never_fields += [clause for clause in clauses if clause.label and "NEVER" in clause.tags]
        self.tells_of_smoking |= bool(told)
        self.corrects |= wrong or any("FRESH" in clause.tags for clause in told)
        while self.never_fields and self.tells_of_smoking and self.corrects:
            self.never_fields.pop().stale = True

    def _reach_out(self, clauses: list[Clause], earlier: list[Clause], content: bool, wrong: bool) -> None:
        """Applies a marker to what stands beyond its sentence."""
        sentence = clauses[0].sentence
        if content:
            for clause in earlier if wrong and "above" in sentence.text else ():
                clause.stale |= bool(clause.label) and "NEVER" in clause.tags
            if clauses[-1].stale and any(clause.label and clause.tags & _MARKERS for clause in clauses[:2]):
                self.line = sentence.line
        elif wrong and ("below" in sentence.text.partition("see")[0] or sentence.text[-1] == ":"):
            self.next_is_wrong = True
        elif wrong and not any(clause.tags >= {"WORD", "STALE"} for clause in clauses[:1]):
            self.line = -1  # what follows "That is wrong." is the correction
            about_an_entry = any(clause.label or clause.stale for clause in earlier)
            for clause in earlier if about_an_entry else ():
                clause.stale = True
        elif sentence.text[-1] != "." or ("copied" in sentence.text and sentence.start == sentence.line):
            self.paragraph, self.heading_end = sentence.paragraph, sentence.end
