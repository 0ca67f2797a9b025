"""Whole files as sheets."""

from collections.abc import Sequence
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import IDS, Layout, ReadOptions, Vocabulary
from smoking_eval.extraction.dataset.pieces import Pieces
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.files.formats import read_tables
from smoking_eval.files.hashing import digest, digest_json
from smoking_eval.files.plain import one_line
from smoking_eval.files.table import concatenated
from smoking_eval.files.text import DEFAULT, read_bytes, too_large


def open_sheets(paths: Sequence[Path], where: str, layout: Layout, options: ReadOptions) -> Sheet:
    """An export's numbered files as one table."""
    if len(paths) == 1:
        return open_sheet(paths[0], layout, options)
    sheets, size = [], 0
    for path in paths:
        data = read_bytes(path)
        if (size := size + len(data)) > DEFAULT:
            raise too_large(where, DEFAULT)
        sheets.append(parse_sheet(data, str(path), layout, options))
    table = concatenated(where, [sheet.table for sheet in sheets])
    return Sheet(table, sheets[0].vocabulary, options, digest_json([sheet.sha256 for sheet in sheets]))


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
    pieces = Pieces.of(best)
    return best.with_table(*pieces.joined([best.table])) if pieces else best
