"""Rewrites a table that has a header row as one "heading: cell" field a line."""

import re
from collections.abc import Iterator

from smoking_eval.tasks.smoking.reading.editing import Edit, EditedText

_LINE = re.compile(r"[^\r\n]+")
_SPACED_CELL = re.compile(r"\S+(?: \S+)*")
_BARE_COMMA = re.compile(r",\S")
_RULE = re.compile(r"[\s|:=+_-]+")
_NO_VALUES = re.compile(r"[^0-9:]+")  # as in a header
_SUBJECT = re.compile(
    r"(?:substance|tobacco|smoking|social history|habit|item|relation|relative|relationship|family member"
    r"|category|observation|product)(?: use)?s?|"
)
_PLAIN = re.compile(
    r"(?:current )?(?:use|status|answer|response|value|result|description|details?|comments?|notes?)"
)
_MEASURE = re.compile(
    r".{0,20}(?:pack|ppd|pk|cig|years|yrs|quit|stop|start|amount|quantity|duration).{0,20}"
    r"|how (?:much|long).*|last use.*"
    r"|(?:smoking|tobacco)(?: use)? status|types?|frequency|from|to|end(?: date)?"
)
_SUBSTANCES = re.compile(r"(?:tobacco|smoking|alcohol|etoh|drugs?|vaping)(?: use)?")
_PROBLEMS = frozenset({"problem", "diagnosis", "condition"})
_STATUSES = frozenset({"never", "former", "past", "current", "yes", "no"})
_MARK = re.compile(r"\[?[x✓✔☑☒]\]?", re.IGNORECASE)
_EMPTY = re.compile(r"[-—–\s]*|n/?a|\[ ?\]|☐", re.IGNORECASE)
_SMOKING = re.compile(r"smok|tobacco|cigarette|pack|ppd", re.IGNORECASE)
_WORDINGS = {
    "years used": "years",
    "from": "start date",
    "to": "quit date",
    "end": "quit date",
    "end date": "quit date",
}

# Epic's table in a shared record, whatever became of its tabs: "Cigarettes 1.5 30 Quit: 2007".
_EPIC_HEADER = re.compile(
    r"Types[\s|]{1,40}Packs/Day[\s|]{1,40}Years Used[\s|]{1,40}(?:Quit )?Date", re.IGNORECASE
)
_EPIC_ROW = re.compile(
    r"(?:(?P<types>(?:(?:Cigarettes|Cigars|Pipe)(?:, )?){1,3})[ \t]{1,40})?"
    r"(?:(?P<rate>[0-5](?:\.[0-9]{1,2})?)\s{1,40}(?P<years>[0-9]{1,2}(?:\.[0-9]{1,2})?)(?![\w/]) {0,40})?"
    r"(?P<dates>(?:[0-9/]{4,10} ?- ?[0-9/]{4,10})?)(?<=[\w ])"
)


def _has_cells(text: str) -> bool:
    return "\t" in text or "|" in text or "  " in text or _BARE_COMMA.search(text) is not None


def _cells(line: str) -> list[tuple[int, str]]:
    """Each cell with its column: its position in a table of spaces, and else its number."""
    for mark in "\t|":
        if mark in line:
            cells = (line.strip().removeprefix("|").removesuffix("|") if mark == "|" else line).split(mark)
            return [(n, cell.strip(" *")) for n, cell in enumerate(cells)]
    if "," in line and ", " not in line and "  " not in line:
        return list(enumerate(cell.strip('" ') for cell in line.split(",")))
    return [(cell.start(), cell[0]) for cell in _SPACED_CELL.finditer(line)]


def _is_header(names: list[str]) -> bool:
    if len(names) < 2 or any(len(name) > 40 or ":" in name or any(map(str.isdigit, name)) for name in names):
        return False
    if names[0] in _PROBLEMS and "status" in names:
        return True
    measures = sum(bool(_MEASURE.fullmatch(name) or _SUBSTANCES.fullmatch(name)) for name in names)
    plain = sum(bool(_PLAIN.fullmatch(name)) for name in names)
    return measures > 1 or (len(names) > 2 and measures + plain > 1) or len(_STATUSES.intersection(names)) > 1


def _field(name: str, cell: str) -> str:
    if name in _STATUSES:
        return name if _MARK.fullmatch(cell) else cell
    if (
        name in ("date", "dates")
        and "-" in cell.replace("–", "-")
        and not re.fullmatch(r"\d{4}-\d\d(-\d\d)?", cell)
    ):
        return f"smoked {cell}"
    if ":" in cell or _PLAIN.fullmatch(name):
        return cell
    return f"{_WORDINGS.get(name, name)}: {cell}"


def _as_fields(header: list[tuple[int, str]], row: list[tuple[int, str]]) -> str:
    names = [name for _, name in header]
    if len(row) != len(header):
        names = [min(header, key=lambda head: abs(head[0] - column))[1] for column, _ in row]
    cells = [(name, cell) for name, (_, cell) in zip(names, row, strict=True) if not _EMPTY.fullmatch(cell)]
    if not cells:
        return ""
    (name, first), fields = cells[0], [_field(*cell) for cell in cells[1:]]
    if name in _PROBLEMS:  # its dates are those of the entry
        return first + " (resolved)" * any(cell.lower() == "resolved" for _, cell in cells)
    if (
        _SUBJECT.fullmatch(name) and ":" not in first and name not in ("tobacco use", "tobacco", "smoking")
    ) or _STATUSES.intersection(names[1:]):
        subject = first
    else:
        subject, fields = "", [_field(name, first), *fields]
    if (subject and not _SMOKING.search(subject)) or first.lower().startswith("smokeless"):
        return f"{subject or first}."  # its years and dates are not those of smoking
    if subject:
        status = fields.pop(0) if fields and ":" not in fields[0] else ""
        fields.insert(0, f"{subject}: {status}")
    return "\n".join(fields)


def _table_edits(text: str) -> Iterator[Edit]:
    header: list[tuple[int, str]] = []
    heading: Edit | None = None
    for line in _LINE.finditer(text):
        if not (header or (_has_cells(line[0]) and _NO_VALUES.fullmatch(line[0]))) or _RULE.fullmatch(
            line[0]
        ):
            continue
        cells = _cells(line[0]) if len(line[0]) < 400 else []
        names = [(column, cell.lower().replace("_", " ")) for column, cell in cells]
        if not heading and _is_header([name for _, name in names]):
            header, heading = names, Edit(*line.span(), "")
        elif header and len(cells) > 1:
            if heading:
                yield heading
            heading = None
            yield Edit(*line.span(), _as_fields(header, cells))
        else:
            header, heading = [], None


def _epic_fields(match: re.Match[str]) -> str:
    fields = (
        match["types"] and f"Types: {match['types']}",
        match["rate"] and f"Packs/day: {match['rate']}\nYears: {match['years']}",
        match["dates"] and f"Smoked {match['dates']}",
    )
    return "".join(f"\n{field}" for field in fields if field) + "\n" if any(fields) else match[0]


def rewrite_tables(note: EditedText) -> None:
    text = note.text
    if "\n" in text and _has_cells(text):
        note.apply(_table_edits(text))
    if "/Day" in note.text and (header := _EPIC_HEADER.search(note.text)):
        end = note.text.find("Smokeless", header.end(), header.end() + 200)
        rows = _EPIC_ROW.finditer(note.text, header.end(), end if end > 0 else header.end() + 100)
        note.apply(
            [Edit(*header.span(), "\n"), *(Edit(*row.span(), _epic_fields(row)) for row in rows if row[0])]
        )
