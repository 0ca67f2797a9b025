"""What every provider is asked about a note: the same document, options and ten questions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from smoking_eval.extraction.notes import Note
from smoking_eval.providers.base import Choose, Generate, Json, Option, Question
from smoking_eval.tasks.smoking.fields import FIELDS, LABELS, NUMBER_FIELDS, Value, show
from smoking_eval.tasks.smoking.reading import Reading, read_note

CHOOSE, GENERATE = "choose", "generate"

_QUESTIONS = {
    "smoking_status": "What is the patient's cigarette smoking status at this visit?",
    "pack_years": "What is the patient's pack-year total?",
    "pack_years_lower": "What lower bound on pack-years does the note document?",
    "pack_years_upper": "What upper bound on pack-years does the note document?",
    "pack_years_kind": "What kind of value is the pack-year total?",
    "pack_years_basis": "Where does the pack-year total come from?",
    "quit_date": "When did the patient last quit smoking?",
    "quit_date_precision": "How precise is the quit date?",
    "quit_date_basis": "Where does the quit date come from?",
    "quit_date_status": "Is a quit date documented?",
}


def code_of(index: int) -> str:
    return f"c{index + 1}"


def _coded(meanings: Sequence[str]) -> tuple[Option, ...]:
    return tuple(Option(code_of(index), meaning) for index, meaning in enumerate(meanings))


_LABEL_QUESTIONS = {
    name: Question(name, _QUESTIONS[name], _coded([show(label) for label in labels]))
    for name, labels in LABELS.items()
}
_LABEL_OPTIONS: dict[str, list[Value]] = {name: list(labels) for name, labels in LABELS.items()}


@dataclass(frozen=True)
class _Proposal:
    reading: Reading
    reading_s: float
    options: dict[str, list[Value]]


class Questions:
    """One note and the options proposed for it. It is read once, when first needed."""

    def __init__(self, note: Note) -> None:
        self.note = note
        self._proposal: _Proposal | None = None

    @property
    def reading(self) -> Reading:
        return self._proposed().reading

    @property
    def reading_s(self) -> float:
        return self._proposed().reading_s

    @property
    def options(self) -> dict[str, list[Value]]:
        """The code of a field's n-th option is `cn`."""
        return self._proposed().options

    def meanings(self, field: str) -> list[str]:
        """Each option as a model sees it, with how it was derived."""
        if field in LABELS:
            return [option.meaning for option in _LABEL_QUESTIONS[field].options]
        candidates = self.reading.quit_dates if field == "quit_date" else self.reading.pack_years
        derivations: dict[Value, str] = {candidate.value: candidate.derivation for candidate in candidates}
        derivations |= {None: "none documented, or not applicable", 0.0: "never smoked"}
        return [f"{show(value)} ({derivations[value]})" for value in self.options[field]]

    def evidence(self) -> list[str]:
        return [self.note.text[start:end].strip() for start, end in self.reading.evidence]

    def _proposed(self) -> _Proposal:
        if self._proposal is None:
            self._proposal = _propose(self.note)
        return self._proposal


def _propose(note: Note) -> _Proposal:
    started = time.perf_counter()
    reading = read_note(note)
    elapsed = time.perf_counter() - started
    numbers: list[Value] = [None, *sorted({0.0, *(float(each.value) for each in reading.pack_years)})]
    dates: list[Value] = [None, *(str(each.value) for each in reading.quit_dates)]
    options = {**_LABEL_OPTIONS, **dict.fromkeys(NUMBER_FIELDS, numbers), "quit_date": dates}
    return _Proposal(reading, elapsed, {name: options[name] for name in FIELDS})


def inputs_of(note: Note) -> Json:
    """What a provider is told beside the text."""
    visit = note.encounter_date.isoformat() if note.encounter_date else None
    return {"age": note.age, "sex": note.sex, "encounter_date": visit}


def document(note: Note) -> str:
    labels = {"age": "Age", "sex": "Sex", "encounter_date": "Visit date"}
    facts = [f"{labels[name]}: {value}" for name, value in inputs_of(note).items() if value is not None]
    return "\n".join([*facts, "Note:", note.text])


def choice_task(policy: str, sheet: Questions) -> Choose:
    numbers, dates = _coded(sheet.meanings("pack_years")), _coded(sheet.meanings("quit_date"))
    questions = tuple(
        _LABEL_QUESTIONS.get(name)
        or Question(name, _QUESTIONS[name], dates if name == "quit_date" else numbers)
        for name in FIELDS
    )
    return Choose(policy, document(sheet.note), questions)


def generation_task(policy: str, note: Note) -> Generate:
    """The ten values with no candidates."""
    schema = {
        "type": "object",
        "properties": {name: {**_value_schema(name), "description": _QUESTIONS[name]} for name in FIELDS},
        "required": list(FIELDS),
        "additionalProperties": False,
    }
    return Generate(policy, document(note), schema)


def _value_schema(field: str) -> Json:
    if field not in LABELS:
        return {"anyOf": [{"type": "number" if field in NUMBER_FIELDS else "string"}, {"type": "null"}]}
    labels = {"type": "string", "enum": [label for label in LABELS[field] if label]}
    return {"anyOf": [labels, {"type": "null"}]} if None in LABELS[field] else labels
