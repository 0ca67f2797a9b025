"""What is extracted, and how it is scored. A task adds to the harness by overriding these methods."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from smoking_eval.errors import InputError
from smoking_eval.extraction.fields import Field
from smoking_eval.extraction.notes import Dataset, Note
from smoking_eval.files.cells import squeezed
from smoking_eval.run.records import Accepted, Decision, Inputs, Options, Record, Value, Values

if TYPE_CHECKING:
    from datetime import date

    from smoking_eval.extraction.dataset.columns import ReadOptions
    from smoking_eval.extraction.dataset.sheet import Sheet
    from smoking_eval.extraction.extractors import Extractor
    from smoking_eval.extraction.labelling.form import Form
    from smoking_eval.extraction.report.presentation import Presentation
    from smoking_eval.extraction.scoring import Scoring

COMPLETE = "complete"
PLAIN_KEY = "task_fields"


class TaskError(InputError):
    """A function that a task names has failed."""


@dataclass(frozen=True)
class Candidate:
    """A value that the note could support, and how it was derived."""

    value: Value
    derivation: str = ""


@dataclass(frozen=True)
class Proposal:
    """What a task finds in a note before any provider is asked."""

    candidates: Mapping[str, Sequence[Candidate]] = field(default_factory=dict)  # by field
    evidence: Sequence[tuple[int, int]] = ()  # sorted character spans in the note's readable text
    cut: bool = False  # whether there were more candidates than are offered
    answer: Values | None = None  # the task's own choice among them, if it makes one
    review_reasons: Sequence[str] = ()  # why `answer` needs a person's check; never the note's text
    note_reasons: Sequence[str] = ()  # those of them that hold whoever answers
    inputs: Inputs | None = None  # the note's own, with gaps filled from its text
    confidence: Mapping[str, float] = field(default_factory=dict)  # in `answer`, by field
    facts: Values = field(default_factory=dict)  # what it read beside the fields, for a patient's history


@dataclass(frozen=True)
class Metric:
    """The share of notes on which all of `fields` that the answer key has are right."""

    name: str
    fields: tuple[str, ...]
    needs: tuple[str, ...] = ()  # fields without which the answer key cannot support it
    counts: Callable[[Values, Accepted], bool] | None = None  # which notes, by their answers; default all


@dataclass(frozen=True)
class KeyColumns:
    """An answer key's right values, column by column."""

    values: dict[str, list[Value]]
    accepted: Sequence[Accepted] = ()  # by row; empty when only those values are right
    profile: str = PLAIN_KEY


@dataclass(frozen=True)
class ColumnNames:
    """What else people call a task's columns. Names in one text are separated by spaces."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    vague_aliases: Mapping[str, str] = field(default_factory=dict)  # count only where no better name does
    lookalikes: Mapping[str, str] = field(default_factory=dict)  # patterns that earn only a warning
    accepted: tuple[str, ...] = ()  # the answer key's columns that say what else is right


@dataclass(frozen=True)
class GeneratedCohort:
    """A dataset folder that is made when needed."""

    make_files: Callable[[], Mapping[str, str]]  # each one's name and text
    hashes: Collection[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    name: str
    fields: Mapping[str, Field]
    policy: Path | None = None  # the instructions that models get, unless --policy names others
    metrics: Sequence[Metric] = ()  # beside each field and `complete`
    decisions: tuple[str, ...] = ()  # the names that `derive` returns; each is a metric too
    decision_rates: tuple[str, ...] = ()  # further metrics of `score_decisions`, each named DECISION_RATE
    columns: ColumnNames = ColumnNames()
    dataset: Path | None = None  # the folder that is scored when no other is named, with its SHA256SUMS
    hard_cohort: GeneratedCohort | None = None  # what --difficulty=hard scores
    folder_formats: str = ""  # what `load_folder` reads, for a message

    # Raised with any change in `normalize`, so that `report` checks an older run by `normalize_as_of`.
    normalization: ClassVar[int] = 1
    quotes_evidence: ClassVar[bool] = False  # whether its proposals point at the words behind them

    # What is asked

    @property
    def place(self) -> str:
        """Begins a message about it."""
        return f"the task {self.name}"

    @property
    def main_fields(self) -> Sequence[str]:
        """Those that decisions rest on, and whose absence from a file deserves a warning."""
        return tuple(self.fields)

    @property
    def suite(self) -> str:
        """Marks its cassettes, so that pruning one task's leaves another's alone."""
        return f"task {self.name}"

    def request_parts(self) -> dict[str, object]:
        """What it adds to a cassette's name: all that a model is told, and nothing about scoring."""
        asked = [
            [each.name, each.__struct_config__.tag, each.description, getattr(each, "values", ())]
            for each in self.fields.values()
        ]
        return {"task": [self.name, asked]}

    def instructions(self, policy: str) -> str:
        general = (
            "Extract the values asked for from the document. Use only what it says, and answer null for a"
            " value that it does not give."
        )
        return f"{general}\n\n{policy}".rstrip()

    @property
    def offers_options(self) -> bool:
        """Whether a model can choose every answer, and need not write any."""
        return all(each.options for each in self.fields.values())

    def propose(self, note: Note) -> Proposal:
        """Candidates for each field whose values cannot be listed."""
        return Proposal()

    def may_matter(self, note: Note) -> bool:
        """False only for a note that surely says nothing of its fields. Its first own provider answers it."""
        return True

    def own_providers(self) -> "Mapping[str, Callable[[], Extractor]]":
        """Extractors that come with the task, by name. The first is the default provider."""
        return {}

    def is_own_policy(self, sha256: str) -> bool:
        """False for an edited policy, which its own providers would not follow."""
        return True

    @property
    def runs_team_code(self) -> bool:
        """If so, it is tried on every note before any money is spent. Its failures raise TaskError."""
        return False

    # What answers mean

    def parse_values(self, given: Mapping[Any, object]) -> Values:
        """The fields among what a function or a model returned. Raises ValueError for a bad value."""
        named = {self.field_named(str(name)): value for name, value in given.items()}
        values = {}
        for name, each in self.fields.items():
            if name in named:
                try:
                    value = each.coerce(named[name])
                except ValueError as error:
                    raise ValueError(f"{name} {error}") from None
                if value is not None or each.nullable:
                    values[name] = value
        return values

    def field_named(self, name: str) -> str | None:
        return name if name in self.fields else self._spellings.get(squeezed(name))

    def normalize(self, raw: Values) -> Values:
        """Independent answers made consistent with each other."""
        return raw

    def normalize_as_of(self, revision: int, raw: Values) -> Values:
        """As `normalize` did at this or an earlier `normalization`."""
        return self.normalize(raw)

    def derive(self, values: Values, inputs: Inputs) -> dict[str, str]:
        """Each decision that these values lead to."""
        return {}

    def missing_inputs(self, row: Values) -> list[str]:
        """The inputs for lack of which a decision is open, in a row of inputs, values and decisions."""
        return []

    def per_patient(self, as_of: "date") -> "Task":
        """The task whose fields are a patient's row as of that date: see `per_patient.PatientTask`."""
        raise InputError(f"--per-patient: {self.place} has no rules that make a patient's notes one row")

    @property
    def asked(self) -> "Task":
        """The task that providers answer, a note at a time."""
        return self

    # How they are scored

    def default_tolerance(self, profile: str) -> float | None:
        """None leaves each field its own."""
        return None

    def right_decisions(self, key: Values, accepted: Accepted, inputs: Inputs) -> dict[str, list[str]]:
        return {name: [decision] for name, decision in self.derive(key, inputs).items()}

    def score_decisions(
        self, record: Record, decisions: Mapping[str, Decision], *, raw: bool
    ) -> dict[str, bool]:
        """Each decision, and each of `decision_rates`, whose denominator holds this record."""
        return {
            name: (each["raw"] if raw else each["predicted"]) in each["right"]
            for name, each in decisions.items()
        }

    def covers(self, scoring: "Scoring", options: Options, key: Values, accepted: Accepted) -> bool:
        """Whether some choice of options is right in every scored field."""
        return all(scoring.right_options(name, options, key, accepted) for name in scoring.fields)

    def lacked_candidate(self, scoring: "Scoring", record: Record, name: str) -> bool:
        """Whether this field is wrong because its right value was not offered."""
        return not scoring.right_options(name, record.options, record.key, record.accepted)

    def presentation(self, scoring: "Scoring") -> "Presentation":
        """The words and sections that its reports have."""
        from smoking_eval.extraction.report.presentation import Presentation

        return Presentation(scoring)

    def form(self, names: Sequence[str]) -> "Form":
        """What a person is asked, to give these fields their right values."""
        from smoking_eval.extraction.labelling.form import Form, question_for

        return Form(names, [question_for(self.fields[name]) for name in names])

    # Its files

    def read_key(self, sheet: "Sheet") -> KeyColumns:
        return KeyColumns({name: sheet.read_answers(name) for name in self.fields if name in sheet})

    def key_warnings(
        self, sheet: "Sheet", keys: Sequence[Values], visits: "Sequence[date | None]", profile: str
    ) -> Iterable[str]:
        """Where the answer key departs from the policy. `keys` and `visits` follow the sheet's rows."""
        return ()

    def unpad_dates(self, values: Values, padded: Iterable[str]) -> Values:
        """Undo what a spreadsheet did to the `padded` date fields, where other fields say how."""
        return values

    def load_folder(self, folder: Path, options: "ReadOptions") -> Dataset | None:
        """A dataset in a format of the task's own; None when the folder holds no such thing."""
        return None

    def load_folder_notes(self, folder: Path, options: "ReadOptions") -> list[Note] | None:
        """The notes alone of such a folder."""
        return None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {squeezed(name): name for name in self.fields}
