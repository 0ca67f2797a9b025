"""Tables of any length, written a row at a time."""

import codecs
import csv
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO

from smoking_eval.files.parquet import require_pyarrow

_ROWS_A_GROUP = 10_000
_BLOCK = 1 << 18


def write_csv(
    heads: Sequence[str], rows: Iterable[Iterable[object]], stream: BinaryIO, *, for_excel: bool = True
) -> None:
    """Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark, which ASCII goes without."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as spool:
        csv.writer(spool, lineterminator="\n").writerows(itertools.chain([heads], rows))

        def blocks() -> Iterator[str]:
            spool.seek(0)
            return iter(lambda: spool.read(_BLOCK), "")

        if for_excel and not all(map(str.isascii, blocks())):
            stream.write(codecs.BOM_UTF8)
        stream.writelines(map(str.encode, blocks()))


def write_parquet(types: Mapping[str, str], rows: Iterable[Mapping[str, object]], stream: BinaryIO) -> None:
    """`types` gives each column's, by pyarrow's names."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema, remaining = pa.schema(types.items()), iter(rows)
    with pq.ParquetWriter(stream, schema) as writer:
        while group := list(itertools.islice(remaining, _ROWS_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def require_writer(form: str) -> None:
    """Before anything is paid for."""
    if form == "parquet":
        require_pyarrow()
