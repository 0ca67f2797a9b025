"""Warnings about exports that load, but may not hold what their user thinks."""

import re
from collections.abc import Collection, Iterator, Sequence

from smoking_eval.extraction.dataset.columns import EXACT, MAPPED, audit_name
from smoking_eval.extraction.dataset.notes import Notes
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.files.plain import one_line

# What a column of ours might be called, as `audit_name` spells it, and what follows from going without.
_LOOKALIKES = {
    "smoking_status": (r"smok.*stat|(^|_)(smoker|status)$|(tob|smok).*use", "is not scored"),
    "pack_years": (r"pa?c?k_?y(ea)?r|(^|_)py$", "is not scored"),
    "quit_date": (r"(?=.*(quit|cessation|stop))(?=.*(date|dt|year|yr))", "is not scored"),
    "encounter_date": (
        r"^(?!.*(birth|death|quit|stop|cessation|start|label|review|annot|update|export))"
        r".*(date|dttm|time$|(^|_)(dt|dos)$)",
        'is not read, and "5 years ago" needs the date of the visit',
    ),
}
# Where databases and their clients cut text, by default.
_CUT_LENGTHS = (255, 256, 1024, 4000, 8000, 8192, 32_000, 32_767, 65_535)


def unread_columns(sheet: Sheet, missing: Collection[str]) -> Iterator[str]:
    """Columns that may be one of ours under a name that is not known."""
    unread = [title for at, title in enumerate(sheet.table.header) if at not in sheet.positions.values()]
    for ours, (pattern, effect) in _LOOKALIKES.items():
        titles = (title for title in unread if re.search(pattern, audit_name(title[:200])))
        if ours in missing and (title := one_line(next(titles, ""), 60)):
            yield (
                f'{sheet.table.where}: the column "{title}" {effect}; if it is {ours}, '
                f'pass --column "{ours}={title}"'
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
        yield f"{notes.where}: line breaks are written as \\n, and are read as text; export the notes as CSV"
    if marked := sum(text[:9].lower().startswith(("{\\rtf", "<html", "<!doctype")) for text in texts):
        yield f"{notes.where}: RTF or HTML in {marked:,} of the notes is read as text; export plain text"
