"""The text of one cell, less what spreadsheets and typists add. A ValueError's text completes a sentence."""

import re
import unicodedata

LONGEST_VALUE = 200
_NULL_WORDS = {"na", "n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "none", "nan", "nat", "\\n"}
NULLS = {*_NULL_WORDS, "-", "–", "—", "."}
_NO_VALUE = {"unknown", "unk", "notdocumented", "notapplicable", "missing"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_GUARDED = re.compile(r"'(?=\s*[=+\-@])")


def squeezed(name: str) -> str:
    """`Patient ID`, `patientId` and `patient_id` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def unguarded(cell: str) -> str:
    """The text that `csv_text` was given."""
    return cell[1:] if _GUARDED.match(cell) else cell


def plain(cell: str) -> str:
    """The cell with plain digits, letters and spaces."""
    if not cell.isascii():
        # One character at a time would read 1½ as 11⁄2, which is no number, and 2² as 22, which is.
        cell = unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹]", "^", cell)).translate(_INVISIBLE)
    return " ".join(cell.split())


def tidy(cell: str) -> str:
    """The plain cell, or "" for any spelling of null."""
    text = plain(cell)
    return "" if text.lower() in NULLS else text


def short(cell: str, longest: int = LONGEST_VALUE) -> str:
    """The tidy cell, if it can be a value at all."""
    text = tidy(cell)
    if len(text) > longest:
        raise ValueError("is too long to be a value")
    if re.fullmatch(r"#[A-Z/0]+[!?]|#{3,}", text):
        raise ValueError("is a spreadsheet's error, not a value; correct or recalculate it and save again")
    return text


def known(cell: str) -> str:
    """As `short`, and "" too for words such as `unknown`, where they are no value of their own."""
    text = short(cell)
    return "" if text[:1].isalpha() and squeezed(text) in _NO_VALUE else text
