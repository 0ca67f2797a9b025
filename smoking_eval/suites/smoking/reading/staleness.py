"""Marks the clauses that are copied, old or said to be wrong, and those said to come from this visit."""

from dataclasses import dataclass

from smoking_eval.suites.smoking.reading.clauses import ABOUT_SMOKING, Clause

_MARKERS = frozenset({"STALE", "WRONG"})
_STATUS_WORDS = ABOUT_SMOKING | {"NEVER", "FORMER", "CURRENT", "QUIT"}
_LONGEST_BLOCK = 1200  # characters


def _has_content(clause: Clause) -> bool:
    return clause.ours and any(token.tag in _STATUS_WORDS for token in clause.tokens)


@dataclass
class Staleness:
    """Follows copied blocks while a note is read in order."""

    line: int = -1  # a line whose label is stale
    paragraph: int = -1  # a paragraph whose heading is stale
    block_end: int = 0

    def resolve(self, clauses: list[Clause], earlier: list[Clause]) -> None:
        """`earlier` holds the clauses of the sentence before, which "That is wrong." refers to."""
        sentence = clauses[0].sentence
        tags = set().union(*(clause.tags for clause in clauses))
        if tags & {"END_COPY", "FRESH"} or (
            clauses[0].label
            and "SECTION" in clauses[0].tags
            and sentence.start > self.block_end - _LONGEST_BLOCK + 3
        ):
            self.line = self.paragraph = -1
        stale = sentence.line == self.line or (
            sentence.paragraph == self.paragraph and sentence.start < self.block_end
        )
        if tags.isdisjoint(_MARKERS) or "END_COPY" in tags:
            for clause in clauses:
                clause.stale, clause.fresh = stale, "FRESH" in tags
            return
        self._within(clauses, stale)
        if any(_has_content(clause) for clause in clauses):
            if clauses[-1].stale and any(clause.label and clause.tags & _MARKERS for clause in clauses[:2]):
                self.line = sentence.line
        elif "WRONG" in tags and "below" not in sentence.text.partition("see")[0]:
            for clause in earlier:
                clause.stale = True
        elif sentence.text[-1] != "." or ("copied" in sentence.text and sentence.start == sentence.line):
            self.paragraph, self.block_end = sentence.paragraph, sentence.end + _LONGEST_BLOCK

    @staticmethod
    def _within(clauses: list[Clause], stale: bool) -> None:
        fresh = False
        for i, clause in enumerate(clauses):
            reported = "REPORTS" in clause.tags and not clause.tags.isdisjoint({"PATIENT", "PRONOUN"})
            if clause.tags.isdisjoint(_MARKERS):
                if "FRESH" in clause.tags or (stale and i and (clause.opener == "BUT" or reported)):
                    stale, fresh = False, True
                clause.stale, clause.fresh = stale, fresh
                continue
            said_before = [other for other in clauses[:i] if _has_content(other)]
            clause.stale = True
            if said_before and not _has_content(clause) and not clause.label:
                # "Never smoker (outdated)" looks back.
                said_before[-1].stale, said_before[-1].fresh = not said_before[-1].fresh, False
                stale, fresh = False, "WRONG" in clause.tags
            else:
                stale, fresh = "WRONG" not in clause.tags or bool(clause.label), False
