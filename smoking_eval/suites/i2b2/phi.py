"""The de-identification track, `phi`: which spans of a document are protected, and of what type."""

from pathlib import Path
from xml.etree.ElementTree import Element

from smoking_eval.errors import InputError
from smoking_eval.files.plain import one_line
from smoking_eval.suites.i2b2.documents import read_elements, to_tag
from smoking_eval.suites.i2b2.filters import Filter
from smoking_eval.suites.i2b2.measures import Counts
from smoking_eval.suites.i2b2.spans import Match, match_relaxed, match_strict, match_tokens
from smoking_eval.suites.i2b2.track import TAG_NAMES, Annotations, Key, Kind, Spelling, Track, text_difference

CATEGORIES = TAG_NAMES["phi"][:-1]
HIPAA_NAMES = ("AGE", "DATE")  # of any TYPE
HIPAA_TYPES = {
    "NAME": ("PATIENT",),
    "LOCATION": ("CITY", "STREET", "ZIP", "ORGANIZATION"),
    "CONTACT": ("PHONE", "FAX", "EMAIL"),
    "ID": ("SSN", "MEDICALRECORD", "HEALTHPLAN", "ACCOUNT", "LICENSE", "VEHICLE", "DEVICE", "BIOID", "IDNUM"),
}
LEFT_OUT_OFFICIALLY = "ID/IDNUM"
# Spans may overlap, so a small file could otherwise ask for billions of tokens.
MOST_CHARACTERS_TAGGED = 500_000


class PhiTrack(Track):
    name = "phi"
    sections = (
        *("Token", "Strict", "Relaxed", "HIPAA Token", "HIPAA Strict", "HIPAA Relaxed"),
        *("Binary Token", "Binary Strict", "Binary HIPAA Token", "Binary HIPAA Strict"),
        *(f"{category} {match}" for category in CATEGORIES for match in ("Token", "Strict")),
    )
    primary = "Strict"

    def __init__(self, tag_filter: Filter, *, compat: bool) -> None:
        super().__init__(tag_filter, compat=compat)
        self._hipaa: set[Kind] = set()

    def read(self, path: Path) -> Annotations:
        text, elements = read_elements(path)
        tags: dict[Key, Element] = {}
        misplaced = []
        tagged = 0
        for element in elements:
            get = element.get
            subtype, first, last = get("TYPE"), get("start"), get("end")
            if not (subtype and first and last):
                subtype, first, last = _in_any_case(element)
            spelling = (element.tag, subtype)
            kind = self._spellings[spelling] if spelling in self._spellings else self._learn(path, spelling)
            if not kind:
                continue
            try:
                start, end = int(first), int(last)
            except ValueError:
                start = end = -1
            if start < 0 or end < start:
                raise InputError(f"{path}: {_identify(element)} needs whole numbers with 0 <= start <= end")
            tagged += end - start
            if tagged > MOST_CHARACTERS_TAGGED:
                raise InputError(
                    f"{path}: its tags span more than the limit of {MOST_CHARACTERS_TAGGED:,} characters"
                )
            if end > len(text) or (get("text") != text[start:end] and _misquotes(element, text[start:end])):
                misplaced.append(element)
            tags[kind, start, end] = element
        if tags and not text:
            raise InputError(f"{path}: TEXT is missing or empty, so its offsets point at nothing")
        if misplaced:
            self.warnings.append(
                f"{path}: {_identify(misplaced[0])} does not point at its `text` in TEXT "
                f"({len(misplaced)} such in this file), and is scored as written. "
                "Offsets count characters, with each line end as one"
            )
        return Annotations(text, tags)

    def check_text(self, path: Path, text: str, gold_path: Path, gold_text: str) -> None:
        raise InputError(
            text_difference(path, text, gold_path, gold_text) + ", so offsets cannot be compared"
        )

    def count(self, gold: Annotations, system: Annotations) -> list[Counts]:
        strict = match_strict(gold.tags, system.tags)
        token = match_tokens(strict, gold.text)
        every = (token, strict, match_relaxed(strict, gold.tags, system.tags))
        hipaa = [match.only(self._hipaa) for match in every]
        counts = [match.counts() for match in (*every, *hipaa)]
        counts += [match.binary_counts() for match in (token, strict, *hipaa[:2])]
        for pair in zip(_by_category(token), _by_category(strict), strict=True):
            counts += pair
        return counts

    def quote(self, annotations: Annotations, key: Key) -> str:
        return annotations.text[key[1] : key[2]]

    def departures(self) -> list[str]:
        if any(kind.label == LEFT_OUT_OFFICIALLY for kind in self._hipaa):
            return [
                f"the HIPAA sections count {LEFT_OUT_OFFICIALLY} tags, which the official script leaves out"
            ]
        return []

    def _describe(self, path: Path, name: str, spelling: Spelling) -> tuple[str, str, tuple[str, ...]]:
        if not spelling[1]:
            self._warn_once(path, f"a {name} tag has no `TYPE`, and is scored with an empty one")
        return spelling[1].upper(), "", (spelling[1].lower(),)

    def _learn(self, path: Path, spelling: Spelling) -> Kind | None:
        kind = super()._learn(path, spelling)
        if kind is None or (self.compat and kind.label == LEFT_OUT_OFFICIALLY):
            return kind
        if kind.name in HIPAA_NAMES or kind.subtype in HIPAA_TYPES.get(kind.name, ()):
            self._hipaa.add(kind)
        return kind


def _by_category(match: Match) -> list[Counts]:
    columns = []
    for part in match:
        column = [0] * len(TAG_NAMES["phi"])
        for kind, _, _ in part:
            column[kind.position] += 1
        columns.append(column)
    found, extra, missed = columns
    return list(zip(found, extra, missed, strict=True))[: len(CATEGORIES)]


def _in_any_case(element: Element) -> tuple[str, str, str]:
    """Too slow for every tag, so only for one that lacks the corpus's own spelling."""
    get = to_tag(element).attributes.get
    return get("type", ""), get("start", ""), get("end", "")


def _misquotes(element: Element, span: str) -> bool:
    """XML turns the line ends in an attribute into spaces, so spacing does not count."""
    quoted = element.get("text")
    return bool(quoted and quoted.split() != span.split())


def _identify(element: Element) -> str:
    shown = " ".join(
        f'{name}="{element.get(name)}"' for name in ("id", "start", "end") if name in element.attrib
    )
    return one_line(f"<{element.tag} {shown}".rstrip() + ">", 120)
