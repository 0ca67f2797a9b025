"""What the error browser needs, and no more: only wrong answers, and each note and list of options once."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.fields import show
from smoking_eval.extraction.html_page import EncodedList, encode
from smoking_eval.extraction.mistakes import CAUSES, Mistake, WrongDecision
from smoking_eval.extraction.notes import INPUTS
from smoking_eval.extraction.questions import Questions, code_of
from smoking_eval.extraction.report.names import Names
from smoking_eval.extraction.report.page.answer_key import editable_key
from smoking_eval.extraction.report.page.evidence import cut_at, quotes
from smoking_eval.extraction.report.presentation import Presentation
from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.subgroups import groups_of
from smoking_eval.files.plain import printable
from smoking_eval.run.folder import Run
from smoking_eval.run.records import Json, Record, Value

Key = TypeVar("Key")

_CAUSE_NUMBERS = {cause: number for number, cause in enumerate(CAUSES)}


class _Numbering(dict[Key, int]):
    """Numbers each distinct value as it is first asked for."""

    def __missing__(self, value: Key) -> int:
        self[value] = len(self)
        return self[value]


class ErrorBrowser:
    """`data.js` names the parts of each list."""

    def __init__(
        self, specs: Sequence[str], presentation: Presentation, questions_by_id: Mapping[str, Questions]
    ) -> None:
        self._specs = specs
        self._presentation = presentation
        self._scoring = presentation.scoring
        self._questions_by_id = questions_by_id
        self._notes = EncodedList()
        self._note_numbers = _Numbering[str]()
        self._cases: dict[tuple[str, int, int], str] = {}  # by the order in which the page lists them
        self._menus = _Numbering[str]()
        self._label_menus: dict[Hashable, int] = {}

    def add(self, case: Case, decided: Sequence[WrongDecision]) -> None:
        record, provider = case.record, self._specs.index(case.record.provider)
        number = self._note_numbers[record.patient_id]
        if number == len(self._notes):
            self._notes.append(encode(self._note(record)))
        answer = record.prediction or {}
        packed = (
            number,
            provider,
            record.trial,
            [answer.get(name) for name in self._scoring.fields] if answer else None,
            [self._mistake(mistake) for mistake in case.mistakes],
            [(each.name, each.kind, printable(each.expected), printable(each.predicted)) for each in decided],
        )
        self._cases[printable(record.patient_id), provider, record.trial] = encode(packed)

    def data(self, run: Run, summary: Summary, names: Names) -> Json:
        private, presentation, scoring = run.manifest.private, self._presentation, self._scoring
        labels = presentation.labels()
        notes = {record.patient_id: record for record in run.records}
        columns = list(next(iter(summary.providers.values())).subgroups)
        groups = _Numbering[tuple[str, str]]()
        note_groups = [
            [
                groups[column, name]
                for column in columns
                for name in groups_of(notes[id], column, presentation.age_bands)
            ]
            for id in self._note_numbers
        ]
        editable = self._cases and not private
        return {
            "unit": presentation.unit,
            "providers": [printable(name) for name in names.values()],
            "fields": scoring.fields,
            "field_groups": list(self._field_groups(labels)),
            "cues": [presentation.cue(name) for name in scoring.fields],
            "decisions": [(name, labels.get(name, name)) for name in scoring.decision_names],
            "causes": list(CAUSES.items()),
            "trials": run.manifest.trials,
            "private": private,
            "quotes_evidence": scoring.task.quotes_evidence,
            "ids": list(map(printable, notes)),
            "people": list(
                dict.fromkeys(printable(each.person) for each in notes.values() if each.person not in notes)
            ),
            "answer_key": editable_key(run, notes, presentation, self._questions_by_id) if editable else None,
            "groups": [(printable(column), printable(name)) for column, name in groups],
            "note_groups": note_groups,
            "menus": EncodedList(self._menus),
            "notes": self._notes,
            "cases": EncodedList(self._cases[place] for place in sorted(self._cases)),
        }

    def _field_groups(self, labels: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
        task, scored = self._scoring.task, self._scoring.fields
        metrics = [
            (labels.get(each.name, each.name), each.fields) for each in task.metrics if not each.counts
        ]
        for label, fields in (("The main fields", task.main_fields), *metrics):
            group = [name for name in fields if name in scored]
            if 1 < len(group) < len(scored):
                yield label, group

    def _note(self, record: Record) -> Json:
        questions = self._questions_by_id.get(record.patient_id)
        return {
            "id": printable(record.patient_id),
            "person": printable(record.person),
            "inputs": [
                printable(str(value)) if value is not None else None
                for value in map(record.inputs.get, INPUTS)
            ],
            "pieces": cut_at(questions.note.readable, questions.proposal.evidence) if questions else None,
            "quotes": quotes(record.audit),
        }

    def _mistake(self, mistake: Mistake) -> tuple[Any, ...]:
        record, field = mistake.record, mistake.field
        facts = (
            self._scoring.fields.index(field),
            _CAUSE_NUMBERS[mistake.cause],
            mistake.expected,
            mistake.predicted,
            printable(mistake.detail),
        )
        offered = record.options.get(field)
        if not offered:
            return facts
        raw = record.raw or {}
        chosen = offered.index(raw[field]) if field in raw and raw[field] in offered else None
        return (*facts, self._menu(record, field, offered), chosen, _chances(record, field, len(offered)))

    def _menu(self, record: Record, field: str, offered: list[Value]) -> int:
        if not self._scoring.task.fields[field].options:
            return self._new_menu(record, field, offered)
        # A label's options are the same for every note with that answer.
        alike = (field, show(record.key[field]), *map(show, offered))
        if alike not in self._label_menus:
            self._label_menus[alike] = self._new_menu(record, field, offered)
        return self._label_menus[alike]

    def _new_menu(self, record: Record, field: str, offered: list[Value]) -> int:
        questions = self._questions_by_id.get(record.patient_id)
        # A stale recording may have been offered values that are no longer proposed.
        meanings = {}
        if questions and questions.options:
            meanings = dict(zip(map(show, questions.options[field]), questions.meanings(field), strict=True))
        menu = [
            (
                printable(meanings.get(show(value)) or show(value)),
                int(self._scoring.matches(field, value, record.key, record.accepted)),
            )
            for value in offered
        ]
        return self._menus[encode(menu)]


def _chances(record: Record, field: str, count: int) -> list[float | None] | None:
    """Each option's probability. A provider that gives only a confidence gives it for its choice."""
    given = record.probabilities.get(field)
    if not given and field in record.confidence:
        given = {record.choices.get(field, ""): record.confidence[field]}
    return [given.get(code_of(index)) for index in range(count)] if given else None
