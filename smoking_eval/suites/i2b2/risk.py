"""The cardiac risk track, `cr`: which facts a document holds, wherever in it they stand."""

from pathlib import Path
from xml.etree.ElementTree import Element

from smoking_eval.suites.i2b2.documents import read_elements, to_tag
from smoking_eval.suites.i2b2.measures import Counts
from smoking_eval.suites.i2b2.track import NO_OFFSET, Annotations, Key, Spelling, Track, text_difference

SMOKER_STATUSES = ("current", "past", "ever", "never", "unknown")
TIMES = ("before DCT", "during DCT", "after DCT")
LONGEST_QUOTE = 500


class RiskTrack(Track):
    name = "cr"
    sections = ("Total",)
    primary = "Total"

    def read(self, path: Path) -> Annotations:
        text, elements = read_elements(path)
        tags: dict[Key, Element] = {}
        for element in elements:
            name, element.attrib = to_tag(element)
            get = element.get
            indicator = get("indicator", "")
            if not indicator and name == "FAMILY_HIST":
                indicator = "present" if _offsets(element) else "not present"
            spelling = (
                element.tag,
                get("time", ""),
                indicator,
                get("status", ""),
                get("type1", ""),
                get("type2", ""),
            )
            kind = self._spellings[spelling] if spelling in self._spellings else self._learn(path, spelling)
            if kind:
                tags.setdefault((kind, NO_OFFSET, NO_OFFSET), element)
        return Annotations(text, tags)

    def check_text(self, path: Path, text: str, gold_path: Path, gold_text: str) -> None:
        # The score does not depend on TEXT, so a file may leave it out; another note hints at a mix-up.
        if text and gold_text:
            self.warnings.append(text_difference(path, text, gold_path, gold_text))

    def count(self, gold: Annotations, system: Annotations) -> list[Counts]:
        found = len(gold.tags.keys() & system.tags.keys())
        return [(found, len(system.tags) - found, len(gold.tags) - found)]

    def quote(self, annotations: Annotations, key: Key) -> str:
        tag = annotations.tags[key]
        quotes = (evidence.get("text") or _span(annotations.text, evidence) for evidence in (tag, *tag))
        return "; ".join(dict.fromkeys(filter(None, quotes)))

    def _describe(self, path: Path, name: str, spelling: Spelling) -> tuple[str, str, tuple[str, ...]]:
        time, indicator, status, *drugs = (value.lower() for value in spelling[1:])
        if name == "SMOKER":
            self._expect(path, "SMOKER status", status, SMOKER_STATUSES)
            return status, "", (status,)
        if name == "FAMILY_HIST":
            return indicator, "", (indicator,)
        attribute, values = (
            ("type1", sorted(filter(None, drugs))) if name == "MEDICATION" else ("indicator", [indicator])
        )
        for needed, present in (("time", time), (attribute, any(values))):
            if not present:
                self._warn_once(path, f"a {name} tag has no `{needed}`, and is scored with an empty one")
        if time:
            self._expect(path, f"{name} time", time, TIMES)
        return " + ".join(values), time, (time, *values)

    def _expect(self, path: Path, subject: str, value: str, known: tuple[str, ...]) -> None:
        if value not in map(str.lower, known):
            self._warn_once(path, f"{subject} {value[:60]!r} is not one of {', '.join(known)}")


def _offsets(element: Element) -> tuple[int, int] | None:
    try:
        start, end = int(element.get("start", "")), int(element.get("end", ""))
    except ValueError:
        return None
    return None if NO_OFFSET in (start, end) else (start, end)


def _span(text: str, element: Element) -> str:
    start, end = _offsets(element) or (0, 0)
    return text[start : min(end, start + LONGEST_QUOTE)] if 0 <= start < end else ""
