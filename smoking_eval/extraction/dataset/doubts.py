"""Warnings about exports that load, but may not hold what their user thinks."""

import re
from collections.abc import Collection, Iterator, Sequence

from smoking_eval.extraction.dataset.columns import EXACT, MAPPED, audit_name
from smoking_eval.extraction.dataset.notes import Notes
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.files.plain import one_line
from smoking_eval.run.formats import some

# What the column of the visit's date might be called, as `audit_name` spells it.
_VISIT_DATE = (
    r"^(?!.*(birth|death|quit|stop|cessation|start|label|review|annot|update|export))"
    r".*(date|dttm|time$|(^|_)(dt|dos)$)"
)
# Where databases and their clients cut text, by default.
_CUT_LENGTHS = (255, 256, 1024, 4000, 8000, 8192, 32_000, 32_767, 65_535)


def unread_columns(sheet: Sheet, missing: Collection[str]) -> Iterator[str]:
    """Columns that may be one of ours under a name that is not known."""
    unread = [title for at, title in enumerate(sheet.table.header) if at not in sheet.positions.values()]
    for ours, pattern in {**sheet.options.task.columns.lookalikes, "encounter_date": _VISIT_DATE}.items():
        relative = 'is not read, and "5 years ago" needs the date of the visit'
        effect = relative if ours == "encounter_date" else "is not scored"
        titles = (title for title in unread if re.search(pattern, audit_name(title[:200])))
        if ours in missing and (title := one_line(next(titles, ""), 60)):
            yield (
                f'{sheet.table.where}: the column "{title}" {effect}; if it is {ours}, '
                f'pass --column "{ours}={title}"'
            )


def unscored_fields(key: Sheet, scored: Collection[str]) -> Iterator[str]:
    """A misspelt column must not leave `complete` easier in silence."""
    task = key.options.task
    yield from unread_columns(key, set(task.main_fields).difference(scored))
    if absent := [name for name in task.main_fields if name not in (*scored, *task.columns.lookalikes)]:
        yield (
            f"{key.table.where}: not scored, for lack of a column: {some(absent)}; if one has another name,"
            f" pass --column {absent[0]}=NAME"
        )


def displaced_answers(key: Sheet, fields: Sequence[str]) -> Iterator[str]:
    """`--column` holds for every file, so one that was meant for predictions can replace the key's own."""
    for name in fields:
        if key.ranks.get(name) == MAPPED and (EXACT, name) in key.meanings:
            title = one_line(key.table.header[key.positions[name]], 60)
            yield f'{key.table.where}: by --column, the right answers are in "{title}", not in {name}'


def damaged_notes(notes: Notes) -> Iterator[str]:
    texts = [text for text in notes.texts if text]
    longest = max(map(len, texts), default=0)
    # A note that was cut after a space has since lost it.
    for length in _CUT_LENGTHS:
        if longest == length and len({text for text in texts if len(text) >= length - 1}) > 1:
            yield f"{notes.where}: several notes end at {length:,} characters, and may be cut short"
    if not any("\n" in text for text in texts) and any("\\n" in text for text in texts):
        yield f"{notes.where}: line breaks are written as \\n, and models get them so; export them as CSV"
    if marked := sum(text[:9].lower().startswith(("{\\rtf", "<html", "<!doctype")) for text in texts):
        yield (
            f"{notes.where}: RTF or HTML in {marked:,} of the notes is cleaned for rules only; other"
            " providers get it as it is, and plain text costs fewer tokens"
        )
