"""The patients of one run: loaded, cut down by --limit or --sample, and disguised under --private."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from smoking_eval import bundled
from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import (
    ReadOptions,
    Roster,
    audit_name,
    load_files,
    load_folder,
    names_patient,
    parse_columns,
)
from smoking_eval.extraction.notes import Dataset, LabelledNote
from smoking_eval.extraction.privacy import disguise
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.settings import Settings
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import read_text

DEFAULT_CLUSTER = "format_family"


@dataclass(frozen=True)
class Selection:
    dataset: Dataset  # whole, as its files have it
    bundled: bool
    cluster_by: str | None
    patients: dict[str, LabelledNote]  # those of this run, by the id that outputs show
    sheets: dict[str, Questions]  # by the same id
    shown_ids: dict[str, str]  # from the files' ids, for the patients of this run
    all_sheets: dict[str, Questions]  # the whole dataset, by the files' ids


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        parse_columns(settings.column), settings.date_order, settings.private, settings.encoding
    )


def select(settings: Settings) -> Selection:
    dataset = _load(settings)
    cluster_by = _cluster_by(settings, dataset.patients)
    dataset = dataclasses.replace(dataset, warnings=tuple(_warnings(settings, dataset, cluster_by)))
    shown = disguise(dataset.patients, cluster_by) if settings.private else dataset.patients
    all_sheets = {patient.id: Questions(patient.note) for patient in dataset.patients}
    pairs = [(dataset.patients[index], shown[index]) for index in _chosen(dataset.patients, settings)]
    return Selection(
        dataset,
        _is_bundled(dataset),
        cluster_by,
        {patient.id: patient for _, patient in pairs},
        {patient.id: all_sheets[real.id] for real, patient in pairs},
        {real.id: patient.id for real, patient in pairs},
        Roster(all_sheets, {patient.id: patient.person for patient in dataset.patients}),
    )


def cluster_column(asked: str | None, columns: Collection[str]) -> str | None:
    if asked is None:
        return DEFAULT_CLUSTER if DEFAULT_CLUSTER in columns else None
    name = audit_name(asked)
    if name in columns:
        return name
    if name in ("none", "patient_id"):
        return None
    raise InputError(
        f"--cluster-by: the key has no audit column {asked!r}; choose from {', '.join([*columns, 'none'])}"
    )


def _cluster_by(settings: Settings, patients: Sequence[LabelledNote]) -> str | None:
    asked, columns = settings.cluster_by, patients[0].audit
    if asked and audit_name(asked) not in columns and names_patient(asked, read_options(settings)):
        return None
    column = cluster_column(asked, columns)
    return None if asked is None and _splits_a_patient(patients, column) else column


def _splits_a_patient(patients: Sequence[LabelledNote], column: str | None) -> bool:
    if column is None:
        return False
    places = {(patient.person, patient.audit[column]) for patient in patients}
    return len(places) > len({patient.person for patient in patients})


def _warnings(settings: Settings, dataset: Dataset, cluster_by: str | None) -> Iterator[str]:
    """Those of the files, less any whose advice has been taken."""
    taken = [f"--date-precision={settings.date_precision}"]
    if settings.tolerance is not None:
        taken.append("--tolerance=")
    yield from (warning for warning in dataset.warnings if not any(advice in warning for advice in taken))
    if _splits_a_patient(dataset.patients, cluster_by):
        yield f"--cluster-by: {cluster_by} splits a patient's notes, so the intervals may be too narrow"


def _load(settings: Settings) -> Dataset:
    options = read_options(settings)
    if settings.dataset and (settings.notes or settings.gold):
        raise InputError("give --dataset, or --notes and --gold, not both")
    if settings.dataset:
        return load_folder(settings.dataset, options)
    if settings.notes and not settings.gold:
        raise InputError("--notes needs --gold, the answer key. With no key, use `smoking-eval extract`")
    if settings.gold:
        return load_files(settings.notes or bundled.DATA / "model_inputs.csv", settings.gold, options)
    dataset = dataclasses.replace(load_folder(bundled.DATA, options), name="cohort")
    if _is_bundled(dataset):
        return dataset
    edited = "the bundled cohort does not match data/SHA256SUMS; `smoking-eval generate --force` restores it"
    return dataclasses.replace(dataset, warnings=(*dataset.warnings, edited))


def _is_bundled(dataset: Dataset) -> bool:
    shipped = read_text(bundled.DATA / "SHA256SUMS").split()
    return all(source.sha256 in shipped for source in dataset.sources)


def _chosen(patients: Sequence[LabelledNote], settings: Settings) -> Sequence[int]:
    """A patient is in or out with all of their notes."""
    people = list(dict.fromkeys(patient.person for patient in patients))
    if settings.sample:
        # Ranked by hash: the same on any Python and in any row order, and a larger sample holds a smaller
        # one, whose calls are then not bought again.
        people.sort(key=lambda person: digest(f"{settings.seed}:{person}"))
    kept = set(people[: settings.sample or settings.limit])
    return [index for index, patient in enumerate(patients) if patient.person in kept]
