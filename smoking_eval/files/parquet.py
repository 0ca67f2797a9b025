"""Parquet files as tables, by pyarrow."""

from collections.abc import Iterator
from typing import IO, Any

from smoking_eval.errors import InputError
from smoking_eval.files.json_rows import cell_of
from smoking_eval.files.table import Table, check_size
from smoking_eval.files.text import DEFAULT, decode, too_large

MAGIC = b"PAR1"
_BATCH_ROWS = 500


def read_parquet(stream: IO[bytes], where: str) -> Table:
    whole, size = None, 0
    for part in parquet_parts(stream, where):
        size += sum(len(cell or "") for row in part.rows for cell in row)
        if whole is None:
            whole = part
        else:
            whole.numbers += part.numbers
            whole.rows += part.rows
        check_size(where, rows=len(whole.rows), cells=len(whole.rows) * len(whole.header))
        if size > DEFAULT:
            raise too_large(f"{where}, uncompressed", DEFAULT)
    if whole is None:
        raise InputError(f"{where}: the file is empty")
    return whole


def require_pyarrow(where: str = "") -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError:
        raise InputError(f"{where and f'{where}: '}Parquet needs pyarrow: pip install pyarrow") from None


def parquet_parts(stream: IO[bytes], where: str) -> Iterator[Table]:
    require_pyarrow(where)
    import pyarrow.parquet

    done = 0
    try:
        # With a buffer, a row group is read a page at a time.
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            rows = zip(*(_cells(column, where) for column in batch.columns), strict=True)
            numbers = list(range(done + 1, done + 1 + len(batch)))
            yield Table(where, "parquet", batch.schema.names, numbers=numbers, rows=list(rows))
            done += len(batch)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise InputError(f"{where}: the Parquet file is damaged or cut short") from None


def _cells(column: Any, where: str) -> list[str]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):  # Python's own times have no nanoseconds
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    elif pyarrow.types.is_float32(column.type):  # or 12.3 would become 12.300000190734863
        column = column.cast(pyarrow.string())
    return [_cell(value, where) for value in column.to_pylist()]


def _cell(value: object, where: str) -> str:
    if isinstance(value, bytes):  # some writers do not mark their text as text
        try:
            return decode(value, where)
        except InputError:
            return ""
    # pandas stores whole numbers as floats once one is missing.
    return cell_of(int(value) if isinstance(value, float) and value.is_integer() else value)
