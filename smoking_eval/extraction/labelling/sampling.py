"""How many notes to label, and what interval they will give."""

import bisect
from collections.abc import Sequence

from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.selection import sample_order
from smoking_eval.run.formats import points
from smoking_eval.stats.intervals import clopper_pearson, margin_of

WIDEST = 0.5  # the score with the widest interval
_TYPICAL = 0.9


def draw(notes: Sequence[Note], size: int | None, seed: int) -> list[Note]:
    """The patients of `run --sample`, in the order drawn, so that unfinished work is a random sample too."""
    people = sample_order(list(dict.fromkeys(note.patient_id for note in notes)), seed)[:size]
    places = {person: place for place, person in enumerate(people)}
    drawn = (note for note in notes if note.patient_id in places)
    return sorted(drawn, key=lambda note: places[note.patient_id])


def size_for(margin: float) -> int:
    """The fewest patients that give this margin, whatever the score."""
    return bisect.bisect_left(range(10**8), True, 1, key=lambda size: margin_of(size, WIDEST) <= margin)


def expected_interval(patients: int) -> str:
    low, high = clopper_pearson(_TYPICAL * patients, patients)
    return (
        f"A score of {_TYPICAL:.0%} will have a 95% interval of about {points(low)}% to {points(high)}%."
        f" The widest, at a score of {WIDEST:.0%}, is +/-{points(margin_of(patients, WIDEST))} points."
    )
