"""Accuracy by sex, age band and the key's categorical audit columns."""

import functools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.labelling.provenance import is_provenance
from smoking_eval.extraction.summary.clusters import shares
from smoking_eval.run.records import Record
from smoking_eval.stats.shares import Score

SEX, AGE_BAND = "sex", "age_band"
BLANK = "(none)"
MOST_VALUES = 100
LONGEST_VALUE = 60
# Known to quote the note, however short or repetitive they are.
_FREE_TEXT = ("evidence", "comment", "quote", "snippet", "excerpt")

# name -> the oldest age in it, youngest band first
AgeBands = Mapping[str, float]


class GroupScore(Score, kw_only=True):
    """The `complete` score of a group."""

    wrong_fields: dict[str, int]


# column -> group -> its score
Subgroups = dict[str, dict[str, GroupScore]]


def subgroup_columns(records: Sequence[Record], cluster_by: str | None) -> list[str]:
    """The columns that sort these notes into groups."""
    notes = list({record.patient_id: record for record in records}.values())
    known = [name for name, given in ((SEX, "sex"), (AGE_BAND, "age")) if _any_input(notes, given)]
    audit = dict.fromkeys(name for note in notes for name in note.audit if name not in known)
    return known + [name for name in audit if _categorical(notes, name, chosen=name == cluster_by)]


def groups_of(record: Record, column: str, bands: AgeBands) -> Sequence[str]:
    """The groups of one column that hold this record: several when its cell lists `;` tags."""
    if column == SEX and record.inputs.get("sex") is not None:
        return (str(record.inputs["sex"]),)
    if column == AGE_BAND and (age := record.inputs.get("age")) is not None:
        return (next((name for name, oldest in bands.items() if age <= oldest), BLANK),)
    return _tags(record.audit.get(column, "")) or (BLANK,)


def subgroups(
    cases: Sequence[Case], columns: Sequence[str], fields: Sequence[str], bands: AgeBands
) -> Subgroups:
    result = {}
    for column in columns:
        groups = defaultdict(list)
        for case in cases:
            for name in groups_of(case.record, column, bands):
                groups[name].append(case)
        ordered = sorted(groups, key=lambda name: (name == BLANK, bands.get(name, 0), name))
        result[column] = {name: _score(groups[name], fields) for name in ordered}
    return result


def _score(cases: Sequence[Case], fields: Sequence[str]) -> GroupScore:
    counts = Counter([mistake.field for case in cases for mistake in case.mistakes])
    wrong = {name: counts[name] for name in fields if name in counts}
    score = shares(cases, ["complete"])["complete"]
    return GroupScore(score.correct, score.total, score.value, score.ci95, wrong_fields=wrong)


def _any_input(notes: Sequence[Record], name: str) -> bool:
    return any(note.inputs.get(name) is not None for note in notes)


@functools.lru_cache(maxsize=1024)
def _tags(cell: str) -> tuple[str, ...]:
    return tuple(sorted({tag for part in cell.split(";") if (tag := part.strip())}))


def _categorical(notes: Sequence[Record], column: str, *, chosen: bool) -> bool:
    cells = Counter(note.audit.get(column, "") for note in notes)
    tags = {tag for cell in cells for tag in _tags(cell)}
    if not 0 < len(tags) <= MOST_VALUES:
        return False
    if chosen:
        return True
    if is_provenance(column):
        return False
    if any(word in column.lower() for word in _FREE_TEXT) or max(map(len, tags)) > LONGEST_VALUE:
        return False
    # Categories repeat; identifiers, measurements and remarks do not.
    return 2 * len(tags) <= sum(count * len(_tags(cell)) for cell, count in cells.items())
