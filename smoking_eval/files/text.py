"""A file's bytes or text, within a limit of size."""

import gzip
import io
import json
import re
import zlib
from pathlib import Path
from typing import IO

from smoking_eval.errors import InputError

MEGABYTE = 1_000_000
DEFAULT = 256 * MEGABYTE
_GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: Path, limit: int = DEFAULT) -> bytes:
    """The file's content, gunzipped if need be. `limit` holds both before and after."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: this is a folder, and a file is needed")
        if path.stat().st_size > limit:
            raise too_large(str(path), limit)
        with path.open("rb") as stream:
            return read_stream(stream, str(path), limit)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None


def read_stream(stream: IO[bytes], where: str, limit: int = DEFAULT) -> bytes:
    """As `read_bytes`, for a stream such as standard input."""
    data = _read_within(stream, where, limit)
    if not data.startswith(_GZIP_MAGIC):
        return data
    try:
        return _read_within(gzip.GzipFile(fileobj=io.BytesIO(data)), where, limit)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{where}: the gzip file is damaged or cut short") from None


def read_text(path: Path, limit: int = DEFAULT) -> str:
    """The file's text, with its line ends as they are."""
    return decode(read_bytes(path, limit), str(path))


def decode(data: bytes, where: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, less any byte-order mark."""
    try:
        text = _unicode(data)
        # Fixed-width exports pad with NULs; binary files have other control characters too.
        if "\0" not in text or not re.search("[\x01-\x08]", text):
            return text.replace("\0", "").lstrip("\ufeff")
    except UnicodeDecodeError:
        pass
    raise InputError(f"{where}: this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")


def unix_lines(text: str) -> str:
    """Every line end as LF. A CRLF that was converted twice, CR CR LF, is still one."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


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


def _unicode(data: bytes) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if not encoding.startswith("utf-8"):
            raise
    # Byte by byte, so that one pasted character does not garble the rest of a UTF-8 file.
    text = data.decode(encoding, "surrogateescape")
    for byte in range(0x80, 0x100):
        if (escaped := chr(0xDC00 + byte)) in text:
            text = text.replace(escaped, bytes([byte]).decode("cp1252"))
    return text
