"""The result file: one JSON document with every transcript, which can be shown or judged again by itself."""

import contextlib
import itertools
import json
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import file_name
from smoking_eval.files.structured import read_json
from smoking_eval.providers.base import Json, Usage
from smoking_eval.suites.symptomcheck.original import Heading, read_original
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    LLM_FIELDS,
    SUITE,
    Consultation,
    Failure,
    Run,
    Turn,
    check_position,
)
from smoking_eval.suites.symptomcheck.vignettes import Vignette
from smoking_eval.version import __version__

FORMAT = 1
_Amount = Annotated[float, Meta(ge=0, lt=1e15)]


class _Turn(Struct):
    role: Literal["doctor", "patient", "judge"]
    text: str
    outcome: str
    stale: bool
    usd: _Amount | None = None
    latency_s: _Amount | None = None
    usage: Usage | None = None
    served_model: str | None = None
    fingerprint: str | None = None


class _Consultation(Struct):
    experiment: int
    vignette: int
    diagnoses: tuple[str, ...]
    patient_named_diagnosis: bool
    turns: list[_Turn]
    position: int | None = None
    failure: Failure | None = None
    verdict: _Turn | None = None


class _Version(Struct):
    format: int


class _ResultFile(Heading, kw_only=True):
    num_experiments: int
    vignettes: list[Vignette]
    consultations: list[_Consultation]
    providers: dict[str, Json]
    seed: int | None = None


def save_run(folder: Path, run: Run, suffix: str, findings: Json) -> Path:
    """Under a name of its own, never over another file. Raises StorageError."""
    moment = datetime.now(timezone.utc)
    content = {
        "suite": SUITE,
        "format": FORMAT,
        "smoking_eval": __version__,
        "dt": moment.isoformat(timespec="seconds"),
        "comment": run.comment,
        **{name: run.llms[role] for role, name in LLM_FIELDS.items()},
        "providers": run.providers,
        "vignette_file": run.vignette_file,
        "seed": run.seed,
        "num_experiments": run.num_experiments,
        "vignette_indices": [vignette.index for vignette in run.vignettes],
        **findings,
        "vignettes": list(map(asdict, run.vignettes)),
        "consultations": list(map(describe_consultation, run.consultations)),
    }
    # No underscore within a part, so that the name can be split.
    parts = [_model_name(run).replace("_", "-"), str(len(run.vignettes))]
    ending = "_".join([*parts, file_name(suffix.lstrip("_"))] if suffix else parts)
    path = _reserve(folder, f"{moment:%Y-%m-%dT%H-%M-%S}", f"_{ending}.json")
    try:
        write_atomic(path, json.dumps(content, indent=1) + "\n")
    except StorageError:
        with contextlib.suppress(OSError):
            path.unlink()
        raise
    return path


def describe_consultation(consultation: Consultation) -> Json:
    return {
        "experiment": consultation.experiment,
        "vignette": consultation.vignette.index,
        "position": consultation.position,
        "diagnoses": list(consultation.diagnoses),
        "patient_named_diagnosis": consultation.patient_named_diagnosis,
        "failure": consultation.failure and asdict(consultation.failure),
        "turns": list(map(_describe_turn, consultation.turns)),
        "verdict": consultation.verdict and _describe_turn(consultation.verdict),
    }


def load_run(path: Path) -> Run:
    """Ours or the original's."""
    content = read_json(path)
    ours = isinstance(content, dict) and content.get("suite") == SUITE
    if not ours and not (isinstance(content, dict) and "chats" in content):
        raise InputError(f"{path}: this is no SymptomCheck result file")
    try:
        if ours and msgspec.convert(content, _Version).format > FORMAT:
            raise InputError(
                f"{path}: format {content['format']} is from a later release; upgrade smoking-eval"
            )
        run = _read_ours(msgspec.convert(content, _ResultFile)) if ours else read_original(content)
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"{path}: damaged result file: {error}") from None
    if not run.consultations:
        raise InputError(f"{path}: it holds no consultations")
    return run


def _model_name(run: Run) -> str:
    spec = run.llms[DOCTOR] or "doctor"
    return file_name(str(run.providers.get(DOCTOR, {}).get("model") or spec))


def _reserve(folder: Path, start: str, ending: str) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for copy in itertools.count(1):
            path = folder / f"{start}{f'.{copy}' if copy > 1 else ''}{ending}"
            with contextlib.suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
    except OSError as error:
        raise StorageError(f"cannot write in {folder}: {error.strerror or error}") from None
    return path


def _describe_turn(turn: Turn) -> Json:
    return {name: value for name, value in asdict(turn).items() if name != "offered"}


def _read_ours(file: _ResultFile) -> Run:
    vignettes, listed = file.vignettes, file.consultations
    if len({vignette.index for vignette in vignettes}) < len(vignettes):
        raise ValueError("two vignettes have one index")
    if len(listed) != file.num_experiments * len(vignettes):
        raise ValueError(f"it holds {len(listed)} consultations, not one for each vignette and experiment")
    consultations = [
        _read_consultation(each, place // len(vignettes) + 1, vignettes[place % len(vignettes)])
        for place, each in enumerate(listed)
    ]
    return Run(
        file.vignette_file,
        vignettes,
        file.num_experiments,
        file.llms,
        consultations,
        file.seed,
        file.comment,
        file.providers,
    )


def _read_consultation(stored: _Consultation, experiment: int, vignette: Vignette) -> Consultation:
    try:
        if (stored.experiment, stored.vignette) != (experiment, vignette.index):
            raise ValueError("another consultation is in its place")
        position = None if stored.failure else check_position(stored.position)
    except ValueError as error:
        raise ValueError(f"experiment {experiment}, vignette {vignette.index}: {error}") from None
    return Consultation(
        experiment,
        vignette,
        tuple(map(_read_turn, stored.turns)),
        stored.diagnoses,
        _read_turn(stored.verdict) if stored.verdict else None,
        position,
        stored.failure,
        stored.patient_named_diagnosis,
    )


def _read_turn(stored: _Turn) -> Turn:
    return Turn(**msgspec.structs.asdict(stored))
