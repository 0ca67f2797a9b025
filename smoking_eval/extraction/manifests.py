"""The manifest of a run that is about to start, and the folder that it goes to."""

import os
import platform
from pathlib import Path

import msgspec

from smoking_eval.bundled import shown_path
from smoking_eval.calls.pricing import PriceList
from smoking_eval.extraction.answering import Answering
from smoking_eval.extraction.extractors.arms import Policy
from smoking_eval.extraction.labelling.provenance import read_provenance
from smoking_eval.extraction.own_task import OwnTask
from smoking_eval.extraction.privacy import dataset_name
from smoking_eval.extraction.selection import Selection
from smoking_eval.extraction.settings import HARD, Settings
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.plain import file_name
from smoking_eval.run.claim import identity
from smoking_eval.run.manifest import (
    ARM_PARTS,
    CASCADE_PARTS,
    DatasetInfo,
    InputFile,
    Manifest,
    PricingInfo,
    ScoringInfo,
)
from smoking_eval.version import __version__


def describe_run(
    settings: Settings, selection: Selection, answering: Answering, policy: Policy, prices: PriceList
) -> Manifest:
    dataset, task = selection.dataset, settings.task
    providers = {spec: each.describe() for spec, each in answering.extractors.items()}
    return Manifest(
        version=__version__,
        dataset=DatasetInfo(
            name=dataset.name,
            notes=len(selection.notes),
            profile=dataset.profile,
            fields=list(dataset.fields),
            bundled=selection.bundled,
            limit=settings.limit,
            sample=settings.sample,
            seed=settings.seed if settings.sample else None,
            as_of=settings.as_of or msgspec.UNSET,
            difficulty=HARD if settings.difficulty == HARD else msgspec.UNSET,
            columns=list(settings.column),
            date_order=settings.date_order,
            encoding=settings.encoding,
            codes=list(settings.codes),
            provenance=read_provenance(
                [each.audit for each in dataset.notes], task.fields, private=settings.private
            ),
            unlabelled=dataset.unlabelled if settings.labelled_only else msgspec.UNSET,
            sources=[
                InputFile(each.role, shown_path(Path(each.path)), each.sha256) for each in dataset.sources
            ],
        ),
        scoring=ScoringInfo(
            task.default_tolerance(dataset.profile) if settings.tolerance is None else settings.tolerance,
            settings.date_precision,
        ),
        providers=providers,
        policy=policy.describe(),
        pricing=msgspec.convert(prices.provenance, PricingInfo, from_attributes=True),
        method=settings.method,
        trials=settings.trials,
        private=settings.private,
        cluster_by=selection.cluster_by,
        # As it will read back, with lists for tuples.
        task=msgspec.json.decode(msgspec.json.encode(task.definition)) if isinstance(task, OwnTask) else None,
        normalization=task.normalization,
        libraries={"python": platform.python_version()},
    )


def default_folder(root: Path, manifest: Manifest) -> Path:
    kinds = [
        each.kind if each.kind in ("file", "python") else spec for spec, each in manifest.providers.items()
    ]
    name = file_name("-".join([dataset_name(manifest), *kinds]))
    hashed = identity(manifest)
    parts = [f"the {part} of {spec}" for spec in manifest.providers for part in (*ARM_PARTS, *CASCADE_PARTS)]
    for later in ("the task", "--encoding", "--codes", *parts):  # earlier folders keep their names
        if hashed[later] is None:
            del hashed[later]
    return root / "results" / f"{name}-{digest_json(hashed)[:8]}"


def locate_inputs(manifest: Manifest, settings: Settings, folder: Path) -> None:
    """Note the way from the run folder to its inputs, which holds when a project is moved as a whole."""
    given = {name: getattr(settings, name) for name in ("dataset", "notes", "gold", "patients")}
    manifest.dataset.locations = {name: route(folder, path) for name, path in given.items() if path}
    for described in manifest.all_providers.values():
        for each in (described, described.examples):
            if each and each.path:
                each.location = route(folder, Path(each.path))


def route(folder: Path, path: Path) -> str:
    if path.is_absolute():
        return path.as_posix()
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive
        return path.resolve().as_posix()
