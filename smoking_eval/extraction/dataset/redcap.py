"""Answer keys as REDCap exports them: checkboxes, a record over several rows, and double entry."""

import dataclasses
import json
import re

from smoking_eval.extraction.dataset.codes import plain_code
from smoking_eval.extraction.dataset.columns import IDS, audit_name
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.fields import ListField
from smoking_eval.files.cells import tidy

_ABSTRACTOR = r"(abstractor|annotator|reviewer|labell?er|rater|coder)(_id|_name|_initials)?"
_ENTRY = re.compile(r"(.+)--([12])")  # double data entry adds the person's number to the record's id
_CHECKBOX = re.compile(r"(.+?)___(\w+)|(.+) \(choice=(.+)\)")


def flattened(sheet: Sheet) -> Sheet:
    """A column a field and a row a record. Any other table is returned as it is."""
    sheet = _without_other_forms(_with_checkboxes_joined(sheet))
    for position, title in enumerate(sheet.table.header):
        if not title.endswith("_complete"):
            continue
        states = [plain_code(cell or "") for cell in sheet.cells_at(position)]
        if unfinished := sum(state in ("0", "1", "incomplete", "unverified") for state in states):
            sheet.table.warnings.append(
                f"{sheet.table.where}: REDCap does not mark the form complete in {unfinished:,} of"
                f" {len(sheet):,} rows, which count all the same"
            )
            break
    return sheet


def has_rows_by_form(sheet: Sheet) -> bool:
    """Whether a record may have a row for each event or repeating form."""
    titles = set(map(audit_name, sheet.table.header))
    return not titles.isdisjoint(("redcap_event_name", "redcap_repeat_instrument", "repeat_instrument"))


def by_abstractor(sheet: Sheet) -> dict[str, Sheet]:
    """Each person's rows, where several have answered the same notes; else nothing."""
    column = next((name for name in reversed(IDS) if name in sheet), None)
    if column is None:
        return {}
    entries = [_ENTRY.fullmatch(tidy(cell or "")) for cell in sheet.cells_at(0)]
    rows = sheet.table.rows
    names = [entry[2] if entry else "" for entry in entries]
    if any(entries):
        rows = [[entry[1], *row[1:]] if entry else row for entry, row in zip(entries, rows, strict=True)]
    for position, title in enumerate(sheet.table.header):
        if re.fullmatch(_ABSTRACTOR, audit_name(title)) and position not in sheet.positions.values():
            names = [tidy(cell or "") for cell in sheet.cells_at(position)]
            break
    ids = [row[sheet.positions[column]] for row in rows]
    if len(set(zip(ids, names, strict=True))) == len(set(ids)):
        return {}
    table = dataclasses.replace(sheet.table, rows=rows)
    return {
        name or "unnamed": sheet.with_table(table.only([at for at, own in enumerate(names) if own == name]))
        for name in sorted(set(names))
    }


def _with_checkboxes_joined(sheet: Sheet) -> Sheet:
    boxes: dict[str, dict[int, str]] = {}
    task, table = sheet.options.task, sheet.table
    for position, title in enumerate(table.header):
        match = _CHECKBOX.fullmatch(title[:200])
        if match and (meaning := sheet.vocabulary.meaning(match[1] or match[3])):
            name, choice = meaning[1], match[2] or match[4]
            if isinstance(task.fields.get(name), ListField) and name not in sheet:
                codes = sheet.options.codes.get(name, {})
                boxes.setdefault(match[1] or match[3], {})[position] = codes.get(plain_code(choice), choice)
    if not boxes:
        return sheet
    rows = [
        [
            *row,
            *(
                json.dumps([item for at, item in of.items() if plain_code(row[at] or "") in ("1", "checked")])
                for of in boxes.values()
            ),
        ]
        for row in table.rows
    ]
    return sheet.with_table(dataclasses.replace(table, header=[*table.header, *boxes], rows=list(rows)))


def _without_other_forms(sheet: Sheet) -> Sheet:
    """An event or a repeating form has rows of its own, and a patient's id may be in only one of them."""
    if not has_rows_by_form(sheet):
        return sheet
    answers = [at for name, at in sheet.positions.items() if name in sheet.options.task.fields]
    answers += [at for at, title in enumerate(sheet.table.header) if title in _own_forms(sheet, answers)]
    rows = [list(row) for row in sheet.table.rows]
    answered = [
        index for index, row in enumerate(rows) if any(row[at] not in (None, "", "[]") for at in answers)
    ]
    if len(answered) in (0, len(rows)):
        return sheet
    others = [rows[index] for index in sorted(set(range(len(rows))).difference(answered))]
    for at in (sheet.positions[name] for name in ("patient_id", "birth_date", "sex") if name in sheet):
        known = {row[0]: row[at] for row in others if row[at]}
        for index in answered:
            rows[index][at] = rows[index][at] or known.get(rows[index][0], "")
    table = dataclasses.replace(sheet.table, rows=list(rows)).only(answered)
    table.warnings.append(f"{table.where}: {len(others):,} rows of other REDCap forms or events are left out")
    return sheet.with_table(table)


def _own_forms(sheet: Sheet, answers: list[int]) -> list[str]:
    """A form's columns end with its `_complete`, which is filled even where every answer is empty."""
    return [title for title in sheet.table.header[max(answers, default=0) :] if title.endswith("_complete")][
        :1
    ]
