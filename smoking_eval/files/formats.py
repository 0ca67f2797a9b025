"""Picks the reader for a table by its content, since file names often mislead."""

import io
import re

from smoking_eval.errors import InputError
from smoking_eval.files import parquet
from smoking_eval.files.delimited import read_delimited
from smoking_eval.files.json_rows import looks_like_json, read_json_rows
from smoking_eval.files.table import Recognize, Table
from smoking_eval.files.text import decode

ZIP_MAGIC = b"PK\x03\x04"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
}
BINARY = (ZIP_MAGIC, *_OTHER_FORMATS)


def is_json(text: str, where: str) -> bool:
    return looks_like_json(text) or bool(re.search(r"\.(json|jsonl|ndjson)(\.gz)?$", where, re.IGNORECASE))


def read_tables(
    data: bytes, where: str, recognize: Recognize, *, private: bool = False, encoding: str | None = None
) -> list[Table]:
    """The file's one table, or one for each sheet. With `private`, no message quotes the file."""
    for magic, name in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise InputError(f"{where}: this is {name}; save it as CSV, TSV, JSONL or xlsx with no password")
    if data.startswith(ZIP_MAGIC):
        from smoking_eval.files.workbook import read_workbook

        return read_workbook(data, where, recognize)
    if data.startswith(parquet.MAGIC):
        return [parquet.read_parquet(io.BytesIO(data), where)]
    warnings: list[str] = []
    text = decode(data, where, encoding, warnings)
    if is_json(text, where):
        table = read_json_rows(text, where, recognize, private=private)
    else:
        table = read_delimited(text, where, recognize)
    table.warnings += warnings
    return [table]
