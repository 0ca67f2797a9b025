"""What every model is asked about a note: the same document, questions and options."""

import dataclasses
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from smoking_eval.calls.endpoint import Endpoint, Identity, hash_parts
from smoking_eval.errors import InputError
from smoking_eval.extraction.fields import Field, show
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.task import Proposal, Task, TaskError
from smoking_eval.providers.base import Choose, Generate, Json, Option, Question
from smoking_eval.run.records import Options, Values

if TYPE_CHECKING:
    from smoking_eval.extraction.examples import Examples

CHOOSE, GENERATE = "choose", "generate"
_INPUT_LABELS = {"age": "Age", "sex": "Sex", "encounter_date": "Visit date"}


@dataclass(frozen=True)
class _Offer:
    proposal: Proposal
    seconds: float
    options: Options


class Questions:
    """One note and the options offered for it. They are proposed once, when first needed."""

    def __init__(self, task: Task, note: Note) -> None:
        self.task = task
        self.note = note
        self._offer: _Offer | None = None

    @property
    def proposal(self) -> Proposal:
        return self._offered().proposal

    @property
    def proposing_s(self) -> float:
        return self._offered().seconds

    @property
    def options(self) -> Options:
        """Empty for a task that offers none."""
        return self._offered().options

    def meanings(self, field: str) -> list[str]:
        """Each option as a model sees it, with how it was derived."""
        if field not in self.proposal.candidates:
            return [show(value) for value in self.options[field]]
        return [
            f"{show(each.value)} ({each.derivation})" if each.derivation else show(each.value)
            for each in self.proposal.candidates[field]
        ]

    def evidence(self) -> list[str]:
        text = self.note.readable
        return [text[start:end].strip() for start, end in self.proposal.evidence]

    def _offered(self) -> _Offer:
        # Not a cached_property, whose lock before Python 3.12 would make all notes wait for each other.
        if self._offer is None:
            started = time.perf_counter()
            proposal = self.task.propose(self.note)
            seconds = time.perf_counter() - started
            options = {
                name: field.options or [each.value for each in proposal.candidates[name]]
                for name, field in (self.task.fields.items() if self.task.offers_options else ())
            }
            self._offer = _Offer(proposal, seconds, options)
        return self._offer


@dataclass(frozen=True)
class Prompting:
    """One way of asking a model: a task, under a policy, by a method, perhaps after examples."""

    task: Task
    policy: str
    method: str
    examples: "Examples | None" = None

    def parts(self, note: Note, trial: int) -> dict[str, str]:
        """Our part of a request's identity. It hashes the inputs, not our rendering of them."""
        return {**self._shared_parts, **hash_parts(note={**note.inputs, "text": note.text}, trial=trial)}

    def identity(self, endpoint: Endpoint, note: Note, trial: int) -> Identity:
        identity = endpoint.identify(self.task.suite, self.parts(note, trial))
        if not note.inferred:
            return identity
        unread: dict[str, Any] = dict.fromkeys(note.inferred)
        earlier = self.identity(endpoint, dataclasses.replace(note, **unread, inferred=()), trial)
        return identity if earlier == identity else dataclasses.replace(identity, earlier=earlier)

    def prompt(self, questions: Questions) -> Choose | Generate:
        instructions, text = self._instructions, document(questions.note)
        if self.method == GENERATE:
            return Generate(instructions, text, self.schema)
        asked = tuple(
            self._fixed_questions.get(name) or _question(field, questions.meanings(name))
            for name, field in self.task.fields.items()
        )
        return Choose(instructions, text, asked)

    @property
    def outline(self) -> Choose | Generate:
        """What every note's prompt has in common, to check against a provider's limits."""
        if self.method == GENERATE:
            return Generate("", "", self.schema)
        fixed = self._fixed_questions
        return Choose("", "", tuple(fixed.get(name) or Question(name, "", ()) for name in self.task.fields))

    @cached_property
    def schema(self) -> Json:
        return {
            "type": "object",
            "properties": {name: field.schema() for name, field in self.task.fields.items()},
            "required": list(self.task.fields),
            "additionalProperties": False,
        }

    @cached_property
    def _shared_parts(self) -> dict[str, str]:
        examples = {"examples": self.examples.sha256} if self.examples else {}
        return hash_parts(policy=self.policy, method=self.method, **examples, **self.task.request_parts())

    @cached_property
    def _instructions(self) -> str:
        """Every wire format puts these first, where prompt caches can reuse them."""
        own = self.task.instructions(self.policy)
        return f"{own}\n\n{self.examples.text}" if self.examples else own

    @cached_property
    def _fixed_questions(self) -> dict[str, Question]:
        return {
            name: _question(field, [show(value) for value in field.options])
            for name, field in self.task.fields.items()
            if field.options
        }


def try_team_code(note_id: str, questions: Questions, key: Values | None = None) -> None:
    """Run a team's own functions on a note and its right answers, so that a fault costs no call."""
    task = questions.task
    try:
        _ = questions.options
        if key is not None and key.keys() == task.fields.keys():
            task.derive(task.normalize(key), questions.note.inputs)
            task.derive(key, questions.note.inputs)
    except TaskError as error:
        raise InputError(f"{task.place}, on the note {note_id}: {error}") from None


def document(note: Note) -> str:
    facts = [f"{_INPUT_LABELS[name]}: {value}" for name, value in note.inputs.items() if value is not None]
    return "\n".join([*facts, "Note:", note.text])


@cache
def code_of(index: int) -> str:
    return f"c{index + 1}"


def decode(choices: Mapping[str, object], options: Options) -> Values:
    """The values that the codes stand for. Raises ValueError for one that was not offered."""
    values = {}
    for name, offered in options.items():
        codes: list[object] = [code_of(index) for index in range(len(offered))]
        if choices.get(name) not in codes:
            raise ValueError(
                f"{name}: {'an option that was not offered' if name in choices else 'no answer'}"
            )
        values[name] = offered[codes.index(choices[name])]
    return values


def _question(field: Field, meanings: Sequence[str]) -> Question:
    options = tuple(Option(code_of(index), meaning) for index, meaning in enumerate(meanings))
    return Question(field.name, field.question, options)
