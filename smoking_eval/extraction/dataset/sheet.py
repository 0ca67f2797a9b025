"""A table whose columns have our names. It gathers every problem, so that all are shown at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import Any, TypeVar

from smoking_eval.errors import AmbiguousError
from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.codes import plain_code
from smoking_eval.extraction.dataset.columns import (
    BIRTH_PARTS,
    IDS,
    LAST,
    LIFE,
    MARKED,
    NOTE,
    VAGUE,
    ReadOptions,
    Vocabulary,
)
from smoking_eval.extraction.dataset.ids import parse_id
from smoking_eval.extraction.dataset.people import read_people
from smoking_eval.extraction.dataset.problems import BadRow, Tally, quoted
from smoking_eval.extraction.fields import DateField, LabelField, Notation, NumberField
from smoking_eval.extraction.notes import Patient
from smoking_eval.files.cells import tidy
from smoking_eval.files.dates import Order, orders_shown
from smoking_eval.files.numerals import has_decimal_commas
from smoking_eval.files.plain import one_line
from smoking_eval.files.table import Nested, Table
from smoking_eval.run.records import Value

T = TypeVar("T")


DATES = ("encounter_date", "birth_date", "death_date", "deceased")


class Sheet:
    def __init__(
        self,
        table: Table,
        vocabulary: Vocabulary,
        options: ReadOptions,
        sha256: str,
        sample: "Sheet | None" = None,
    ) -> None:
        """With a `sample`, this is one part of a file, and reads columns and dates as the sample does."""
        self.table = table
        self.vocabulary = vocabulary
        self.options = options
        self.sha256 = sha256
        self.positions: dict[str, int] = dict(sample.positions) if sample is not None else {}
        self.ranks: dict[str, int] = sample.ranks if sample is not None else {}
        self.meanings = [vocabulary.meaning(name) for name in table.header]
        self.faulty: set[int] = set()  # indexes of the rows that have a problem
        # Bad cells in the columns that can be done without: a birth date must not cost a note.
        self.doubts: list[BadRow] = []
        self.ambiguous_doubts: list[str] = []
        self._sample = sample
        self._ambiguous = False
        self._problems = [(at, BadRow(table.place(at), cause, cause)) for at, cause in table.unreadable]
        self._rivals: dict[str, list[int]] = {}
        if sample is not None:
            return
        for position, meaning in enumerate(self.meanings):
            if meaning:
                self._claim(position, *meaning)
        self._keep_to_marked()
        if "note_id" in self and table.rows and not any(tidy(cell or "") for cell in self.cells("note_id")):
            self.forget("note_id")
        if not table.rows and not table.unreadable:
            self.complain("there are no rows below the header")

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def __len__(self) -> int:
        return len(self.table.rows)

    @property
    def problems(self) -> list[str]:
        ordered = sorted(dict.fromkeys(self._problems), key=itemgetter(0))
        return Tally().add(*(problem for _, problem in ordered)).lines()

    @property
    def refusals(self) -> list[str]:
        """The problems, if one is the whole file's and not just a row's."""
        return self.problems if self._ambiguous or any(number == 0 for number, _ in self._problems) else []

    @property
    def bad_rows(self) -> dict[int, BadRow]:
        """Each row's first problem, by its number."""
        return dict(reversed(self._problems))

    def columns_taken(self) -> list[str]:
        """One line, if any is not called by our own name."""
        titles = {name: self.table.header[at] for name, at in self.positions.items()}
        taken = [
            f"{one_line(title, 60)} as {name}" for name, title in titles.items() if title.lower() != name
        ]
        where = "columns" if self.options.private else self.table.where  # a file may be named after a patient
        return [f"{where}: read {', '.join(taken)}"] if taken else []

    def with_table(self, table: Table) -> "Sheet":
        return Sheet(table, self.vocabulary, self.options, self.sha256)

    def cells(self, name: str) -> list[str | None]:
        return self.cells_at(self.positions[name])

    def cells_at(self, position: int) -> list[str | None]:
        return list(map(itemgetter(position), self.table.rows))

    def forget(self, name: str) -> None:
        self.meanings[self.positions.pop(name)] = None

    def is_vague(self, name: str) -> bool:
        return name in self and self.ranks[name] == VAGUE

    def is_new(self, name: str) -> bool:
        """Whether the first release left this column unread."""
        return name in self and self.ranks[name] == LAST

    def row(self, index: int) -> str:
        return self.place(index) if self.table.files else f"{self.table.unit} {self.table.numbers[index]}"

    def place(self, index: int) -> str:
        return self.table.place(self.table.numbers[index])

    def complain(self, cause: str, index: int | None = None) -> None:
        if index is None:
            self._problems.append((0, BadRow(self.table.where, cause)))
        else:
            self._fault(index, BadRow(self.place(index), cause, cause))

    def doubt(self, cause: str, index: int) -> None:
        self.doubts.append(BadRow(self.place(index), cause, cause))

    def complain_of_cell(self, name: str, index: int, cause: str) -> None:
        if self.is_optional(name):
            self.doubts.append(self._about_cell(name, index, f"{cause}; the cell is not used"))
        else:
            self._fault(index, self._about_cell(name, index, cause))

    def _fault(self, index: int, problem: BadRow) -> None:
        self.faulty.add(index)
        self._problems.append((self.table.numbers[index], problem))

    def _about_cell(self, name: str, index: int, cause: str) -> BadRow:
        position = self.positions[name]
        cell, title = self.table.rows[index][position] or "", one_line(self.table.header[position], 60)
        hidden = self.options.private or not cell.strip() or (name == NOTE and isinstance(cell, Nested))
        shown = "" if hidden else f' "{quoted(cell, 60)}"'
        return BadRow(self.place(index), f"{title}{shown} {cause}", f"{name} {cause}")

    def complain_of_missing(self, what: str, name: str) -> None:
        # With no header, the "names" are a row of data.
        names = ", ".join(quoted(name, 30) for name in self.table.header[:30] if name)
        found = "" if self.options.private else f" (found: {names})"
        headless = "" if self.positions else ", and if there is no header row, add one"
        self.complain(f"no {what}{found}; if yours has another name, pass --column {name}=NAME{headless}")

    def require(self, name: str) -> None:
        if name not in self:
            self.complain_of_missing(f"{name} column", name)

    def require_id(self) -> None:
        if "note_id" not in self:
            self.require("patient_id")

    def read(self, name: str, parse: Callable[[str], T]) -> list[T | None]:
        """The column's values: None for a bad cell, and in every row if there is no such column."""
        return self.checked(name, *self.try_to_read(name, parse))

    def try_to_read(
        self, name: str, parse: Callable[[str], T]
    ) -> tuple[list[T | None], dict[int, ValueError]]:
        """As `read`, with each bad cell's error by the index of its row, for the caller to judge."""
        if name not in self:
            return [None] * len(self), {}
        self._check_rivals(name)
        cells = self.cells(name)
        if codes := self.options.codes.get(name):
            meanings = {cell: codes.get(plain_code(cell or ""), cell) for cell in set(cells)}
            cells = [meanings[cell] for cell in cells]
        parsed: dict[str | None, T] = {}
        errors: dict[str | None, ValueError] = {}
        for cell in set(cells):
            try:
                parsed[cell] = parse(cell or "")
            except ValueError as error:
                errors[cell] = error
        bad = {index: errors[cell] for index, cell in enumerate(cells if errors else ()) if cell in errors}
        return list(map(parsed.get, cells)), bad

    def try_dates(
        self, name: str, parse: Callable[[str, Order | None, int | None], T]
    ) -> tuple[list[T | None], dict[int, ValueError]]:
        """As `try_to_read`, with the order of the file's dates and the year of each row's visit."""
        order, parse = self.date_order(name), cache(parse)
        years = self.visit_years
        column: list[T | None] = []
        errors = {}
        for index, cell in enumerate(self.read(name, str)):
            try:
                column.append(parse(cell, order, years[index]) if cell else None)
            except ValueError as error:
                column.append(None)
                errors[index] = error
        return column, errors

    def try_field(self, name: str) -> tuple[list[Value], dict[int, ValueError]]:
        """A field of the task, as this file writes dates and numbers."""
        field = self.options.task.fields[name]
        if isinstance(field, DateField):
            return self.try_dates(
                name, lambda cell, order, year: field.parse(cell, Notation(order, False, year and year + 1))
            )
        return self.try_to_read(name, partial(field.parse, notation=Notation(None, self.decimal_commas)))

    def checked(self, name: str, column: list[T], errors: Mapping[int, ValueError]) -> list[T]:
        for index, error in errors.items():
            self.complain_of_cell(name, index, str(error))
        if ambiguous := [at for at, error in errors.items() if isinstance(error, AmbiguousError)]:
            if self.is_optional(name):
                self.ambiguous_doubts.append(
                    str(self._about_cell(name, ambiguous[0], str(errors[ambiguous[0]])))
                )
            else:
                self._ambiguous = True
        return column

    def read_answers(self, name: str) -> list[Value]:
        """A field's column of an answer key, where a label that cannot be null must be given."""
        field, column = self.options.task.fields[name], self.checked(name, *self.try_field(name))
        if isinstance(field, LabelField) and not field.nullable and None in column:
            for index, cell in enumerate(self.cells(name)):
                if column[index] is None and not tidy(cell or ""):
                    self.complain_of_cell(name, index, f"has no label; write {field.listed}")
        return column

    def read_amounts(self, name: str) -> list[float | None]:
        return self.read(name, partial(values.parse_amount, decimal_commas=self.decimal_commas))

    @cached_property
    def ids(self) -> dict[str, list[str | None]]:
        return {name: self.read(name, parse_id) for name in IDS if name in self}

    @cached_property
    def inputs(self) -> dict[str, list[Any]]:
        order = self.date_order("encounter_date")
        return {
            "age": self.read("age", values.parse_age),
            "sex": self.read("sex", values.parse_sex_concept if self.is_new("sex") else values.parse_sex),
            "encounter_date": self.read("encounter_date", partial(values.parse_visit_date, order=order)),
        }

    @cached_property
    def people(self) -> list[Patient]:
        return read_people(self)

    @cached_property
    def visit_years(self) -> list[int | None]:
        """What each row's two-digit years are read against. Replaced where another file has the visits."""
        return [visit.year if visit else None for visit in self.inputs["encounter_date"]]

    @cached_property
    def decimal_commas(self) -> bool:
        numbers = (*self._fields_of(NumberField), *self.options.task.columns.accepted, "usd", "latency_s")
        return self.table.kind == "delimited" and has_decimal_commas(self._distinct(numbers))

    def date_order(self, name: str) -> Order | None:
        """The option, or else the order that the column proves, or else the file."""
        if self.options.date_order:
            return self.options.date_order
        if self._sample is not None:
            return self._sample.date_order(name)
        dates = ("encounter_date", *self._fields_of(DateField))
        shown = (
            orders_shown(self._distinct([name]))
            or orders_shown(self._distinct(dates))
            or orders_shown(self._distinct(("birth_date", "death_date")))
        )
        return shown.pop() if len(shown) == 1 else None

    def _fields_of(self, kind: type) -> list[str]:
        return [name for name, field in self.options.task.fields.items() if isinstance(field, kind)]

    def _distinct(self, names: Sequence[str]) -> set[str]:
        return {cell.strip() for name in names if name in self for cell in self.cells(name) if cell}

    def is_optional(self, name: str) -> bool:
        return (name in (*LIFE, *BIRTH_PARTS) or self.is_new(name)) and name not in self.options.task.fields

    def _claim(self, position: int, rank: int, name: str) -> None:
        if name not in self or rank < self.ranks[name]:
            self.positions[name], self.ranks[name], self._rivals[name] = position, rank, []
        elif rank == self.ranks[name] and self.cells_at(position) != self.cells(name):
            self._rivals[name].append(position)

    def _keep_to_marked(self) -> None:
        """Once `pred_grade` stands beside `grade`, every plain field belongs to the other side."""
        plain = {meaning[1] for meaning in self.meanings if meaning and meaning[0] > MARKED}
        if any(self.ranks[name] == MARKED for name in plain):
            for name in plain.intersection(self.options.task.fields):
                if self.ranks[name] > MARKED:
                    self.forget(name)

    def _check_rivals(self, name: str) -> None:
        if self._rivals.get(name):
            names = [
                one_line(self.table.header[at], 60) for at in (self.positions[name], *self._rivals[name])
            ]
            listed = " and ".join(f'"{name}"' for name in names)
            same = len({name.lower() for name in names}) == 1
            advice = "rename or remove one" if same else f"choose with --column {name}=NAME"
            cause = f"the columns {listed} could each be {name}; {advice}"
            if not self.is_optional(name):
                self.complain(cause)
            elif (doubt := f"{self.table.where}: {cause}") not in self.ambiguous_doubts:
                self.ambiguous_doubts.append(doubt)
                self.table.warnings.append(f"{doubt}; the first is read")
