"""A note as a person would see it, without the markup and damage that an export leaves.

Each library is imported only for a text that needs it.
"""

import html
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.etree import _Element

_BLOCK_NAMES = (
    "address article blockquote br caption dd div dl dt footer h1 h2 h3 h4 h5 h6 header hr item li list ol p"
    " paragraph pre section table title tr ul"
)
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_CELLS = frozenset({"td", "th"})
_UNSEEN = frozenset({"head", "script", "style", "del", "s", "strike"})  # the last three are struck out
_INLINE = "a b body content em font html i span strong sub sup tbody thead u"
_NAMES = "|".join([*sorted(_BLOCKS | _CELLS | _UNSEEN), *_INLINE.split()])
# A known name and well-formed attributes, so that "<1 ppd" is no tag, and nor is the placeholder "<NAME>".
_TAG = re.compile(rf"</?({_NAMES})(?:\s[\w:-]{{1,40}}=[^<>]{{0,2000}})?\s?/?>", re.IGNORECASE)
# Nor is a "<" with no ">" of its own, as in "<half a pack".
_NOT_A_TAG = re.compile(
    rf"<(?![a-zA-Z/!?])|<(?=[a-zA-Z/][^<>]*(?:<|$))|<(?=[A-Z_]{{3,30}}>)(?!(?:{_NAMES.upper()})>)"
)
# The parser takes all that follows one of these for part of it, if it is never closed.
_OPENING = re.compile(
    rf"<(!--|!\[|\?|(?:{'|'.join(_UNSEEN)}|title|textarea|xmp|iframe|plaintext)\b)", re.IGNORECASE
)
_CLOSINGS = {"!--": "-->", "![": "]>", "?": ">"}
_LINE_TAG = re.compile(r"<(?:br|p|div|li|tr|paragraph)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,7}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_EXCEL_ESCAPE = re.compile(r"_x00[01][0-9A-Fa-f]_")
# UTF-8 read as Windows-1252 or Latin-1, and dashes, quotes and fractions read as Mac Roman.
_GARBLED = re.compile("[ÂÃ]|[âï][\x80-\xbf€„†‰ˆ˜–—œž‚]|‚[Äâò]|¬[Ωºæ†]")
_WORD = re.compile(r"(?<![^ \n])[^ \n]*[ÂÃâ‚¬][^ \n]*")
_SPACES = re.compile(r"\s+")


def readable(text: str) -> str:
    """Plain text comes back as it is."""
    if "_x00" in text:
        from openpyxl.utils.escape import unescape

        text = _EXCEL_ESCAPE.sub(lambda escape: unescape(escape[0]), text)
    if text.lstrip("\ufeff \r\n\t").startswith("{\\rtf"):
        text = _from_rtf(text)
    if "&" in text and not _TAG.search(text):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text and any(tag[1].lower() not in ("script", "style") for tag in _TAG.finditer(text)):
        text = _from_html(text)
    if not text.isascii() and _GARBLED.search(text):
        from ftfy import fix_encoding

        text = _WORD.sub(lambda word: fix_encoding(word[0]), fix_encoding(text))  # for a partly garbled text
    return text


def _from_rtf(text: str) -> str:
    from striprtf.striprtf import rtf_to_text

    try:
        plain: str = rtf_to_text(text, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, LookupError, OverflowError):  # a damaged control word
        return text
    # RTF writes a rare character as two UTF-16 halves.
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _from_html(text: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(_without_stray_openings(text).encode("utf-8", "replace"), parser)
    if root is None or any(error.level_name == "FATAL" for error in parser.error_log):
        return text  # the parser gave up, and would drop the rest of the note
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    # A plain note with a few tags in it keeps its own lines.
    kept_lines = int(not (_LINE_TAG.search(text) and text.lstrip("\ufeff \r\n\t").startswith("<")))
    pieces = ["\n"]
    in_cell = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        step = 1 if event == "start" else -1
        kept_lines += step * (element.tag == "pre")
        in_cell += step * (element.tag in _CELLS and element.find("table") is None)
        if mark := _mark(element, event, in_cell > 0, pieces[-1]):
            pieces.append(mark)
        words = (element.text if event == "start" else element.tail) or ""
        if words := words if kept_lines else _SPACES.sub(" ", words).lstrip(" " * pieces[-1][-1].isspace()):
            pieces.append(words)
    return "".join(pieces).strip()


def _without_stray_openings(text: str) -> str:
    """Markup that is never closed stays as text, and so cannot hide the rest of the note."""
    lowered = text.lower()
    last_closed: dict[str, int] = {}

    def kept(opening: re.Match[str]) -> str:
        name = opening[1].lower()
        if name not in last_closed:
            last_closed[name] = lowered.rfind(_CLOSINGS.get(name, f"</{name}>"))
        return opening[0] if last_closed[name] > opening.start() else f"&lt;{opening[1]}"

    return _NOT_A_TAG.sub("&lt;", _OPENING.sub(kept, text))


def _mark(element: "_Element", event: str, in_cell: bool, before: str) -> str:
    """What stands for the start or end of an element. A table's row becomes a line of cells between tabs."""
    if element.tag in _CELLS:
        return "\t" if event == "start" and element.getprevious() is not None else ""
    if element.tag == "input" and element.get("type") in ("checkbox", "radio") and event == "start":
        return " [ ] " if element.get("checked") is None else " [x] "
    if element.tag not in _BLOCKS:
        return ""
    if in_cell:
        return "" if before[-1].isspace() else "  "
    return "\n" if before[-1] != "\n" or (element.tag, event) == ("br", "start") else ""
