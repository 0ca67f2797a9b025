"""A table whose columns have our names. It gathers every problem, so that all are shown at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.codes import code_of
from smoking_eval.extraction.dataset.columns import IDS, LAST, MARKED, VAGUE, Layout, ReadOptions, Vocabulary
from smoking_eval.extraction.dataset.ids import parse_id
from smoking_eval.extraction.dataset.people import read_people
from smoking_eval.extraction.fields import DateField, LabelField, Notation, NumberField
from smoking_eval.extraction.notes import Patient
from smoking_eval.files.cells import tidy
from smoking_eval.files.dates import Order, orders_shown
from smoking_eval.files.formats import read_tables
from smoking_eval.files.hashing import digest
from smoking_eval.files.numerals import has_decimal_commas
from smoking_eval.files.plain import one_line
from smoking_eval.files.table import Table
from smoking_eval.files.text import read_bytes
from smoking_eval.run.records import Value

T = TypeVar("T")


class Sheet:
    def __init__(self, table: Table, vocabulary: Vocabulary, options: ReadOptions, sha256: str) -> None:
        self.table = table
        self.vocabulary = vocabulary
        self.options = options
        self.sha256 = sha256
        self.positions: dict[str, int] = {}
        self.ranks: dict[str, int] = {}
        self.meanings = [vocabulary.meaning(name) for name in table.header]
        self.faulty: set[int] = set()  # indexes of the rows that have a problem
        self._problems = [(number, f"{self._place(number)}: {cause}") for number, cause in table.unreadable]
        self._rivals: dict[str, list[int]] = {}
        for position, meaning in enumerate(self.meanings):
            if meaning:
                self._claim(position, *meaning)
        self._keep_to_marked()
        if "note_id" in self and not any(tidy(cell or "") for cell in self.cells("note_id")):
            self.forget("note_id")
        if not table.rows and not table.unreadable:
            self.complain("there are no rows below the header")

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def __len__(self) -> int:
        return len(self.table.rows)

    @property
    def problems(self) -> list[str]:
        return [text for _, text in sorted(dict.fromkeys(self._problems), key=lambda problem: problem[0])]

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
        return f"{self.table.unit} {self.table.numbers[index]}"

    def place(self, index: int) -> str:
        return self._place(self.table.numbers[index])

    def complain(self, cause: str, index: int | None = None) -> None:
        if index is None:
            self._problems.append((0, f"{self.table.where}: {cause}"))
        else:
            self.faulty.add(index)
            self._problems.append((self.table.numbers[index], f"{self.place(index)}: {cause}"))

    def complain_of_cell(self, name: str, index: int, cause: str) -> None:
        position = self.positions[name]
        cell = self.table.rows[index][position] or ""
        shown = "" if self.options.private or not cell.strip() else f' "{one_line(cell[:500], 60)}"'
        self.complain(f"{one_line(self.table.header[position], 60)}{shown} {cause}", index)

    def complain_of_missing(self, what: str, name: str) -> None:
        # With no header, the "names" are a row of data.
        names = ", ".join(one_line(name[:200], 30) for name in self.table.header[:30] if name)
        found = "" if self.options.private else f" (found: {names})"
        headless = "" if self.positions else ", and if there is no header row, add one"
        self.complain(f"no {what}{found}; if yours has another name, pass --column {name}=NAME{headless}")

    def require_id(self) -> None:
        if not any(name in self for name in IDS):
            self.complain_of_missing("patient_id column", "patient_id")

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
            meanings = {cell: codes.get(code_of(cell or ""), cell) for cell in set(cells)}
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
        column: list[T | None] = []
        errors = {}
        for index, cell in enumerate(self.read(name, str)):
            try:
                column.append(parse(cell, order, self.visit_years[index]) if cell else None)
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

    def _place(self, number: int) -> str:
        return f"{self.table.where}, {self.table.unit} {number}"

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
        if self._rivals[name]:
            names = [
                one_line(self.table.header[at], 60) for at in (self.positions[name], *self._rivals[name])
            ]
            listed = " and ".join(f'"{name}"' for name in names)
            same = len({name.lower() for name in names}) == 1
            advice = "rename or remove one" if same else f"choose with --column {name}=NAME"
            self.complain(f"the columns {listed} could each be {name}; {advice}")


def open_sheet(path: Path, layout: Layout, options: ReadOptions) -> Sheet:
    return parse_sheet(read_bytes(path), str(path), layout, options)


def parse_sheet(data: bytes, where: str, layout: Layout, options: ReadOptions) -> Sheet:
    """The file's table or, in a workbook, the one sheet that has an id and a column that is needed."""
    vocabulary = Vocabulary(layout, options)
    sha256 = digest(data)
    tables = read_tables(data, where, vocabulary.count, private=options.private, encoding=options.encoding)
    sheets = [Sheet(table, vocabulary, options, sha256) for table in tables]

    def fitness(sheet: Sheet) -> tuple[bool, ...]:
        return (
            any(name in sheet for name in layout.needed),
            any(name in sheet for name in IDS),
            any(name in sheet and not sheet.is_vague(name) for name in layout.needed),
            len(sheet) > 0,
        )

    best = max(sheets, key=fitness)
    rivals = [sheet for sheet in sheets if fitness(sheet) == fitness(best)]
    if len(rivals) > 1 and fitness(best)[0]:
        titles = " and ".join(one_line(sheet.table.where.removeprefix(f"{where}, ")) for sheet in rivals)
        named = "several sheets" if options.private else titles
        raise InputError(f"{where}: {named} could each be the table; hide or remove all but one")
    return best
