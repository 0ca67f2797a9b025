"""A task that a team has defined, and the functions of theirs that it names."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msgspec import Struct

from smoking_eval.errors import InputError
from smoking_eval.extraction.fields import AnyField, Field, show
from smoking_eval.extraction.notes import INPUTS, Note
from smoking_eval.extraction.task import Candidate, Proposal, Task, TaskError
from smoking_eval.files.plain import one_line
from smoking_eval.providers.function import check_signature, describe_exception, load_function, run_function
from smoking_eval.providers.limits import MOST_OPTIONS
from smoking_eval.run.records import Inputs, Values

FUNCTIONS = ("propose", "normalize", "derive")
_NOT_GIVEN = Candidate(None, "the document does not give it")


class Definition(Struct, frozen=True):
    """What a task file says. A run's manifest keeps it."""

    name: str
    fields: list[AnyField]
    policy: str | None = None
    propose: str | None = None
    normalize: str | None = None
    derive: str | None = None
    decisions: tuple[str, ...] = ()


@dataclass(frozen=True)
class OwnFunction:
    role: str
    function: Callable[..., object]
    inputs: list[str]  # those that its signature names
    private: bool

    def __call__(self, first: object, inputs: Mapping[str, object]) -> Mapping[object, object]:
        try:
            returned = run_function(self.function, first, **{name: inputs[name] for name in self.inputs})
        except (Exception, SystemExit) as error:
            raise self.fault(f"raised {describe_exception(error, private=self.private)}") from None
        if not isinstance(returned, Mapping):
            raise self.fault(f"returned {type(returned).__name__}, not a dict")
        return returned

    def fault(self, cause: str) -> TaskError:
        return TaskError(f"the task's {self.role} function {cause}")


def load_functions(definition: Definition, file: Path, *, private: bool) -> dict[str, OwnFunction]:
    functions = {}
    for role in FUNCTIONS:
        if target := getattr(definition, role):
            try:
                function = load_function(f"python:{target.removeprefix('python:')}", file.parent)
                first = "the note's text" if role == "propose" else "a dict of values"
                inputs = check_signature(function, first, () if role == "normalize" else INPUTS)
            except InputError as error:
                raise InputError(f"{file}: {role}: {error}") from None
            functions[role] = OwnFunction(role, function, inputs, private)
    return functions


@dataclass(frozen=True, kw_only=True, eq=False)
class OwnTask(Task):
    definition: Definition
    functions: Mapping[str, OwnFunction]  # by role; none for a task that was read from a run folder
    file: Path | None

    @classmethod
    def of(
        cls,
        definition: Definition,
        functions: Mapping[str, OwnFunction] | None = None,
        file: Path | None = None,
        policy: Path | None = None,
    ) -> "OwnTask":
        return cls(
            name=definition.name,
            fields={field.name: field for field in definition.fields},
            policy=policy,
            decisions=definition.decisions,
            definition=definition,
            functions=functions or {},
            file=file,
        )

    @property
    def place(self) -> str:
        return str(self.file or super().place)

    @property
    def lacks_functions(self) -> bool:
        """Whether it names code that was not loaded."""
        return any(getattr(self.definition, role) and role not in self.functions for role in FUNCTIONS)

    @property
    def offers_options(self) -> bool:
        return "propose" in self.functions or super().offers_options

    @property
    def runs_team_code(self) -> bool:
        return bool(self.functions)

    def propose(self, note: Note) -> Proposal:
        if not (function := self.functions.get("propose")):
            return Proposal()
        returned = function(note.text, vars(note))
        open_fields = {name: field for name, field in self.fields.items() if not field.options}
        self._refuse_others(function, returned, open_fields)
        try:
            found = {name: _candidates(field, returned.get(name, ())) for name, field in open_fields.items()}
        except ValueError as error:
            raise function.fault(f"returned {error}") from None
        return Proposal(
            {name: each[:MOST_OPTIONS] for name, each in found.items()},
            cut=any(len(each) > MOST_OPTIONS for each in found.values()),
        )

    def normalize(self, raw: Values) -> Values:
        if not (function := self.functions.get("normalize")):
            return raw
        returned = function(_copy(raw), {})
        self._refuse_others(function, returned, self.fields)
        try:
            values = {**raw, **self.parse_values(returned)}
        except ValueError as error:
            raise function.fault(f"returned a bad value: {error}") from None
        return {name: values[name] for name in self.fields if name in values}

    def derive(self, values: Values, inputs: Inputs) -> dict[str, str]:
        if not (function := self.functions.get("derive")):
            return {}
        visit = inputs["encounter_date"]
        given = {**inputs, "encounter_date": visit and date.fromisoformat(visit)}
        returned = function({**dict.fromkeys(self.fields), **_copy(values)}, given)
        self._refuse_others(function, returned, self.decisions)
        decisions = {}
        for name in self.decisions:
            decision = returned.get(name, ...)
            if not isinstance(decision, str | int | None):
                raise function.fault(f"must return {name} as text, true, false or None")
            decisions[name] = show(decision)
        return decisions

    def _refuse_others(
        self, function: OwnFunction, returned: Iterable[object], names: Collection[str]
    ) -> None:
        for name in returned:
            if name not in names:
                shown = "a name" if function.private else f'"{one_line(str(name), 60)}"'
                raise function.fault(f"returned {shown}; it may return {', '.join(names) or 'nothing'}")


def _candidates(field: Field, offered: object) -> list[Candidate]:
    """From a list of values, or a dict from each value to how it was found. Null is always offered."""
    if isinstance(offered, str) or not isinstance(offered, Iterable):
        raise ValueError(f"no list of candidates for {field.name}")
    # A set has no order of its own, and a request must be the same in every run.
    offered = sorted(offered, key=str) if isinstance(offered, set | frozenset) else offered
    pairs = offered.items() if isinstance(offered, Mapping) else ((value, "") for value in offered)
    candidates = {show(None): _NOT_GIVEN}
    for given, derivation in pairs:
        try:
            value = field.coerce(given)
        except ValueError as error:
            raise ValueError(f"a candidate for {field.name} that {error}") from None
        candidates.setdefault(show(value).casefold(), Candidate(value, one_line(str(derivation or ""))))
    return list(candidates.values())


def _copy(values: Values) -> Values:
    """A team's code may change what it is given."""
    return {name: list(value) if isinstance(value, list) else value for name, value in values.items()}
