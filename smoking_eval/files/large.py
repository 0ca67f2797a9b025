"""A table of any size, read a part at a time and as often as needed."""

import codecs
import gzip
import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

from smoking_eval.errors import InputError
from smoking_eval.files import parquet, text
from smoking_eval.files.delimited import DelimitedText
from smoking_eval.files.formats import BINARY, is_json
from smoking_eval.files.json_rows import JsonRows, is_one_value
from smoking_eval.files.table import Recognize, Table

PART = 1_000_000  # about how many characters are held at once; a smaller file is read whole
MAX_LINE = 64_000_000
Parts = Callable[[], Iterator[Table]]


def in_parts(
    path: Path, where: str, recognize: Recognize, *, private: bool, encoding: str | None
) -> Parts | None:
    """None for a file that is small, or of a kind that can only be read whole."""
    if not path.is_file():
        return None
    head = first_bytes(path, where, PART + 1)
    if head.startswith(parquet.MAGIC):
        return lambda: _parquet(path, where)
    if len(head) <= PART or head.startswith(BINARY):
        return None
    file = _Text(path, where, json.detect_encoding(head), encoding)
    start = next(file.blocks(), "")
    parts: Parts
    if not is_json(start, where):
        delimited = DelimitedText(start, file.lines, where, recognize)
        parts = lambda: delimited.tables(PART)  # noqa: E731
    elif is_one_value(start):
        return None
    else:
        rows = JsonRows(where, recognize, private=private)
        parts = lambda: rows.tables(file.lines(), PART)  # noqa: E731
    return lambda: _warned(parts(), file.warnings)


def first_bytes(path: Path, where: str, count: int) -> bytes:
    with _opened(path, where) as stream:
        return stream.read(count)


def _warned(tables: Iterator[Table], warnings: list[str]) -> Iterator[Table]:
    for table in tables:
        table.warnings += warnings
        yield table


def _parquet(path: Path, where: str) -> Iterator[Table]:
    with _opened(path, where) as stream:
        yield from parquet.parquet_parts(stream, where)


@contextmanager
def _opened(path: Path, where: str) -> Iterator[IO[bytes]]:
    with text.read_errors(where), path.open("rb") as stream:
        zipped = stream.peek(2).startswith(text.GZIP_MAGIC)
        yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if zipped else stream


class _Text:
    """As `text.decode` reads a whole file: one encoding is settled for all of it."""

    def __init__(self, path: Path, where: str, detected: str, named: str | None) -> None:
        self._path, self._where, self._named = path, where, named
        self._codec, self._mixed = detected, False
        self.warnings: list[str] = []
        try:
            for _ in self._decoded():
                pass
        except UnicodeError:
            if named and named != "cp1252":
                self._codec = named
            elif detected.startswith("utf-8"):
                self._mixed = True
                self.warnings += [] if named else [text.guess_warning(where)]

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(io.StringIO(block, newline="\n") for block in self.blocks())

    def blocks(self) -> Iterator[str]:
        """Whole lines, each ended by LF."""
        rest, first = "", True
        try:
            for decoded in self._decoded():
                rest += text.without_padding(decoded, self._where, self._named)
                rest, first = rest.lstrip("\ufeff") if first else rest, False
                # A last CR may be the start of CR LF.
                end = max(rest.rfind("\n"), rest.rstrip("\r").rfind("\r")) + 1
                if end:
                    yield text.unix_lines(rest[:end])
                rest = rest[end:]
                if len(rest) > MAX_LINE:
                    raise InputError(f"{self._where}: a line is over the limit of {MAX_LINE:,} characters")
        except UnicodeError:
            raise text.not_text(self._where, self._named) from None
        yield text.unix_lines(rest)

    def _decoded(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self._codec)("surrogateescape" if self._mixed else "strict")
        with _opened(self._path, self._where) as stream:
            while True:
                data = stream.read(PART)
                decoded = decoder.decode(data, final=not data)
                yield text.escapes_as_1252(decoded) if self._mixed else decoded
                if not data:
                    return
