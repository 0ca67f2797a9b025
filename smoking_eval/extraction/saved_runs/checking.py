"""Checks a finished run against its inputs and against itself, with no call."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import UNSET

from smoking_eval.calls.endpoint import Endpoint
from smoking_eval.errors import InputError
from smoking_eval.extraction.examples import load_examples
from smoking_eval.extraction.marking import normalized
from smoking_eval.extraction.own_task import OwnTask
from smoking_eval.extraction.questions import Prompting, Questions, decode
from smoking_eval.extraction.selection import Selection, read_options, select
from smoking_eval.extraction.settings import Settings
from smoking_eval.extraction.task import Task
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import read_bytes
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.configuration import Configuration
from smoking_eval.run.folder import RECORDS, Run, load_run
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import Json, Record
from smoking_eval.run.settings import CallSettings


@dataclass
class Checked:
    folder: Path
    run: Run
    task: Task
    locations: Mapping[str, Path]  # dataset, or notes and gold; none of them for the bundled cohort
    selection: Selection | None = None  # the whole dataset, when it is at hand
    done: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @property
    def lacks_functions(self) -> bool:
        return isinstance(self.task, OwnTask) and self.task.lacks_functions

    @property
    def hides_text(self) -> bool:
        """Whether the records hold codes in place of some values."""
        return self.run.manifest.private and any(each.free_text for each in self.task.fields.values())

    @property
    def questions_by_id(self) -> Mapping[str, Questions] | None:
        """The notes that reports may show."""
        return self.selection.questions_by_id if self.selection and not self.run.manifest.private else None


def check_run(
    folder: Path, task: Task, moved: Mapping[str, Path], corrected_key: Path | None = None
) -> Checked:
    """Raises InputError naming whatever was edited. `moved` says where the inputs are now.

    With a `corrected_key`, the run's own key is expected to have changed.
    """
    run = load_run(folder)
    recorded = {name: folder / route for name, route in run.manifest.dataset.locations.items()}
    locations = moved if "dataset" in moved else {**recorded, **moved}
    if "notes" in moved and "dataset" in locations:
        raise InputError(f"{folder}: this run read a dataset folder, so say where it is with --dataset")
    checked = Checked(folder, run, task, locations, done=[f"the manifest and {len(run.records):,} records"])
    if absent := [f"{path}: no such file or folder" for path in moved.values() if not path.exists()]:
        raise InputError(*absent)
    problems = [*_check_dataset(checked, corrected_key), *_check_saved_predictions(checked)]
    problems = problems or [*_check_predictions(checked), *_check_requests(checked)]
    if problems:
        raise InputError(*problems)
    return checked


def _check_dataset(checked: Checked, corrected_key: Path | None) -> Iterator[str]:
    described = checked.run.manifest.dataset
    locations = dict(checked.locations)
    if corrected_key and "gold" in locations and not locations["gold"].exists():
        locations["gold"] = corrected_key
    if not all(path.exists() for path in locations.values()):
        checked.left_out.append("the input hashes and requests: the notes or their key are not at hand")
        return
    selection = select(_reading_settings(checked.run, checked.task, locations))
    # A key that has been corrected may well have been corrected in place.
    superseded = ("gold",) if corrected_key or described.corrected_key else ()
    now = {source.role: source for source in selection.dataset.sources}
    changed = [
        now.get(source.role, source).path
        for source in described.sources
        if source.role not in superseded
        and (source.role not in now or source.sha256 != now[source.role].sha256)
    ]
    if changed and selection.bundled and not locations:
        checked.left_out.append("the input hashes and requests: the run used another release's cohort")
    elif changed:
        yield from (f"{_tidy(path)}: edited since the run read it" for path in dict.fromkeys(changed))
    else:
        checked.selection = selection
        checked.done.append("the hash of the notes" if superseded else "the hashes of the notes and the key")


def _reading_settings(run: Run, task: Task, locations: Mapping[str, Path]) -> Settings:
    described = run.manifest.dataset
    return Settings(
        CallSettings(Configuration(Path()), Path()),
        task,
        dataset=locations.get("dataset"),
        notes=locations.get("notes"),
        gold=locations.get("gold"),
        difficulty=None if locations.keys() & {"dataset", "notes"} else described.difficulty or None,
        column=described.columns,
        date_order=described.date_order,
        encoding=described.encoding,
        codes=described.codes,
        patients=locations.get("patients"),
        labelled_only=described.unlabelled is not UNSET,
        private=run.manifest.private,
    )


def _check_saved_predictions(checked: Checked) -> Iterator[str]:
    manifest = checked.run.manifest
    for described in (*manifest.all_providers.values(), manifest.dataset.corrected_key):
        if not described or not described.location:
            continue
        path = checked.folder / described.location
        if not path.is_file():
            checked.left_out.append(f"the hash of {described.path}: it is not at hand")
        elif digest(read_bytes(path)) != described.sha256:
            yield f"{_tidy(path)}: edited since the run read it"
        else:
            checked.done.append(f"the hash of {described.path}")


def _check_predictions(checked: Checked) -> Iterator[str]:
    obstacle, revision = None, checked.run.manifest.normalization
    if revision > checked.task.normalization:
        obstacle = "a later release normalized them"
    elif checked.lacks_functions:
        obstacle = "the task's functions run only with --task=FILE"
    elif checked.hides_text and checked.task.runs_team_code:
        obstacle = "--private hid the text that the task's functions were given"
    for record in checked.run.records:
        if record.choices and _chosen(record) != record.raw:
            yield _fault(checked, record, "its raw values are not the options that it chose")
        elif not obstacle and record.prediction != normalized(checked.task, record, revision):
            yield _fault(checked, record, "its prediction does not follow from its raw values")
    if obstacle:
        checked.left_out.append(f"the predictions against their raw values: {obstacle}")
    else:
        checked.done.append("each prediction against its raw choices")


def _chosen(record: Record) -> Json | None:
    try:
        return decode(record.choices, record.options)
    except ValueError:
        return None


def _check_requests(checked: Checked) -> Iterator[str]:
    manifest = checked.run.manifest
    requested = [record for record in checked.run.records if record.fingerprint]
    if manifest.dataset.as_of and any(each.model for each in manifest.all_providers.values()):
        checked.left_out.append("the requests: a patient's record keeps none of its notes' fingerprints")
    if checked.selection is None or not requested:
        return
    askers = {spec: _asker(checked, spec) for spec, each in manifest.all_providers.items() if each.model}
    rebuilt = other_bodies = 0
    for record in requested:
        described = manifest.providers[record.provider]
        spec = (described.then if record.sent_on else described.first) or record.provider
        if spec not in askers:
            raise InputError(f"{spec}: a provider of kind {described.kind!r} needs a later release")
        if (asker := askers[spec]) is None:
            continue
        endpoint, prompting = asker
        questions = checked.selection.questions_by_id.get(record.patient_id)
        rebuilt += 1
        if (
            questions is None
            or record.fingerprint not in prompting.identity(endpoint, questions.note, record.trial).names
        ):
            yield _fault(checked, record, "its fingerprint is not that of this note, policy and model")
        elif record.body_sha256 and not checked.lacks_functions:
            other_bodies += digest(endpoint.body(prompting.prompt(questions))) != record.body_sha256
    if rebuilt:
        checked.done.append(f"the fingerprints of {rebuilt:,} rebuilt requests")
    if checked.lacks_functions:
        checked.left_out.append(
            "the exact bodies of the requests: the task's functions run only with --task=FILE"
        )
    elif other_bodies:
        checked.left_out.append(
            f"the exact bodies of {other_bodies:,} requests: another release wrote their questions"
        )


def _asker(checked: Checked, spec: str) -> tuple[Endpoint, Prompting] | None:
    """How a model's requests were made. None when its examples are not at hand."""
    manifest, examples = checked.run.manifest, None
    described = manifest.all_providers[spec]
    if described.examples:
        path = checked.folder / (described.examples.location or described.examples.path)
        if not path.exists():
            checked.left_out.append(f"the requests of {spec}: its examples are not at hand")
            return None
        examples = load_examples(path, read_options(_reading_settings(checked.run, checked.task, {})))
        if examples.sha256 != described.examples.sha256:
            raise InputError(f"{_tidy(path)}: edited since the run read it")
        checked.done.append(f"the hash of the examples of {spec}")
    policy, method = described.policy or manifest.policy, described.method or manifest.method
    return _endpoint(spec, described), Prompting(checked.task, policy.text, method, examples)


def _endpoint(spec: str, described: ProviderInfo) -> Endpoint:
    """Enough of one to build a request. It has no key and is never called."""
    if described.kind not in WIRE_FORMATS:
        raise InputError(f"{spec}: a provider of kind {described.kind!r} needs a later release")
    return Endpoint(
        name=spec,
        wire=WIRE_FORMATS[described.kind],
        url=described.url or "",
        model=described.model or "",
        parameters=described.parameters or {},
        price=None,
        timeout_s=0,
        api_key_variable="",
        needs_api_key=False,
        api_key=None,
    )


def _fault(checked: Checked, record: Record, cause: str) -> str:
    return f"{checked.folder / RECORDS}: the record of {record.patient_id} ({record.provider}): {cause}"


def _tidy(path: Path | str) -> str:
    return os.path.normpath(path)
