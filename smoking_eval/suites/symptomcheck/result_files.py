"""The result file: one JSON document with every transcript, which can be shown or judged again by itself."""

import contextlib
import itertools
import json
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path

from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import file_name
from smoking_eval.files.structured import read_json
from smoking_eval.suites.symptomcheck.original import read_original
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    LLM_FIELDS,
    ROLES,
    SUITE,
    Consultation,
    Failure,
    Json,
    Run,
    Turn,
)
from smoking_eval.suites.symptomcheck.shapes import (
    NONE,
    ShapeError,
    check_position,
    take,
    take_each,
    take_values,
)
from smoking_eval.suites.symptomcheck.vignettes import Vignette
from smoking_eval.version import __version__

FORMAT = 1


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
        if ours and take(content, "format", int) > FORMAT:
            raise InputError(
                f"{path}: format {content['format']} is from a later release; upgrade smoking-eval"
            )
        run = _read_ours(content) if ours else read_original(content)
    except ShapeError as error:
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
    return {name: value for name, value in vars(turn).items() if name != "offered"}


def _read_ours(content: Json) -> Run:
    vignettes = [
        Vignette(
            take(each, "index", int),
            take(each, "demographics", str),
            take_values(each, "history", str),
            take(each, "diagnosis", str),
            take(each, "fingerprint", str),
        )
        for each in take_each(content, "vignettes", dict)
    ]
    experiments, listed = take(content, "num_experiments", int), take_each(content, "consultations", dict)
    if len({vignette.index for vignette in vignettes}) < len(vignettes):
        raise ShapeError("two vignettes have one index")
    if len(listed) != experiments * len(vignettes):
        raise ShapeError(f"it holds {len(listed)} consultations, not one for each vignette and experiment")
    return Run(
        take(content, "vignette_file", str),
        vignettes,
        experiments,
        {role: take(content, name, str, NONE) for role, name in LLM_FIELDS.items()},
        [
            _read_consultation(each, place // len(vignettes) + 1, vignettes[place % len(vignettes)])
            for place, each in enumerate(listed)
        ],
        take(content, "seed", int, NONE),
        take(content, "comment", str, NONE),
        take_values(content, "providers", dict),
    )


def _read_consultation(content: Json, experiment: int, vignette: Vignette) -> Consultation:
    try:
        if (content.get("experiment"), content.get("vignette")) != (experiment, vignette.index):
            raise ShapeError("another consultation is in its place")
        verdict, failure = take(content, "verdict", dict, NONE), take(content, "failure", dict, NONE)
        return Consultation(
            experiment,
            vignette,
            tuple(map(_read_turn, take_each(content, "turns", dict))),
            tuple(take_each(content, "diagnoses", str)),
            _read_turn(verdict) if verdict else None,
            None if failure else check_position(take(content, "position", int)),
            Failure(take(failure, "role", str), take(failure, "error", str)) if failure else None,
            take(content, "patient_named_diagnosis", bool),
        )
    except ShapeError as error:
        raise ShapeError(f"experiment {experiment}, vignette {vignette.index}: {error}") from None


def _read_turn(content: Json) -> Turn:
    if content.get("role") not in ROLES:
        raise ShapeError(f"role must be one of {', '.join(ROLES)}")
    return Turn(
        content["role"],
        take(content, "text", str),
        take(content, "outcome", str),
        take(content, "usd", float, int, NONE),
        take(content, "latency_s", float, int, NONE),
        take_values(content, "usage", int) if content.get("usage") else None,
        take(content, "served_model", str, NONE),
        take(content, "stale", bool),
        take(content, "fingerprint", str, NONE),
    )
