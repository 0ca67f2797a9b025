"""What reading a note yields."""

from msgspec import Struct, field

from smoking_eval.run.records import Values


class Candidate(Struct, frozen=True):
    """A value that the note could support, and how it was derived."""

    value: float | str
    derivation: str


class Reading(Struct, frozen=True):
    """The rules' answer, and the wider set of values that a model may choose from."""

    values: Values  # all ten fields, consistent under the policy
    pack_years: tuple[Candidate, ...]  # ascending; serves the total and both bounds
    quit_dates: tuple[Candidate, ...]  # ascending
    evidence: tuple[tuple[int, int], ...]  # sorted character spans in the note's readable text
    cut: bool  # whether there were more candidates than are offered
    review_reasons: tuple[str, ...] = ()  # in fixed words, never the note's
    reader_reasons: tuple[str, ...] = ()  # those of them that are about this reading, not about the note
    confidence: dict[str, float] = field(default_factory=dict)  # by field
    packs_per_day: float | None = None  # the last rate documented; a range gives its middle
    # As given with the note, or else as its text says.
    age: int | None = None
    visit: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD
