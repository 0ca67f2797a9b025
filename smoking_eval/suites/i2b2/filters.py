"""`--filter`, `--conjunctive` and `--invert`: which tags are scored."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from smoking_eval.errors import InputError


class Filter(NamedTuple):
    terms: tuple[str, ...] = ()  # with none, every tag is kept
    conjunctive: bool = False
    invert: bool = False

    def matches(self, name: str, values: Collection[str], tag_names: Collection[str]) -> set[str]:
        """The terms that a tag meets. One that names a tag is no value: OTHER is not LOCATION/OTHER."""
        return {
            term
            for term in self.terms
            if (term.upper() == name if term.upper() in tag_names else term.lower() in values)
        }

    def keeps(self, matches: set[str]) -> bool:
        if not self.terms:
            return True
        return (matches.issuperset(self.terms) if self.conjunctive else bool(matches)) != self.invert


def parse_filter(texts: Iterable[str], *, conjunctive: bool, invert: bool) -> Filter:
    """Each text is a list of tag names and attribute values, with commas between."""
    terms: list[str] = []
    for text in texts:
        found = [term.strip() for term in text.split(",") if term.strip()]
        if not found:
            raise InputError(f"the filter {text!r} is empty; give tag names or values, as in CAD,statin")
        terms += found
    return Filter(tuple(terms), conjunctive, invert)
