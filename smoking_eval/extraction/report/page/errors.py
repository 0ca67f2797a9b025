"""What the error browser needs, and no more: only wrong answers, and each note and list of options once."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from smoking_eval.extraction.fields import show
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

_CAUSE_NUMBERS = {cause: number for number, cause in enumerate(CAUSES)}


class _Numbering(dict[Hashable, int]):
    """Numbers each distinct value as it is first asked for."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


def browser_data(
    run: Run,
    summary: Summary,
    names: Names,
    wrong: Sequence[Mistake],
    decided: Sequence[WrongDecision],
    questions_by_id: Mapping[str, Questions] | None,
) -> Json:
    """`data.js` names the parts of each list."""
    private, presentation = run.manifest.private, summary.presentation
    scoring, labels = presentation.scoring, presentation.labels()
    questions = {} if private else questions_by_id or {}
    packer = _Packer(
        presentation, list(next(iter(summary.providers.values())).subgroups), questions, list(names)
    )
    by_record: dict[int, tuple[list[Mistake], list[WrongDecision]]] = defaultdict(lambda: ([], []))
    for mistake in wrong:
        by_record[id(mistake.record)][0].append(mistake)
    for decision in decided:
        by_record[id(decision.record)][1].append(decision)
    cases = [packer.case(*errors) for errors in by_record.values()]
    notes = {record.patient_id: record for record in run.records}
    groups = [
        (labels.get(each.name, each.name), each.fields) for each in scoring.task.metrics if not each.counts
    ]
    groups.insert(0, ("The main fields", tuple(scoring.task.main_fields)))
    return {
        "unit": presentation.unit,
        "providers": [printable(name) for name in names.values()],
        "fields": scoring.fields,
        "field_groups": [
            (label, scored)
            for label, fields in groups
            if 1 < len(scored := [name for name in fields if name in scoring.fields]) < len(scoring.fields)
        ],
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
        "answer_key": editable_key(run, notes, presentation, questions) if cases and not private else None,
        "groups": list(packer.groups),
        "menus": list(packer.menus),
        "notes": packer.notes,
        "cases": sorted(cases, key=lambda case: (packer.notes[case[0]]["id"], *case[1:3])),
    }


class _Packer:
    def __init__(
        self,
        presentation: Presentation,
        columns: Sequence[str],
        questions_by_id: Mapping[str, Questions],
        specs: list[str],
    ) -> None:
        self.scoring = presentation.scoring
        self._bands = presentation.age_bands
        self.notes: list[Json] = []
        self._note_numbers = _Numbering()
        self.groups = _Numbering()
        self.menus = _Numbering()
        self._columns = columns
        self._questions_by_id = questions_by_id
        self._specs = specs
        self._label_menus: dict[Hashable, int] = {}

    def case(self, mistakes: Sequence[Mistake], decided: Sequence[WrongDecision]) -> tuple[Any, ...]:
        record = mistakes[0].record if mistakes else decided[0].record
        number = self._note_numbers[record.patient_id]
        if number == len(self.notes):
            self.notes.append(self._note(record))
        answer = record.prediction or {}
        return (
            number,
            self._specs.index(record.provider),
            record.trial,
            [answer.get(name) for name in self.scoring.fields] if answer else None,
            [self._mistake(mistake) for mistake in mistakes],
            [(each.name, each.kind, printable(each.expected), printable(each.predicted)) for each in decided],
        )

    def _note(self, record: Record) -> Json:
        questions = self._questions_by_id.get(record.patient_id)
        return {
            "id": printable(record.patient_id),
            "person": printable(record.person),
            "inputs": [
                printable(str(value)) if value is not None else None
                for value in map(record.inputs.get, INPUTS)
            ],
            "groups": [
                self.groups[printable(column), printable(name)]
                for column in self._columns
                for name in sorted(groups_of(record, column, self._bands))
            ],
            "pieces": cut_at(questions.note.readable, questions.proposal.evidence) if questions else None,
            "quotes": quotes(record.audit),
        }

    def _mistake(self, mistake: Mistake) -> tuple[Any, ...]:
        record, field = mistake.record, mistake.field
        facts = (
            self.scoring.fields.index(field),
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
        if not self.scoring.task.fields[field].options:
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
        return self.menus[
            tuple(
                (
                    printable(meanings.get(show(value)) or show(value)),
                    int(self.scoring.matches(field, value, record.key, record.accepted)),
                )
                for value in offered
            )
        ]


def _chances(record: Record, field: str, count: int) -> list[float | None] | None:
    """Each option's probability. A provider that gives only a confidence gives it for its choice."""
    given = record.probabilities.get(field)
    if not given and field in record.confidence:
        given = {record.choices.get(field, ""): record.confidence[field]}
    return [given.get(code_of(index)) for index in range(count)] if given else None
