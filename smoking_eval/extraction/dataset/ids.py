"""Ids, and pairing them across files after a spreadsheet has been at one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from smoking_eval.files.cells import unguarded

MAX_ID_LENGTH = 200
_SURROGATE = re.compile("[\ud800-\udfff]")
_AS_NUMBER = re.compile(r"'?0*(\d+?)(?:[.,]0+)?")


def parse_id(cell: str) -> str:
    if cell.isascii() and cell.isalnum() and len(cell) <= MAX_ID_LENGTH and cell != "NULL":
        return cell
    text = unicodedata.normalize("NFC", unguarded(cell.strip())).strip()
    if text.startswith('="') and text.endswith('"'):  # how exports keep Excel off leading zeros
        text = text[2:-1]
    if text in ("", "NULL", "#N/A"):
        raise ValueError("is empty")
    if len(text) > MAX_ID_LENGTH or "\n" in text or "\r" in text or _SURROGATE.search(text):
        raise ValueError(f"is not an id: one line of at most {MAX_ID_LENGTH} characters")
    return text


def pair_ids(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """For each of ours, the same id among theirs, or the only one that differs just in form."""
    exact = set(theirs)
    pairs = {name: name for name in ours if name in exact}
    if len(pairs) in (len(ours), len(exact)):
        return pairs
    our_forms = Counter(map(id_form, set(ours)))
    their_forms = Counter(map(id_form, exact))
    by_form = {id_form(name): name for name in exact}
    for name in ours:
        form = id_form(name)
        if name not in pairs and our_forms[form] == their_forms[form] == 1:
            other = by_form[form]
            # A spreadsheet drops every zero or none, so 007 and 07 are different patients.
            if not (name.isdigit() and other.isdigit() and form not in (name, other)):
                pairs[name] = other
    return pairs


def same_id(first: str, second: str) -> bool:
    return first == second or bool(pair_ids([first], [second]))


def intact(first: str, second: str) -> str:
    """Of two forms of one id, the one that no spreadsheet has changed."""
    return second if second.isdigit() and (not first.isdigit() or len(second) > len(first)) else first


def rounding_hint(name: str) -> str:
    if re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+", name):
        return "; a spreadsheet has rounded this id, so export the column again as text"
    return ""


def id_form(name: str) -> str:
    number = _AS_NUMBER.fullmatch(name)
    return number[1] if number else name.casefold()
