"""Our column names, the other names that they go by, and the options that settle doubts."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from smoking_eval.errors import InputError
from smoking_eval.extraction.notes import INPUTS
from smoking_eval.files.dates import Order
from smoking_eval.files.plain import one_line
from smoking_eval.tasks.smoking.fields import FIELDS, GUIDELINES

NOTE = "progress_note"
IDS = ("patient_id", "note_id")
RANGES = ("pack_years_min", "pack_years_max", "quit_year_min", "quit_year_max")
USAGE = ("model", "input_tokens", "output_tokens", "usd", "latency_s", "error")

NOTE_COLUMNS = (*IDS, *INPUTS, NOTE)
KEY_COLUMNS = (*NOTE_COLUMNS, *FIELDS, *RANGES, *GUIDELINES)
PREDICTION_COLUMNS = (*IDS, *FIELDS, *USAGE)
OURS = (*KEY_COLUMNS, *USAGE)

_ALIASES = {
    "patient_id": "mrn pat_id pt_id pat_mrn_id patient_mrn medical_record_number subject_id person_id "
    "patient_number participant_id",
    "note_id": "document_id doc_id",
    NOTE: "text note note_text clinical_note note_body note_content document_text report_text",
    "age": "age_years patient_age age_at_visit age_at_encounter",
    "sex": "patient_sex",
    "encounter_date": "note_date visit_date date_of_service service_date date_of_visit contact_date "
    "chart_date note_datetime encounter_dt enc_date visit_dt note_dt dos",
    "smoking_status": "smoker_status smoke_status tobacco_status",
    "pack_years": "pack_year pack_yrs pk_yrs total_pack_years",
    "quit_date": "date_quit quit_dt smoking_quit_date cessation_date",
    "input_tokens": "prompt_tokens",
    "output_tokens": "completion_tokens",
    "usd": "cost_usd",
    "latency_s": "latency_seconds",
}
# These count only where no better name does.
_VAGUE_ALIASES = {
    "patient_id": "id patient record_id study_id",
    NOTE: "notes body content narrative",
    "sex": "gender",
    "encounter_date": "date",
    "smoking_status": "status smoking",
    "quit_date": "quit_year year_quit",
}
# A file may hold right answers and predictions side by side, as `gold_pack_years` and `pred_pack_years`.
_MARKS = {KEY_COLUMNS: ("gold", "true"), PREDICTION_COLUMNS: ("pred", "predicted")}


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # our name -> theirs, or several joined by |
    date_order: Order | None = None
    private: bool = False  # no message holds a cell's text or an id
    encoding: str | None = None  # of the files that are not UTF-8 or UTF-16


def squeezed(name: str) -> str:
    """`Patient ID`, `patientId` and `patient_id` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def audit_name(name: str) -> str:
    """The name under which a key's own column is kept: `Format Family` is `format_family`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).lower()).strip("_")


_OUR_NAMES = {squeezed(name): name for name in OURS}
MAPPED, MARKED, EXACT, ALIAS, VAGUE = range(5)
_KNOWN = {name: (EXACT, ours) for name, ours in _OUR_NAMES.items()} | {
    squeezed(alias): (rank, ours)
    for rank, aliases in ((ALIAS, _ALIASES), (VAGUE, _VAGUE_ALIASES))
    for ours, names in aliases.items()
    for alias in names.split()
}


def parse_columns(specs: Sequence[str]) -> dict[str, str]:
    """The repeatable `--column OURS=THEIRS`. Files that differ may each have their own THEIRS."""
    columns: dict[str, str] = {}
    owners: dict[str, str] = {}
    problems = []
    for spec in specs:
        left, _, right = (part.strip() for part in spec.partition("="))
        ours, theirs = (left, right) if squeezed(left) in _OUR_NAMES else (right, left)
        name = _OUR_NAMES.get(squeezed(ours))
        if not squeezed(left) or not squeezed(right):
            problems.append(f"--column {one_line(spec)}: write OURS=THEIRS, such as {NOTE}=report")
        elif name is None:
            problems.append(f"--column {one_line(spec)}: neither name is one of ours: {', '.join(OURS)}")
        elif (owner := owners.setdefault(squeezed(theirs), name)) != name:
            problems.append(f"--column {one_line(spec)}: that column is already given as {owner}")
        else:
            columns[name] = f"{columns[name]}|{theirs}" if name in columns else theirs
    if problems:
        raise InputError(*problems)
    return columns


class Vocabulary:
    """Tells which of the wanted columns a name stands for, and how surely."""

    def __init__(self, wanted: Sequence[str], options: ReadOptions) -> None:
        mapped = {
            squeezed(name): (MAPPED, ours)
            for ours, theirs in options.columns.items()
            for name in (theirs, *theirs.split("|"))
            if ours in wanted
        }
        known = {name: entry for name, entry in _KNOWN.items() if entry[1] in wanted}
        marked = {
            spelling: (MARKED, ours)
            for mark in _MARKS.get(tuple(wanted), ())
            for name, (_, ours) in known.items()
            if ours in FIELDS
            for spelling in (mark + name, name + mark)
        }
        self._names = known | marked | mapped

    def meaning(self, name: str) -> tuple[int, str] | None:
        """The rank of the name, lowest best, and our name for it."""
        return self._names.get(squeezed(name)) if len(name) <= 200 else None

    def count(self, names: Sequence[str]) -> int:
        return len({meaning[1] for meaning in map(self.meaning, names) if meaning})


def names_patient(name: str, options: ReadOptions) -> bool:
    return Vocabulary(["patient_id"], options).meaning(name) is not None
