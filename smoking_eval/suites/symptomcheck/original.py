"""Reads the result files of the original SymptomCheck Bench."""

from dataclasses import replace

from smoking_eval.suites.symptomcheck.diagnoses import read_diagnoses
from smoking_eval.suites.symptomcheck.protocol import patient_named
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    JUDGE,
    LLM_FIELDS,
    PATIENT,
    Consultation,
    Failure,
    Json,
    Run,
    Turn,
    last_words,
)
from smoking_eval.suites.symptomcheck.shapes import NONE, ShapeError, check_position, take, take_each
from smoking_eval.suites.symptomcheck.vignette_files import facts_of, gather
from smoking_eval.suites.symptomcheck.vignettes import Vignette, number

# Its chats are the doctor's view. System messages are its prompts, and no part of a transcript.
_ROLES = {"user": PATIENT, "assistant": DOCTOR}


def read_original(content: Json) -> Run:
    vignettes = _vignettes(content)
    experiments = take_each(content, "chats", list)
    evaluation = take(content, "evaluation", dict, NONE) or {}
    consultations = []
    for place, chats in enumerate(experiments):
        # A run is saved before it is judged, too.
        judged = evaluation.get(str(place))
        positions = take_each(judged, "positions", int) if judged else [None] * len(chats)
        if not len(chats) == len(positions) == len(vignettes):
            raise ShapeError(
                f"experiment {place + 1} has {len(chats)} chats and {len(positions)} positions"
                f" for {len(vignettes)} vignettes"
            )
        consultations += [
            _consultation(place + 1, *each) for each in zip(vignettes, chats, positions, strict=True)
        ]
    return Run(
        take(content, "vignette_file", str),
        vignettes,
        len(experiments),
        {role: take(content, name, str, NONE) for role, name in LLM_FIELDS.items()},
        consultations,
        comment=take(content, "comment", str, NONE),
    )


def _vignettes(content: Json) -> list[Vignette]:
    indices, listed = take_each(content, "vignette_indices", int), take_each(content, "vignettes", dict)
    if not len(listed) == len(indices) == len(set(indices)):
        raise ShapeError("vignette_indices must hold one index of its own for each vignette")
    facts = []
    for index, vignette in zip(indices, listed, strict=True):
        try:
            facts.append(facts_of(gather(take(vignette, "data", dict).items())))
        except ValueError as error:
            raise ShapeError(f"vignette {index}: {error}") from None
    return [replace(vignette, index=index) for index, vignette in zip(indices, number(facts), strict=True)]


def _consultation(experiment: int, vignette: Vignette, chat: object, position: int | None) -> Consultation:
    turns = [
        Turn(role, take(message, "body", str))
        for message in take_each(chat, "messages", dict)
        if (role := _ROLES.get(take(message, "role", str).lower()))
    ]
    return Consultation(
        experiment,
        vignette,
        tuple(turns),
        read_diagnoses(last_words(turns)),
        position=None if position is None else check_position(position),
        failure=Failure(JUDGE, "the file holds no verdict") if position is None else None,
        patient_named_diagnosis=patient_named(vignette, turns),
    )
