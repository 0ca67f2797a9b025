"""Scores systems against the gold files, holding one document in memory at a time."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from smoking_eval.errors import InputError
from smoking_eval.suites.i2b2.documents import read_elements
from smoking_eval.suites.i2b2.filters import Filter
from smoking_eval.suites.i2b2.measures import Counts, Summary, pool, summarize
from smoking_eval.suites.i2b2.pairing import Files, Pairing, pair_files
from smoking_eval.suites.i2b2.phi import PhiTrack
from smoking_eval.suites.i2b2.risk import RiskTrack
from smoking_eval.suites.i2b2.track import NO_OFFSET, TAG_NAMES, Annotations, Key, Track

TRACKS: dict[str, type[Track]] = {"cr": RiskTrack, "phi": PhiTrack}
FALSE_POSITIVE = "false positive"
FALSE_NEGATIVE = "false negative"


class Settings(NamedTuple):
    systems: Sequence[Path]
    gold: Path
    track: str | None = None  # None tells it from the gold files
    filter: Filter = Filter()
    compat: bool = False
    compat_flag: str = "--compat"  # as warnings name it


class Mistake(NamedTuple):
    error: str  # FALSE_POSITIVE or FALSE_NEGATIVE
    tag: str  # "NAME/DOCTOR", "CAD/event"
    time: str | None
    start: int | None
    end: int | None
    text: str


class DocumentScore(NamedTuple):
    name: str
    missing: bool  # the system has no file for it
    counts: list[Counts]  # for each section
    # These two are of the primary section, and empty unless detail was asked for.
    mistakes: list[Mistake]
    by_tag: dict[str, Counts]


class SystemScore(NamedTuple):
    name: str
    documents: list[DocumentScore]
    sections: dict[str, Summary]

    def by_tag(self) -> dict[str, Counts]:
        """Counts for each tag name, each followed by those of its subtypes."""
        rows = defaultdict(list)
        for document in self.documents:
            for label, counts in document.by_tag.items():
                name, _, subtype = label.partition("/")
                rows[name].append(counts)
                if subtype and subtype != name:
                    rows[label].append(counts)
        return {label: pool(rows[label]) for label in sorted(rows)}


class Scores(NamedTuple):
    settings: Settings
    track: Track
    systems: list[SystemScore]
    warnings: list[str]  # never hold note text


def score(settings: Settings, *, detail: bool = False) -> Scores:
    """Raises InputError with every file that cannot be scored."""
    pairing = pair_files(settings.systems, settings.gold)
    track = TRACKS[_choose_track(settings, pairing.gold)](settings.filter, compat=settings.compat)
    documents: dict[str, list[DocumentScore]] = {name: [] for name in pairing.systems}
    problems: list[str] = []
    for document, gold_path in pairing.gold.items():
        paths = {name: files.get(document) for name, files in pairing.systems.items()}
        if settings.compat:
            paths = {name: path for name, path in paths.items() if path}
        gold = _read(track, gold_path, problems) if paths else None
        for name, path in paths.items():
            system = _read(track, path, problems) if path else None
            if gold is None or (path and system is None):
                continue
            if path and system and system.text != gold.text:
                try:
                    track.check_text(path, system.text, gold_path, gold.text)
                except InputError as error:
                    problems += error.problems
            documents[name].append(_score_document(track, document, gold, system, detail))
    if problems:
        raise InputError(*problems)
    systems = [score_system(track, name, scored) for name, scored in documents.items()]
    return Scores(settings, track, systems, _warnings(track, pairing, settings.compat_flag))


def _choose_track(settings: Settings, gold: Files) -> str:
    """Refuses gold files of the other track, on which every system would score 0 with no cause shown."""
    present: set[str] = set()
    for path in gold.values():
        try:
            names = {element.tag.upper() for element in read_elements(path)[1]}
        except InputError:
            continue  # scoring reports it, along with every other bad file
        present.update(track for track, known in TAG_NAMES.items() if names.intersection(known))
        if settings.track in present or (present and not settings.track):
            break
    if settings.track is None:
        # The corpus's cardiac risk files also mark PHI, while its de-identification files mark nothing else.
        return "phi" if present == {"phi"} else "cr"
    if present and settings.track not in present:
        raise InputError(f"{settings.gold}: has no `{settings.track}` tags, only those of `{present.pop()}`")
    return settings.track


def _read(track: Track, path: Path, problems: list[str]) -> Annotations | None:
    try:
        return track.read(path)
    except InputError as error:
        problems += error.problems
        return None


def _score_document(
    track: Track, name: str, gold: Annotations, given: Annotations | None, detail: bool
) -> DocumentScore:
    system = given or Annotations(gold.text, {})
    result = DocumentScore(name, given is None, track.count(gold, system), [], {})
    if not detail:
        return result
    for key in sorted(gold.tags | system.tags, key=lambda key: (key[1:], key[0].label, key[0].time)):
        wanted, found = key in gold.tags, key in system.tags
        tp, fp, fn = result.by_tag.get(key[0].label, (0, 0, 0))
        result.by_tag[key[0].label] = (tp + (wanted and found), fp + (not wanted), fn + (not found))
        if not found:
            result.mistakes.append(_mistake(FALSE_NEGATIVE, key, track.quote(gold, key)))
        elif not wanted:
            result.mistakes.append(_mistake(FALSE_POSITIVE, key, track.quote(system, key)))
    return result


def _mistake(error: str, key: Key, text: str) -> Mistake:
    kind, start, end = key
    if start == NO_OFFSET:
        return Mistake(error, kind.label, kind.time or None, None, None, text)
    return Mistake(error, kind.label, None, start, end, text)


def score_system(track: Track, name: str, documents: list[DocumentScore]) -> SystemScore:
    columns = zip(*(document.counts for document in documents), strict=True)
    return SystemScore(name, documents, dict(zip(track.sections, map(summarize, columns), strict=True)))


def _warnings(track: Track, pairing: Pairing, compat_flag: str) -> list[str]:
    warnings = [*pairing.warnings, *track.warnings]
    departures = track.departures()
    outcome = "it is skipped" if track.compat else "all its tags count as missed"
    missing = [
        f"{path}: {f'system {name}' if name else 'the system'} has no file for {document}, so {outcome}"
        for name, files in pairing.systems.items()
        for document, path in pairing.gold.items()
        if document not in files
    ]
    warnings += missing
    if missing and not track.compat:
        departures.append("gold files with no system file are scored, which the official script skips")
    warnings += [f"{departure}; {compat_flag} gives its numbers" for departure in departures]
    if track.filter.terms:
        unmatched = (term for term in track.filter.terms if term not in track.matched_terms)
        warnings += [f"no gold or system tag has the filter's name or value {term!r}" for term in unmatched]
    elif track.filter.conjunctive or track.filter.invert:
        warnings.append("there is no filter to join or invert, so every tag is scored")
    return warnings
