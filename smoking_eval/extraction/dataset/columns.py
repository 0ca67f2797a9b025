"""Our column names, the other names that they go by, and the options that settle doubts."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction import review
from smoking_eval.extraction.notes import INPUTS
from smoking_eval.extraction.task import COMPLETE, Task
from smoking_eval.files.cells import squeezed
from smoking_eval.files.dates import Order
from smoking_eval.files.plain import one_line
from smoking_eval.run.gates import AMOUNTS

NOTE = "progress_note"
IDS = ("patient_id", "note_id")
USAGE = ("model", "input_tokens", "output_tokens", "usd", "latency_s", "error")
NOTE_COLUMNS = (*IDS, *INPUTS, NOTE)
# These give way to a task's field of the same name.
LIFE = ("birth_date", "death_date", "deceased")
# How OMOP and MIMIC give a birth date.
BIRTH_PARTS = ("year_of_birth", "month_of_birth", "day_of_birth", "anchor_year", "anchor_age")
# No field may be called so: these name columns that we read or write, and metrics.
RESERVED = (
    *NOTE_COLUMNS,
    *USAGE,
    *("provider", "trial", "outcome", "evidence", *review.COLUMNS),
    *(COMPLETE, "coverage", *AMOUNTS),
)

_ALIASES = {
    "patient_id": "mrn pat_id pt_id pat_mrn_id patient_mrn medical_record_number subject_id person_id "
    "patient_number participant_id",
    "note_id": "document_id doc_id",
    NOTE: "text note note_text clinical_note note_body note_content document_text report_text",
    "age": "age_years patient_age age_at_visit age_at_encounter",
    "sex": "patient_sex",
    "encounter_date": "note_date visit_date date_of_service service_date date_of_visit contact_date "
    "chart_date encounter_dt enc_date visit_dt note_dt dos",
    "birth_date": "dob date_of_birth birth_dt birthday patient_dob pat_dob patient_birth_date",
    "death_date": "dod date_of_death death_dt deceased_date",
    "deceased": "died dead is_deceased deceased_flag",
    "year_of_birth": "birth_year yob",
    "input_tokens": "prompt_tokens",
    "output_tokens": "completion_tokens",
    "usd": "cost_usd",
    "latency_s": "latency_seconds",
}
# OMOP has each of these beside the date alone.
_TIME_ALIASES = {
    "encounter_date": "note_datetime",
    "birth_date": "birth_datetime birth_dttm",
    "death_date": "death_datetime death_dttm deceased_datetime",
}
# These count only where no better name does.
_VAGUE_ALIASES = {
    "patient_id": "id patient record_id study_id",
    NOTE: "notes body content narrative",
    "sex": "gender",
    "encounter_date": "date",
}
# The first release did not read these, so they never displace a column that it did: see `Note.inferred`.
_LAST_ALIASES = {"encounter_date": "charttime", "sex": "gender_concept_id"}


@dataclass(frozen=True)
class ReadOptions:
    task: Task
    columns: Mapping[str, str] = field(default_factory=dict)  # our name -> theirs, or several joined by |
    date_order: Order | None = None
    private: bool = False  # no message holds a cell's text or an id
    encoding: str | None = None  # of the files that are not UTF-8 or UTF-16
    # How the run is scored, so that no warning advises what has been done.
    tolerance: float | None = None
    date_precision: str = "day"
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # column -> code -> meaning
    patients: Path | None = None
    by_patient: bool = False  # notes will be grouped by patient, so they need no distinct ids of their own
    mapped_elsewhere: frozenset[str] = frozenset()  # of `columns`, those that another file is known to have
    to_label: bool = False  # an answer key will refer to the notes, so they need ids
    labelled_only: bool = False  # notes and predictions that the answer key does not cover are left out


@dataclass(frozen=True)
class Layout:
    """The columns that one kind of file may have."""

    wanted: tuple[str, ...]
    needed: tuple[str, ...]  # a workbook's sheet with none of these is not the table
    # A file may hold right answers and predictions side by side, as `gold_grade` and `pred_grade`.
    marks: tuple[str, ...] = ()


NOTES = Layout((*NOTE_COLUMNS, *LIFE, *BIRTH_PARTS), (NOTE,))
PATIENTS = Layout(("patient_id", "sex", *LIFE, *BIRTH_PARTS), ("sex", *LIFE, *BIRTH_PARTS))
ENCOUNTERS = Layout(("patient_id", "encounter_date"), ())  # the `id` there is an encounter's


def key_layout(task: Task) -> Layout:
    answers = (*task.fields, *task.columns.accepted)
    return Layout((*NOTES.wanted, *answers, *task.decisions), answers, ("gold", "true"))


def predictions_layout(task: Task) -> Layout:
    return Layout((*IDS, *task.fields, *USAGE, *review.COLUMNS), tuple(task.fields), ("pred", "predicted"))


def audit_name(name: str) -> str:
    """The name under which a key's own column is kept: `Format Family` is `format_family`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).lower()).strip("_")


MAPPED, MARKED, EXACT, ALIAS, TIME, VAGUE, LAST = range(7)


def _our_names(task: Task) -> dict[str, str]:
    return {squeezed(name): name for name in (*key_layout(task).wanted, *USAGE, *review.COLUMNS)}


def _known_names(task: Task) -> dict[str, tuple[int, str]]:
    """A field called `date` or `gender` is no alias of an input, or a provider would be told the answer."""
    own = task.columns
    aliases = {
        squeezed(alias): (rank, ours)
        for rank, listed in (
            (LAST, _LAST_ALIASES),
            (TIME, _TIME_ALIASES),
            (VAGUE, {**_VAGUE_ALIASES, **own.vague_aliases}),
            (ALIAS, {**_ALIASES, **own.aliases}),
        )
        for ours, names in listed.items()
        if ours not in task.fields or ours not in NOTES.wanted
        for alias in names.split()
    }
    return aliases | {name: (EXACT, ours) for name, ours in _our_names(task).items()}


def parse_columns(specs: Sequence[str], task: Task) -> dict[str, str]:
    """The repeatable `--column OURS=THEIRS`. Files that differ may each have their own THEIRS."""
    columns: dict[str, str] = {}
    owners: dict[str, str] = {}
    problems = []
    our_names = _our_names(task)
    for spec in specs:
        left, _, right = (part.strip() for part in spec.partition("="))
        ours, theirs = (left, right) if squeezed(left) in our_names else (right, left)
        name = our_names.get(squeezed(ours))
        if not squeezed(left) or not squeezed(right):
            problems.append(f"--column {one_line(spec)}: write OURS=THEIRS, such as {NOTE}=report")
        elif name is None:
            listed = ", ".join(our_names.values())
            problems.append(f"--column {one_line(spec)}: neither name is one of ours: {listed}")
        elif (owner := owners.setdefault(squeezed(theirs), name)) != name:
            problems.append(f"--column {one_line(spec)}: that column is already given as {owner}")
        else:
            columns[name] = f"{columns[name]}|{theirs}" if name in columns else theirs
    if problems:
        raise InputError(*problems)
    return columns


class Vocabulary:
    """Tells which of the wanted columns a name stands for, and how surely."""

    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        wanted = set(layout.wanted)
        mapped = {
            squeezed(name): (MAPPED, ours)
            for ours, theirs in options.columns.items()
            for name in (theirs, *theirs.split("|"))
            if ours in wanted
        }
        known = {name: entry for name, entry in _known_names(options.task).items() if entry[1] in wanted}
        marked = {
            spelling: (MARKED, ours)
            for mark in layout.marks
            for name, (_, ours) in known.items()
            if ours in options.task.fields
            for spelling in (mark + name, name + mark)
        }
        self._names = marked | known | mapped

    def meaning(self, name: str) -> tuple[int, str] | None:
        """The rank of the name, lowest best, and our name for it."""
        return self._names.get(squeezed(name)) if len(name) <= 200 else None

    def count(self, names: Sequence[str]) -> int:
        return len({meaning[1] for meaning in map(self.meaning, names) if meaning})


def names_patient(name: str, options: ReadOptions) -> bool:
    return Vocabulary(Layout(("patient_id",), ()), options).meaning(name) is not None
