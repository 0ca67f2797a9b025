"""A file's bytes or text, within a limit of size."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from smoking_eval.errors import InputError

MEGABYTE = 1_000_000
DEFAULT = 256 * MEGABYTE
_NAME_IT = "save it as UTF-8 or, for notes, answer keys and predictions, pass --encoding=NAME"
GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: Path, limit: int = DEFAULT) -> bytes:
    """The file's content, gunzipped if need be. `limit` holds both before and after."""
    where = str(path)
    with read_errors(where):
        if path.is_dir():
            raise InputError(f"{where}: this is a folder, and a file is needed")
        if path.stat().st_size > limit:
            raise too_large(where, limit)
        with path.open("rb") as stream:
            data = _read_within(stream, where, limit)
        if data.startswith(GZIP_MAGIC):
            return _read_within(gzip.GzipFile(fileobj=io.BytesIO(data)), where, limit)
        return data


@contextmanager
def read_errors(where: str) -> Iterator[None]:
    """Turns a failure to read or gunzip a file into an InputError."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{where}: the gzip file is damaged or cut short") from None
    except FileNotFoundError:
        raise InputError(f"{where}: no such file") from None
    except OSError as error:
        raise InputError(f"{where}: cannot be read: {error.strerror or error}") from None


def read_text(path: Path, limit: int = DEFAULT) -> str:
    """The file's text, with its line ends as they are."""
    return decode(read_bytes(path, limit), str(path))


def decode(data: bytes, where: str, encoding: str | None = None, warnings: list[str] | None = None) -> str:
    """The text, less any byte-order mark. What is not UTF-8 or UTF-16 is `encoding`, or else Windows-1252."""
    # Not a statistical detector: those garble short notes, even valid UTF-8 such as "½ ppd × 30 y".
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        try:
            text = data.decode(encoding) if encoding and encoding != "cp1252" else _windows_1252(data)
        except UnicodeError:
            raise not_text(where, encoding) from None
        if warnings is not None and not encoding:
            warnings.append(guess_warning(where))
    return without_padding(text, where, encoding).lstrip("\ufeff")


def guess_warning(where: str) -> str:
    return f"{where}: not UTF-8, so read as Windows-1252; if that is wrong, {_NAME_IT}"


def without_padding(text: str, where: str, encoding: str | None) -> str:
    # Fixed-width exports pad with NULs; binary files have other control characters too.
    if "\0" in text and re.search("[\x01-\x08]", text):
        raise not_text(where, encoding)
    return text.replace("\0", "")


def encoding_name(name: str) -> str:
    """Python's own name for a text encoding, so that two spellings of one are the same option."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("must name a text encoding, such as mac-roman, cp850 or iso-8859-2") from None
    return codecs.lookup(name).name


def unix_lines(text: str) -> str:
    """Every line end as LF. A CRLF that was converted twice, CR CR LF, is still one."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines(text: str) -> Iterator[str]:
    """One at a time, with their LF. Unlike `splitlines`, this leaves U+2028 and form feeds inside a line."""
    # StringIO would copy the text at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="\n")


def too_large(where: str, limit: int) -> InputError:
    size = f"{limit / MEGABYTE:g} MB" if limit >= MEGABYTE else f"{limit:,} bytes"
    return InputError(f"{where}: larger than the limit of {size}")


def _read_within(stream: IO[bytes] | gzip.GzipFile, where: str, limit: int) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(1 << 16):
        content.write(chunk)
        if content.tell() > limit:
            raise too_large(where, limit)
    return content.getvalue()


def _windows_1252(data: bytes) -> str:
    """Only the bytes that are not UTF-8, so that one pasted character does not garble the rest of a file."""
    if not json.detect_encoding(data).startswith("utf-8"):
        raise UnicodeError("damaged UTF-16")
    return escapes_as_1252(data.decode("utf-8", "surrogateescape"))


def escapes_as_1252(text: str) -> str:
    return re.sub(
        "[\udc80-\udcff]+", lambda run: run[0].encode("ascii", "surrogateescape").decode("cp1252"), text
    )


def not_text(where: str, encoding: str | None) -> InputError:
    if encoding:
        return InputError(f"{where}: this is not text in UTF-8, UTF-16 or --encoding={encoding}")
    return InputError(f"{where}: this is not text in UTF-8, UTF-16 or Windows-1252; {_NAME_IT}")
