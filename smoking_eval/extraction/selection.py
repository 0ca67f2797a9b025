"""The notes of one run: loaded, cut down by --limit or --sample, and disguised under --private."""

import dataclasses
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import (
    ReadOptions,
    audit_name,
    load_files,
    load_folder,
    names_patient,
    parse_codes,
    parse_columns,
)
from smoking_eval.extraction.dataset.charts import load_charts
from smoking_eval.extraction.dataset.datasets import find_files
from smoking_eval.extraction.notes import Dataset, LabelledNote, Note
from smoking_eval.extraction.per_patient import PatientTask
from smoking_eval.extraction.privacy import disguise, pseudonym
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.settings import HARD, Settings
from smoking_eval.extraction.task import Task
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import read_text

DEFAULT_CLUSTER = "format_family"


@dataclass(frozen=True)
class Selection:
    dataset: Dataset  # whole, as its files have it
    bundled: bool
    cluster_by: str | None
    notes: dict[str, LabelledNote]  # those of this run, by the id that outputs show
    questions_by_id: dict[str, Questions]  # by the same id
    shown_ids: dict[str, str]  # from the files' ids, for the notes of this run
    # Under --per-patient the above are patients, and these are the notes of each that providers are asked.
    charts: dict[str, dict[str, Questions]] | None = None

    @property
    def asked(self) -> dict[str, Questions]:
        if self.charts is None:
            return self.questions_by_id
        return {name: each for chart in self.charts.values() for name, each in chart.items()}

    @property
    def all_notes(self) -> list[Note]:
        return [each.note for each in self.dataset.notes]


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        settings.task,
        parse_columns(settings.column, settings.task),
        settings.date_order,
        settings.private,
        settings.encoding,
        settings.tolerance,
        settings.date_precision,
        parse_codes(settings.codes, settings.task),
        settings.patients,
        labelled_only=settings.labelled_only,
    )


def select(settings: Settings) -> Selection:
    dataset = _load(settings)
    cluster_by = _cluster_by(settings, dataset.notes)
    if _splits_a_patient(dataset.notes, cluster_by):
        split = f"--cluster-by: {cluster_by} splits a patient's notes, so the intervals may be too narrow"
        dataset = dataclasses.replace(dataset, warnings=(*dataset.warnings, split))
    shown = disguise(dataset.notes, cluster_by) if settings.private else dataset.notes
    pairs = [(dataset.notes[index].note, shown[index]) for index in _chosen(dataset.notes, settings)]
    return Selection(
        dataset,
        _is_bundled(dataset, settings.task),
        cluster_by,
        {each.note.id: each for _, each in pairs},
        {each.note.id: Questions(settings.task, real) for real, each in pairs},
        shown_ids := {real.id: each.note.id for real, each in pairs},
        _charts(dataset, shown_ids, settings),
    )


def _charts(
    dataset: Dataset, shown: dict[str, str], settings: Settings
) -> dict[str, dict[str, Questions]] | None:
    task = settings.task
    if not isinstance(task, PatientTask):
        return None
    charts: dict[str, dict[str, Questions]] = {name: {} for name in shown.values()}
    for note in dataset.charted:
        if note.patient_id in shown and (note.encounter_date or task.as_of) <= task.as_of:
            name = pseudonym(note) if settings.private else note.id
            charts[shown[note.patient_id]][name] = Questions(task.asked, note)
    return charts


def _cluster_by(settings: Settings, notes: Sequence[LabelledNote]) -> str | None:
    asked, columns = settings.cluster_by, notes[0].audit
    if asked is None:
        usable = DEFAULT_CLUSTER in columns and not _splits_a_patient(notes, DEFAULT_CLUSTER)
        return DEFAULT_CLUSTER if usable else None
    if (name := audit_name(asked)) in columns:
        return name
    if name == "none" or names_patient(asked, read_options(settings)):
        return None
    choices = ", ".join([*columns, "none"])
    raise InputError(f"--cluster-by: the answer key has no audit column {asked!r}; choose from {choices}")


def _splits_a_patient(notes: Sequence[LabelledNote], column: str | None) -> bool:
    if column is None:
        return False
    places = {(each.note.patient_id, each.audit[column]) for each in notes}
    return len(places) > len({each.note.patient_id for each in notes})


def _load(settings: Settings) -> Dataset:
    options, task = read_options(settings), settings.task
    if settings.dataset and (settings.notes or settings.gold):
        raise InputError("give --dataset, or --notes and --gold, not both")
    if settings.difficulty and (settings.dataset or settings.notes or settings.per_patient):
        raise InputError(
            "--difficulty chooses a bundled cohort, so it cannot go with --dataset, --notes or --per-patient"
        )
    if settings.difficulty == HARD:
        return _load_hard(settings.gold, options)
    if isinstance(task, PatientTask):
        notes, gold = find_files(settings.dataset) if settings.dataset else (settings.notes, settings.gold)
        if not notes or not gold:
            raise InputError(
                "--per-patient needs notes and an answer key with a row a patient: give --notes and --gold,"
                " or a --dataset such as `smoking-eval generate --timelines` writes"
            )
        name = (settings.dataset or notes).resolve().name.split(".")[0]
        return load_charts(name, notes, gold, options, task.as_of)
    if settings.dataset:
        return load_folder(settings.dataset, options)
    if settings.notes and not settings.gold:
        raise InputError("--notes needs --gold, the answer key. With no key, use `smoking-eval extract`")
    if settings.notes and settings.gold:
        return load_files(settings.notes, settings.gold, options)
    if task.dataset is None:
        raise InputError(f"{task.place} comes with no notes; give --notes and --gold, or --dataset")
    if settings.gold:
        return load_files(find_files(task.dataset)[0] or task.dataset, settings.gold, options)
    dataset = dataclasses.replace(load_folder(task.dataset, options), name="cohort")
    if _is_bundled(dataset, task):
        return dataset
    edited = "the bundled cohort does not match data/SHA256SUMS; `smoking-eval generate --force` restores it"
    return dataclasses.replace(dataset, warnings=(*dataset.warnings, edited))


def _load_hard(gold: Path | None, options: ReadOptions) -> Dataset:
    """It is made afresh, and read as any other dataset is."""
    if not (cohort := options.task.hard_cohort):
        raise InputError(f"--difficulty: {options.task.place} has no hard cohort")
    files = cohort.make_files()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            write_atomic(folder / file, text.encode("utf-8"))
        dataset = (
            load_files(find_files(folder)[0] or folder, gold, options)
            if gold
            else load_folder(folder, options)
        )
    sources = tuple(dataclasses.replace(each, path=each.path.replace(name, HARD)) for each in dataset.sources)
    dataset = dataclasses.replace(dataset, name="hard cohort", sources=sources)
    if set(map(digest, files.values())) == set(cohort.hashes):
        return dataset
    edited = "the hard cohort does not match its recorded hashes: its generator or wordings were edited"
    return dataclasses.replace(dataset, warnings=(*dataset.warnings, edited))


def _is_bundled(dataset: Dataset, task: Task) -> bool:
    shipped = read_text(task.dataset / "SHA256SUMS").split() if task.dataset else []
    shipped += task.hard_cohort.hashes if task.hard_cohort else ()
    return all(source.sha256 in shipped for source in dataset.sources)


def sample_order(people: Sequence[str], seed: int) -> list[str]:
    """By hash: the same on any Python and in any row order, and a larger sample holds a smaller one."""
    return sorted(people, key=lambda person: digest(f"{seed}:{person}"))


def _chosen(notes: Sequence[LabelledNote], settings: Settings) -> Sequence[int]:
    """A patient is in or out with all of their notes."""
    people = list(dict.fromkeys(each.note.patient_id for each in notes))
    if settings.sample:
        people = sample_order(people, settings.seed)
    kept = set(people[: settings.sample or settings.limit])
    return [index for index, each in enumerate(notes) if each.note.patient_id in kept]
