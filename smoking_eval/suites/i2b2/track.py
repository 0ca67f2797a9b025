"""What the two tracks share: turning a file's tags into keys that can be compared as sets."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple
from xml.etree.ElementTree import Element

from smoking_eval.files.plain import one_line
from smoking_eval.suites.i2b2.filters import Filter
from smoking_eval.suites.i2b2.measures import Counts

RISK_FACTORS = ("DIABETES", "CAD", "HYPERTENSION", "HYPERLIPIDEMIA", "OBESE")
TAG_NAMES = {
    "cr": (*RISK_FACTORS, "MEDICATION", "SMOKER", "FAMILY_HIST"),
    # In the order of the official report. PHI has no section of its own.
    "phi": ("CONTACT", "NAME", "DATE", "AGE", "PROFESSION", "ID", "OTHER", "LOCATION", "PHI"),
}
NO_OFFSET = -1


class Kind:
    """A tag less its offsets. A track makes each kind once, so that identity, which is fast, is equality."""

    __slots__ = ("name", "position", "subtype", "time")

    def __init__(self, name: str, position: int, subtype: str, time: str) -> None:
        self.name = name
        self.position = position  # of the name in TAG_NAMES
        self.subtype = subtype  # the TYPE, indicator, status or drug types
        self.time = time

    @property
    def label(self) -> str:
        return f"{self.name}/{self.subtype}" if self.subtype else self.name


Key = tuple[Kind, int, int]  # with start and end
# A tag's name, then the attributes that a track compares, exactly as a file has them.
Spelling = tuple[str, ...]


class Annotations(NamedTuple):
    text: str
    tags: dict[Key, Element]  # in the order of the file


class Track(ABC):
    """One track's rules, for one run. It remembers what it has read, to give each warning once."""

    name: ClassVar[str]
    sections: ClassVar[tuple[str, ...]]
    primary: ClassVar[str]  # the section that compares whole keys

    def __init__(self, tag_filter: Filter, *, compat: bool) -> None:
        self.filter = tag_filter
        self.compat = compat
        self.warnings: list[str] = []
        self.matched_terms: set[str] = set()
        # Tags repeat a few hundred spellings, so each is checked and filtered once. None is not scored.
        self._spellings: dict[Spelling, Kind | None] = {}
        self._kinds: dict[tuple[str, str, str], Kind] = {}

    @abstractmethod
    def read(self, path: Path) -> Annotations:
        """The file's scored tags. Raises InputError."""

    @abstractmethod
    def check_text(self, path: Path, text: str, gold_path: Path, gold_text: str) -> None:
        """Act on a system file whose TEXT is not the gold's."""

    @abstractmethod
    def count(self, gold: Annotations, system: Annotations) -> list[Counts]:
        """One document's counts for each of `sections`."""

    @abstractmethod
    def quote(self, annotations: Annotations, key: Key) -> str:
        """The words of the note that a tag points to."""

    @abstractmethod
    def _describe(self, path: Path, name: str, spelling: Spelling) -> tuple[str, str, tuple[str, ...]]:
        """A tag's subtype and time, and the values, in lower case, that a filter can select it by."""

    def departures(self) -> list[str]:
        """Where the counts so far are not those of the official script."""
        return []

    def _learn(self, path: Path, spelling: Spelling) -> Kind | None:
        name, names = spelling[0].upper(), TAG_NAMES[self.name]
        kind = None
        if name in names:
            subtype, time, values = self._describe(path, name, spelling)
            matches = self.filter.matches(name, values, names)
            self.matched_terms |= matches
            if self.filter.keeps(matches):
                kind = self._kinds.setdefault(
                    (name, subtype, time), Kind(name, names.index(name), subtype, time)
                )
        elif not any(name in other for other in TAG_NAMES.values()):
            self._warn_once(path, f"<{one_line(spelling[0], 60)}> is not an i2b2 tag, and is not scored")
        self._spellings[spelling] = kind
        return kind

    def _warn_once(self, path: Path, fault: str) -> None:
        self.warnings.append(f"{path}: {fault} (later files with the same tag are not listed)")


def text_difference(path: Path, text: str, gold_path: Path, gold_text: str) -> str:
    if not text:
        return f"{path}: TEXT is missing or empty, unlike that of {gold_path}"
    pairs = enumerate(zip(text, gold_text, strict=False))
    offset = next((i for i, (ours, theirs) in pairs if ours != theirs), min(len(text), len(gold_text)))
    line = text.count("\n", 0, offset) + 1
    return f"{path}: TEXT differs from that of {gold_path}, first at offset {offset} (line {line} of TEXT)"
