"""Text for messages and outputs: users' words made harmless, and amounts and counts."""

import re

# Control characters other than tab and newline, direction overrides, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, width: int = 200) -> str:
    """Printable text on one line of at most `width` characters."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 3] + "..."


def csv_text(text: str) -> str:
    """A cell that no spreadsheet will run as a formula."""
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) or text[:1] in ("\t", "\r") else text


def file_name(text: str, width: int = 60) -> str:
    """A file name that is valid on every system and cannot leave its folder."""
    return re.sub(r"[^A-Za-z0-9._]+", "-", text)[:width].strip("-.") or "unnamed"


def dollars(usd: float) -> str:
    """Something paid never shows as nothing."""
    return f"${max(usd, 0.0001):.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
