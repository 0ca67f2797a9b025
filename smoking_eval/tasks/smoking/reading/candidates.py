"""The values that a model may choose from: every reading that the note makes plausible, right or not."""

from collections.abc import Iterable
from itertools import takewhile

from smoking_eval.tasks.smoking.reading.clauses import ABOUT_SMOKING, Clause
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.result import Candidate

# A note with more keeps the likelier ones. Providers allow 255 options a question and 1,000 in all.
MOST = 24
_MOST_WITH_GUESSES = 16
_BEARS_ON_SMOKING = ABOUT_SMOKING | {"QUIT", "QUANTITY", "RESTART"}


def _bears_on_smoking(clause: Clause) -> bool:
    if clause.ours or not clause.tags.isdisjoint(_BEARS_ON_SMOKING):
        return True
    return "QUIT" in [token.value for token in clause.tokens]  # of something else, it seemed


def near_smoking(sentences: list[list[Clause]], widely: bool) -> list[Token]:
    """The tokens of every sentence about anyone's smoking or quitting, the patient's first.

    `widely` takes in the sentences around them too.
    """
    chosen = [c for clauses in sentences if widely or any(map(_bears_on_smoking, clauses)) for c in clauses]
    chosen.sort(key=lambda clause: not clause.ours)
    return [token for clause in chosen for token in clause.label + clause.tokens]


def shortlist(
    candidates: Iterable[Candidate], guesses: Iterable[Candidate]
) -> tuple[tuple[Candidate, ...], bool]:
    """The first few distinct values in ascending order, and whether any were left out.

    Guesses only fill a short list.
    """
    kept: dict[float | str, Candidate] = {}
    cut = False
    for candidate in candidates:
        if cut := len(kept) == MOST and candidate.value not in kept:
            break
        kept.setdefault(candidate.value, candidate)
    for guess in takewhile(lambda _: len(kept) < _MOST_WITH_GUESSES, guesses):
        kept.setdefault(guess.value, guess)
    return tuple(kept[value] for value in sorted(kept)), cut
