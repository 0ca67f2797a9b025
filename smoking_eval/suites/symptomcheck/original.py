"""Reads the result files of the original SymptomCheck Bench."""

from dataclasses import replace

import msgspec
from msgspec import Struct

from smoking_eval.providers.base import Json
from smoking_eval.suites.symptomcheck.diagnoses import read_diagnoses
from smoking_eval.suites.symptomcheck.protocol import patient_named
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    JUDGE,
    LLM_FIELDS,
    PATIENT,
    Consultation,
    Failure,
    Run,
    Turn,
    check_position,
    last_words,
)
from smoking_eval.suites.symptomcheck.vignette_files import facts_of, gather
from smoking_eval.suites.symptomcheck.vignettes import Vignette, number

# Its chats are the doctor's view. System messages are its prompts, and no part of a transcript.
_ROLES = {"user": PATIENT, "assistant": DOCTOR}


class Heading(Struct, kw_only=True):
    """The fields that our result files share with the original's."""

    vignette_file: str
    comment: str | None = None
    doctor_llm: str | None = None
    patient_llm: str | None = None
    evaluator_llm: str | None = None

    @property
    def llms(self) -> dict[str, str | None]:
        return {role: getattr(self, name) for role, name in LLM_FIELDS.items()}


class _Message(Struct):
    role: str
    body: str


class _Chat(Struct):
    messages: list[_Message]


class _Vignette(Struct):
    data: Json


class _Verdicts(Struct):
    positions: list[int] | None = None


class _OriginalFile(Heading, kw_only=True):
    vignette_indices: list[int]
    vignettes: list[_Vignette]
    chats: list[list[_Chat]]  # by experiment
    evaluation: dict[str, _Verdicts | None] | None = None  # a run is saved before it is judged, too


def read_original(content: Json) -> Run:
    """Raises ValueError or msgspec.ValidationError for a damaged file."""
    file = msgspec.convert(content, _OriginalFile)
    vignettes = _vignettes(file.vignette_indices, file.vignettes)
    consultations = []
    for place, chats in enumerate(file.chats):
        judged = (file.evaluation or {}).get(str(place))
        positions = judged.positions if judged and judged.positions is not None else [None] * len(chats)
        if not len(chats) == len(positions) == len(vignettes):
            raise ValueError(
                f"experiment {place + 1} has {len(chats)} chats and {len(positions)} positions"
                f" for {len(vignettes)} vignettes"
            )
        consultations += [
            _consultation(place + 1, *each) for each in zip(vignettes, chats, positions, strict=True)
        ]
    return Run(file.vignette_file, vignettes, len(file.chats), file.llms, consultations, comment=file.comment)


def _vignettes(indices: list[int], listed: list[_Vignette]) -> list[Vignette]:
    if not len(listed) == len(indices) == len(set(indices)):
        raise ValueError("vignette_indices must hold one index of its own for each vignette")
    facts = []
    for index, vignette in zip(indices, listed, strict=True):
        try:
            facts.append(facts_of(gather(vignette.data.items())))
        except ValueError as error:
            raise ValueError(f"vignette {index}: {error}") from None
    return [replace(vignette, index=index) for index, vignette in zip(indices, number(facts), strict=True)]


def _consultation(experiment: int, vignette: Vignette, chat: _Chat, position: int | None) -> Consultation:
    turns = [
        Turn(role, message.body) for message in chat.messages if (role := _ROLES.get(message.role.lower()))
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
