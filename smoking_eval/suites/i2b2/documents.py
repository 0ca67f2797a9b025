"""Reads one i2b2 2014 XML file: the note in TEXT and the annotations in TAGS."""

import codecs
import contextlib
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from smoking_eval.errors import InputError
from smoking_eval.files.text import decode, read_bytes

MOST_BYTES = 5_000_000
# Bounds the number of elements, and so their nesting and the memory that they take.
MOST_MARKUP = 100_000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Tag(NamedTuple):
    """A child of TAGS. Evidence tags nested in it are left out."""

    name: str  # in upper case: "SMOKER"
    attributes: dict[str, str]  # names in lower case, values as written: {"status": "past"}


class Document(NamedTuple):
    text: str  # with line ends as LF, which is how offsets count them; empty if the file has no TEXT
    tags: tuple[Tag, ...]


def read_document(path: Path) -> Document:
    """Raises InputError, naming the file, if it is not safe, well-formed i2b2 XML."""
    text, elements = read_elements(path)
    return Document(text, tuple(map(to_tag, elements)))


def to_tag(element: Element) -> Tag:
    return Tag(element.tag.upper(), {name.lower(): value for name, value in element.items()})


def read_elements(path: Path) -> tuple[str, Element]:
    """The note and the TAGS element, for callers that cannot afford a Tag for each child."""
    root = _parse(path)
    texts, tags = root.findall("TEXT"), root.findall("TAGS")
    if len(tags) != 1 or len(texts) > 1:
        raise InputError(
            f"{path}: an i2b2 file has one TEXT and one TAGS element under its root; "
            f"this has {len(texts)} TEXT and {len(tags)} TAGS"
        )
    if not texts:
        return "", tags[0]
    if len(texts[0]):
        raise InputError(
            f"{path}: TEXT holds XML elements, which would shift offsets; wrap the note in CDATA"
        )
    return texts[0].text or "", tags[0]


def _parse(path: Path) -> Element:
    data = read_bytes(path, limit=MOST_BYTES)
    if len(data) > MOST_MARKUP and data.count(b"<") > MOST_MARKUP:
        raise InputError(f"{path}: more than the limit of {MOST_MARKUP:,} XML tags")
    # An editor that changes the encoding keeps the old declaration, so a byte-order mark outranks it.
    xml = decode(data, str(path)) if data.startswith(_BYTE_ORDER_MARKS) else data
    try:
        _refuse_dtd(path, xml)
        return ElementTree.fromstring(xml)
    # An encoding that Python lacks is a LookupError, and one that expat cannot use a ValueError.
    except (ElementTree.ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: malformed XML: {error}{_likely_cause(xml)}") from None


def _likely_cause(xml: str | bytes) -> str:
    if not xml.strip():
        return "; the file is empty"
    if isinstance(xml, bytes) and xml.decode(errors="ignore").encode() != xml:
        return "; the file is not UTF-8, so save it as UTF-8 or declare its encoding"
    return ""


class _RootReached(Exception):
    pass


def _refuse_dtd(path: Path, xml: str | bytes) -> None:
    """Entities can only be declared in a DTD, before the root, so this reads no further than that."""

    def doctype(_name: str, system_id: str | None, _public_id: str | None, has_subset: bool) -> None:
        if system_id or has_subset:
            raise InputError(f"{path}: its DOCTYPE can declare entities, which are never read; remove it")

    def root(*_: object) -> None:
        raise _RootReached

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = doctype
    parser.StartElementHandler = root
    with contextlib.suppress(_RootReached):
        parser.Parse(xml, True)
