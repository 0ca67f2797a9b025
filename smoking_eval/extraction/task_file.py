"""A team's own task, from its TOML file. `docs/tasks.md` describes the file."""

import difflib
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import RESERVED
from smoking_eval.extraction.fields import AnyField, LabelField, ListField, NumberField
from smoking_eval.extraction.own_task import FUNCTIONS, Definition, OwnTask, load_functions
from smoking_eval.files.cells import LONGEST_VALUE, plain, squeezed
from smoking_eval.files.plain import one_line
from smoking_eval.files.structured import parse_toml
from smoking_eval.files.text import MEGABYTE, read_text

FORMAT = 1
MOST_FIELDS = 1000
MOST_LABELS = 10_000
_KINDS = {kind.__struct_config__.tag: kind for kind in AnyField.__args__}
_SETTINGS = ("format", "name", "policy", "fields", *FUNCTIONS, "decisions")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED = {squeezed(name): name for name in RESERVED}


def load_task(file: Path, *, private: bool = False) -> OwnTask:
    """Raises one InputError that lists every fault."""
    content = parse_toml(read_text(file, MEGABYTE), str(file))
    if (version := content.get("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise InputError(f"{file}: format is {one_line(str(version), 20)}, and this release reads {FORMAT}")
    problems = [f"{file}: {cause}" for cause in _unknown(content, _SETTINGS)]
    tables = content.get("fields")
    if not isinstance(tables, dict) or not 0 < len(tables) <= MOST_FIELDS:
        cause = f'a task has 1 to {MOST_FIELDS:,} tables such as [fields.lvef], each with a type = "number"'
        raise InputError(*problems, f"{file}: {cause}")
    fields = []
    for name, table in tables.items():
        try:
            fields.append(_field(name, table))
        except InputError as error:
            problems += (f"{file}, [fields.{one_line(name, 70)}]: {cause}" for cause in error.problems)
    settings = {name: content[name] for name in _SETTINGS[1:] if name in content}
    try:
        definition = msgspec.convert({"name": file.stem, **settings, "fields": []}, Definition)
    except msgspec.ValidationError as error:
        raise InputError(*problems, f"{file}: {_explain(error)}") from None
    problems += (f"{file}: {cause}" for cause in _faults(definition, list(tables)))
    policy = file.parent / definition.policy if definition.policy else None
    if policy and not policy.is_file():
        problems.append(f"{file}: policy: there is no file {policy}")
    if problems:
        raise InputError(*problems)
    definition = msgspec.structs.replace(definition, fields=fields)
    return OwnTask.of(definition, load_functions(definition, file, private=private), file, policy)


def _field(name: str, table: Any) -> AnyField:
    if not isinstance(table, dict):
        raise InputError('write it as a table, with a line such as type = "number"')
    tag = str(table.get("type", "")).strip().lower()
    if tag not in _KINDS:
        cause = f'unknown type "{one_line(tag, 30)}"' if tag else "it has no type"
        raise InputError(f"{cause}; {_hint(tag, list(map(str, _KINDS)), 'types')}")
    kind = _KINDS[tag]
    if problems := list(
        _unknown(table, ["type", *(each for each in kind.__struct_fields__ if each != "name")])
    ):
        raise InputError(*problems)
    table = {**table, "type": tag, "name": name}
    if isinstance(table.get("values"), list):
        # Grades and stages are often typed as bare numbers.
        table["values"] = [str(each) if type(each) in (int, float) else each for each in table["values"]]
    if kind is LabelField and not table.get("values"):
        raise InputError('a label needs its values, as in values = ["mild", "severe"]')
    try:
        field: AnyField = msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise InputError(_explain(error)) from None
    if isinstance(field, NumberField) and not 0 <= field.tolerance < math.inf:
        raise InputError("tolerance must be a number of 0 or more")
    if isinstance(field, LabelField | ListField) and (problems := list(_label_faults(field.values))):
        raise InputError(*problems)
    return field


def _label_faults(labels: Collection[str]) -> Iterator[str]:
    if len(labels) > MOST_LABELS:
        yield f"values has more than the limit of {MOST_LABELS:,} labels"
        return
    seen = set()
    for label in labels:
        folded = plain(label).casefold()
        if not 0 < len(folded) <= LONGEST_VALUE or not label.isprintable() or label != label.strip():
            yield f'the value "{one_line(label, 60)}" is not 1 to {LONGEST_VALUE} plain characters on a line'
        elif folded == "null":
            yield 'leave "null" out of values: every field may be null'
        elif folded in seen:
            yield f'the value "{one_line(label, 60)}" is listed twice (letter case does not count)'
        seen.add(folded)


def _faults(definition: Definition, fields: list[str]) -> Iterator[str]:
    if not re.fullmatch(r"\w[\w .-]{0,59}", definition.name):
        yield "name must be 1 to 60 letters, digits, spaces, dots and dashes"
    if bool(definition.derive) != bool(definition.decisions):
        yield 'derive and decisions go together: list what the function returns, as in decisions = ["refer"]'
    taken: dict[str, str] = {}
    for name in (*fields, *definition.decisions):
        place = f"[fields.{one_line(name, 70)}]" if name in fields else f'the decision "{one_line(name, 70)}"'
        if not _NAME.fullmatch(name):
            yield f"{place}: a name is a letter, then up to 63 letters, digits and underscores"
        elif ours := _RESERVED.get(squeezed(name)):
            yield f"{place}: {ours} is reserved for a column or metric of our own; choose another name"
        elif squeezed(name) in taken:
            yield f"{place}: as a column, it could not be told from {taken[squeezed(name)]}"
        taken[squeezed(name)] = name


def _unknown(table: Collection[str], known: Collection[str]) -> Iterator[str]:
    for name in table:
        if name not in known:
            yield f'unknown setting "{one_line(name, 60)}"; {_hint(name.lower(), known, "settings here")}'


def _hint(typed: str, known: Collection[str], what: str) -> str:
    close = difflib.get_close_matches(typed[:100], known, n=1)
    return f"{f'did you mean {close[0]}? The' if close else 'the'} {what} are {', '.join(known)}"


def _explain(error: msgspec.ValidationError) -> str:
    return str(error).replace("`$.", "`")
