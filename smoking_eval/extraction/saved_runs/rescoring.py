"""A finished run scored against a corrected key. The answers stay as they were given."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from smoking_eval.bundled import shown_path
from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import (
    Key,
    KeyRow,
    ReadOptions,
    Roster,
    load_key,
    parse_codes,
    parse_columns,
)
from smoking_eval.extraction.labelling.provenance import read_provenance
from smoking_eval.extraction.manifests import route
from smoking_eval.extraction.privacy import hide_text
from smoking_eval.extraction.saved_runs.checking import Checked
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.task import Task
from smoking_eval.run.evaluation import Say
from smoking_eval.run.folder import Run
from smoking_eval.run.manifest import InputFile, Manifest
from smoking_eval.run.records import Record


def rescore(checked: Checked, gold: Path, say: Say, *, labelled_only: bool = False) -> Run:
    """Its locations are not yet set: see `relocate`."""
    old, task = checked.run.manifest, checked.task
    if checked.lacks_functions:
        raise InputError(
            f"{checked.folder}: its task has functions of its own, and a run folder is never trusted to name"
            " code to run; add --task=FILE"
        )
    real_ids = _real_ids(checked)
    chose_tolerance = old.scoring.tolerance != task.default_tolerance(old.dataset.profile)
    options = ReadOptions(
        task,
        parse_columns(old.dataset.columns, task),
        old.dataset.date_order,
        old.private,
        old.dataset.encoding,
        tolerance=old.scoring.tolerance if chose_tolerance else None,
        date_precision=old.scoring.date_precision,
        codes=parse_codes(old.dataset.codes, task),
        labelled_only=labelled_only,
    )
    key = load_key(gold, _roster(checked, real_ids), options)
    covered = [record for record in checked.run.records if real_ids[record.patient_id] in key.rows]
    # A patient's row has an age among its answers, and providers were told nothing from it.
    told = () if old.dataset.as_of else covered
    if changed := list(dict.fromkeys(_changed_inputs(told, key, real_ids))):
        raise InputError(*changed)
    for warning in key.warnings:
        say(f"warning: {warning}")
    manifest = _manifest(old, key, task)
    if left_out := len(real_ids) - len(key.rows):
        say(f"warning: {gold} covers {len(key.rows):,} of the run's notes, and only those are scored")
        manifest.dataset.notes = len(key.rows)
        manifest.dataset.unlabelled = (old.dataset.unlabelled or 0) + left_out
    scoring = Scoring.of(manifest, task)
    records = [_record(checked, record, key.rows[real_ids[record.patient_id]], scoring) for record in covered]
    return Run(manifest, records)


def relocate(manifest: Manifest, checked: Checked, gold: Path, folder: Path) -> None:
    """Note the way to each input from the new folder."""
    manifest.dataset.locations = {name: route(folder, path) for name, path in checked.locations.items()}
    if manifest.dataset.corrected_key:
        manifest.dataset.corrected_key.location = route(folder, gold)
    for described in manifest.all_providers.values():
        for each in (described, described.examples):
            if each and each.location:
                each.location = route(folder, checked.folder / each.location)


def _real_ids(checked: Checked) -> Mapping[str, str]:
    shown = dict.fromkeys(record.patient_id for record in checked.run.records)
    if not checked.run.manifest.private:
        return {name: name for name in shown}
    if checked.selection is None:
        raise InputError(
            f"{checked.folder}: a private run holds pseudonyms, which only its notes can match to a key;"
            " say where they are with --notes or --dataset"
        )
    return {name: real for real, name in checked.selection.shown_ids.items() if name in shown}


def _roster(checked: Checked, real_ids: Mapping[str, str]) -> Roster[None]:
    if checked.selection:
        people = {note.id: note.patient_id for note in checked.selection.all_notes}
    else:
        people = {record.patient_id: record.person for record in checked.run.records}
    visits = {real_ids[record.patient_id]: record.inputs["encounter_date"] for record in checked.run.records}
    years = {name: int(visit[:4]) for name, visit in visits.items() if visit}
    return Roster(dict.fromkeys(real_ids.values()), people, years)


def _changed_inputs(records: Sequence[Record], key: Key, real_ids: Mapping[str, str]) -> Iterator[str]:
    for record in records:
        for name in ("age", "encounter_date"):
            given = key.inputs[real_ids[record.patient_id]][name]
            if given is not None and str(given) != str(record.inputs[name]):
                yield (
                    f"{key.source.path}: the {name} of {record.patient_id} is not the one that providers were"
                    " told, so it needs a new run"
                )


def _manifest(old: Manifest, key: Key, task: Task) -> Manifest:
    corrected = InputFile(key.source.role, shown_path(Path(key.source.path)), key.source.sha256)
    dataset = replace(
        old.dataset,
        profile=key.profile,
        fields=list(key.fields),
        sources=[corrected if each.role == "gold" else each for each in old.dataset.sources],
        corrected_key=replace(corrected),
        provenance=read_provenance(
            [row.audit for row in key.rows.values()], task.fields, private=old.private
        ),
    )
    same_profile = key.profile == old.dataset.profile
    scoring = (
        old.scoring if same_profile else replace(old.scoring, tolerance=task.default_tolerance(key.profile))
    )
    providers = copy.deepcopy(old.providers)
    # The gates were judged on the other key.
    return replace(old, dataset=dataset, scoring=scoring, providers=providers, gates=[], gates_set_aside=[])


def _record(checked: Checked, record: Record, row: KeyRow, scoring: Scoring) -> Record:
    questions = checked.selection.questions_by_id.get(record.patient_id) if checked.selection else None
    task, options = scoring.task, questions.options if questions else record.options
    rescored = replace(
        record,
        key=row.key,
        decisions={},
        accepted=row.accepted,
        audit=record.audit if checked.run.manifest.private else {**record.audit, **row.audit},
        covered=task.covers(scoring, options, row.key, row.accepted) if options else record.covered,
    )
    if not (checked.hides_text and questions):
        rescored.decisions = scoring.decisions(rescored)
        return rescored
    # Nothing can be derived from hidden text, so the answers keep the decisions that they had.
    if scoring.decision_names:
        if not record.decisions:
            raise InputError(f"{checked.folder}: --private hid text that the decisions need; run it again")
        right = task.right_decisions(row.key, row.accepted, record.inputs)
        rescored.decisions = {name: {**each, "right": right[name]} for name, each in record.decisions.items()}
    rescored.key = hide_text(task, row.key, questions.note)
    return rescored
