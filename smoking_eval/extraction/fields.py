"""The kinds of value that a task can ask for: how each is read, matched, and described to a model.

A ValueError's text completes a sentence about the value, and never quotes it: it may be note text.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import ClassVar

from msgspec import Struct

from smoking_eval.files import cells
from smoking_eval.files.dates import Order, iso, parse_date
from smoking_eval.files.numerals import parse_decimal, parse_whole, readings
from smoking_eval.providers.base import Json
from smoking_eval.run.records import Accepted, Value

DATE_LENGTHS = {"year": 4, "month": 7, "day": 10}
LONGEST_TEXT = 10_000
MOST_ITEMS = 1_000
_LARGEST_INTEGER = 2**53
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1", "checked"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "unchecked"), False
)


@dataclass(frozen=True)
class Notation:
    """How one file writes its dates and numbers."""

    order: Order | None = None
    decimal_commas: bool = False
    latest_year: int | None = None  # that two digits can mean


@dataclass(frozen=True)
class Rules:
    """How closely a run's answers must match the answer key."""

    profile: str  # which kind of answer key it is, as the task names them
    tolerance: float | None = None  # replaces each number field's own
    date_precision: str = "day"  # dates are compared no finer than this


class Field(Struct, frozen=True, kw_only=True, dict=True, tag_field="type", forbid_unknown_fields=True):
    name: str
    description: str = ""

    nullable: ClassVar[bool] = True

    @property
    def question(self) -> str:
        return " ".join(self.description.split()) or self.name.replace("_", " ")

    @property
    def options(self) -> list[Value] | None:
        """Every value that it can take; None when they cannot be listed."""
        return None

    @property
    def free_text(self) -> bool:
        """Whether its values may quote a note."""
        return False

    def parse(self, cell: str, notation: Notation) -> Value:
        """A cell's value. Null is returned even for a field that is not nullable."""
        raise NotImplementedError

    def coerce(self, given: object) -> Value:
        """The value of what a function or a model returned."""
        given = given.value if isinstance(given, Enum) else given
        if isinstance(given, (list, tuple, set, dict)):
            raise ValueError("is a collection, not one value")
        return self.parse("" if given is None else str(given), Notation())

    def accepted_range(self, accepted: Accepted) -> Sequence[float] | None:
        """The lowest and highest right value, where the answer key gives a range."""
        return accepted.get(self.name)

    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        return value == expected

    def schema(self) -> Json:
        value = self._value_schema()
        return {
            **({"anyOf": [value, {"type": "null"}]} if self.nullable else value),
            "description": self.question,
        }

    def _value_schema(self) -> Json:
        return {"type": "string"}


class LabelField(Field, frozen=True, kw_only=True, tag="label"):
    values: tuple[str, ...]

    @property
    def options(self) -> list[Value]:
        return [*self.values, *([None] if self.nullable else [])]

    @property
    def listed(self) -> str:
        *others, last = (*self.values, *(["empty"] if self.nullable else []))
        return f"{', '.join(others)} or {last}"

    def parse(self, cell: str, notation: Notation) -> Value:
        # First, since a label may be a word that otherwise means null, such as `none`.
        if (label := self._exact.get(cells.plain(cells.unguarded(cell)).casefold())) is not None:
            return label
        text = cells.short(cell)
        if (label := self._spellings.get(_spelling(text))) is not None:
            return label
        if not text or (self.nullable and not cells.known(text)):
            return None
        codes = (
            f"; export the labels, not their codes, or pass --codes={self.name}=CODE:LABEL,..."
            if readings(text)
            else ""
        )
        raise ValueError(f"is not {self.listed}{codes}")

    def synonyms(self) -> dict[str, str]:
        """Other wordings, each with its label."""
        return {}

    @cached_property
    def _exact(self) -> dict[str, str]:
        return {cells.plain(label).casefold(): label for label in self.values}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        meanings: dict[str, set[str]] = {}
        for wording, label in (*zip(self.values, self.values, strict=True), *self.synonyms().items()):
            meanings.setdefault(_spelling(wording), set()).add(label)
        return {each: labels.pop() for each, labels in meanings.items() if each and len(labels) == 1}

    def _value_schema(self) -> Json:
        return {"type": "string", "enum": list(self.values)}


class BooleanField(Field, frozen=True, kw_only=True, tag="boolean"):
    @property
    def options(self) -> list[Value]:
        return [True, False, None]

    def parse(self, cell: str, notation: Notation) -> Value:
        if not (text := cells.known(cell)):
            return None
        if (value := _BOOLEANS.get(_spelling(text))) is None:
            raise ValueError("is not true, false or empty")
        return value

    def _value_schema(self) -> Json:
        return {"type": "boolean"}


class NumberField(Field, frozen=True, kw_only=True, tag="number"):
    tolerance: float = 0
    unit: str = ""  # may follow the number in a cell

    def parse(self, cell: str, notation: Notation) -> Value:
        text = self._digits(cell)
        return parse_decimal(text, decimal_commas=notation.decimal_commas) if text else None

    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        span = self.accepted_range(accepted) or (
            [expected] * 2 if isinstance(expected, int | float) else None
        )
        if not isinstance(value, int | float) or span is None:
            return value is None and span is None
        return within(value, span, self.tolerance if rules.tolerance is None else rules.tolerance)

    def _digits(self, cell: str) -> str:
        text, unit = cells.known(cells.unguarded(cell)).replace("−", "-"), cells.plain(self.unit)
        return re.sub(rf"(?<=\d) ?{re.escape(unit)}$", "", text, flags=re.IGNORECASE) if unit else text

    def _value_schema(self) -> Json:
        return {"type": "number"}


class IntegerField(NumberField, frozen=True, kw_only=True, tag="integer"):
    def parse(self, cell: str, notation: Notation) -> Value:
        if not (text := self._digits(cell)):
            return None
        if not any(number.is_integer() for number in readings(text)):
            raise ValueError("is not a whole number")
        return parse_whole(text, -_LARGEST_INTEGER, _LARGEST_INTEGER, decimal_commas=notation.decimal_commas)

    def coerce(self, given: object) -> Value:
        # Unlike its text, the number 2.125 is not ambiguous.
        if isinstance(given, float) and given % 1 > 0:
            raise ValueError("is not a whole number")
        return super().coerce(given)

    def _value_schema(self) -> Json:
        return {"type": "integer"}


class DateField(Field, frozen=True, kw_only=True, tag="date"):
    @property
    def question(self) -> str:
        return f"{super().question.rstrip('.')}. Write YYYY-MM-DD, or YYYY-MM or YYYY if no more is known."

    def parse(self, cell: str, notation: Notation) -> Value:
        text = cells.known(cell)
        return iso(parse_date(text, notation.order, notation.latest_year)) if text else None

    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        if isinstance(value, str) and isinstance(expected, str):
            length = DATE_LENGTHS[rules.date_precision]
            return value[:length] == expected[:length]
        return value == expected


class TextField(Field, frozen=True, kw_only=True, tag="text"):
    @property
    def free_text(self) -> bool:
        return True

    def parse(self, cell: str, notation: Notation) -> Value:
        return cells.short(cells.unguarded(cell), LONGEST_TEXT) or None

    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        if isinstance(value, str) and isinstance(expected, str):
            return value.casefold() == expected.casefold()
        return value == expected


class ListField(Field, frozen=True, kw_only=True, tag="list"):
    """A set of texts, or of labels. One with no items is null, since an empty cell cannot tell them apart."""

    values: tuple[str, ...] = ()

    @property
    def free_text(self) -> bool:
        return not self.values

    def parse(self, cell: str, notation: Notation) -> Value:
        text = cells.unguarded(cell).strip()
        if not (text.startswith("[") and text.endswith("]")):
            # A comma is often part of an item, so it separates only labels, and only those that have none.
            commas = self.values and not any("," in label for label in self.values)
            return self.coerce(re.split(r"[;|\n,]" if commas else r"[;|\n]", text))
        import ast

        try:
            # pandas writes a list as Python does, with single quotes.
            items = json.loads(text) if text[1:].lstrip()[0] != "'" else ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise ValueError('is not a list; write a; b, or ["a", "b"]') from None
        return self.coerce(items)

    def coerce(self, given: object) -> Value:
        given = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(given, dict):
            raise ValueError("is not a list")
        if not isinstance(given, (list, tuple, set, frozenset)):
            return super().coerce(given)
        if len(given) > MOST_ITEMS:
            raise ValueError(f"has more than the limit of {MOST_ITEMS:,} items")
        try:
            items = [str(item) for item in map(self._item.coerce, given) if item is not None]
        except ValueError as error:
            raise ValueError(f"has an item that {error}") from None
        distinct = {item.casefold(): item for item in reversed(items)}
        return [distinct[folded] for folded in sorted(distinct)] or None

    def matches(self, value: Value, expected: Value, accepted: Accepted, rules: Rules) -> bool:
        return items_of(value) == items_of(expected)

    @cached_property
    def _item(self) -> Field:
        return LabelField(name=self.name, values=self.values) if self.values else TextField(name=self.name)

    def _value_schema(self) -> Json:
        return {"type": "array", "items": self._item._value_schema()}


AnyField = LabelField | BooleanField | NumberField | IntegerField | DateField | TextField | ListField


def within(value: float, span: Sequence[float], tolerance: float) -> bool:
    nearest = min(max(value, span[0]), span[1])
    # 20.1 - 20 is a little over 0.1 in floats.
    return abs(value - nearest) <= tolerance + 4 * math.ulp(max(abs(value), abs(nearest), tolerance))


def items_of(value: Value) -> set[str]:
    """A list's items, as they are matched."""
    return {item.casefold() for item in value} if isinstance(value, list) else set()


def show(value: Value) -> str:
    """A value as people read it, and as a cell reads back: `20`, not `20.0`."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        plain = not re.search(r"[;|\[\]]", "".join(value))
        return "; ".join(value) if plain else json.dumps(value, ensure_ascii=False)
    return f"{value:.10g}" if isinstance(value, float) else "null" if value is None else str(value).lower()


def _spelling(text: str) -> str:
    """Without what changes no meaning. A question mark or a sign does, as in `former?` and `2+`."""
    if re.fullmatch(r"[+-]?\d+(?:[.,]\d+)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return "".join(cells.squeezed(part) or part.strip(" ._") for part in re.split(r"([?~<>=≤≥+!]|-$)", text))
