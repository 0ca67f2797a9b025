"""Turns a sentence into tagged tokens: vocabulary phrases, numbers, numeric dates and punctuation."""

import re
from functools import lru_cache

from smoking_eval.tasks.smoking.reading.lexicon import Token, lexicon, phrases_from

# A hyphen that joins a word to a word or a number is matched by nothing, and so is dropped.
_PIECE = re.compile(
    r"""\ ?(
    [fz][0-9]{2}\.[0-9]{1,3}(?![0-9])                                    # a diagnosis code
    | [cp]pd(?=x[0-9]) | [a-z]+(?:'(?:t|d|m|ve)\b)? | 's\b
    | (?=[0-9'.])(?:
        [0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}(?![0-9])                    # dates
        | (?:19|2[0-2])[0-9]{2}-(?:0[1-9]|1[0-2])(?![0-9])
        | [0-9]{1,2}/[0-9]{1,2}/[0-9]{2}(?:[0-9]{2})?(?![0-9])
        | (?:0?[1-9]|1[0-2])-[0-3]?[0-9]-[0-9]{2}(?![0-9-]|\ ?[pcy])
        | [0-9]{1,2}[-.][0-9]{1,2}[-.](?:19|2[0-2])[0-9]{2}(?![0-9])
        | (?:0?[1-9]|1[0-2])[/-](?:19|2[0-2])[0-9]{2}(?![0-9])
        | [0-9]{1,2}/[0-9]{1,3}(?![0-9])                                 # a fraction, or month and year
        | '?[0-9]{1,3}0'?s\b | '[0-9]{2}(?![0-9])                        # 1990s, '09
        | [0-9]{1,2}(?:st|nd|rd|th)\b
        | [0-9]{1,9}\.[0-9]{1,9} | (?<![a-z])\.[0-9]{1,9} | [0-9],(?:5|25|75)(?=\ ?p) | [0-9]{1,9}
    )
    | \[\s{0,3}[x✓✔_]?\s{0,3}\] | \((?:\s{1,3}|x)\) | \((?:-|\+)\)       # tick boxes
    | (?<![a-z*])\*{3}(?![a-z*]) | _{2,9}                                # blanks
    | >> | (?<=[a-z0-9]\ )\*(?=\ ?[0-9])
    | (?<![a-z0-9])-{1,9} | -{1,9}(?![a-z0-9~]) | (?<=[0-9½¼¾])-(?=[0-9])
    | [,;:()\[\]{}/+~<>=≈≥≤@&×→—|?.½¼¾⅓⅔☐☑☒□■✓ø]
    )""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"[0-9]+")
_MARKS = {
    mark: (Token(tag, None, mark),)
    for tag, marks in {
        "COMMA": ",",
        "STOP": "; |",
        "COLON": ": = >>",
        "QUESTION": "?",
        "OPEN": "( [ {",
        "CLOSE": ") ] }",
        "SLASH": "/",
        "DASH": "- —",
        "POSSESSIVE": "'s",
        "UNTICKED": "☐ □",
        "TICKED": "☑ ☒ ■ ✓",
        "NEG": "(-)",
        "YES": "(+)",
        "BLANK": "***",
    }.items()
    for mark in marks.split()
} | {".": ()}
_ENDS = {"-": "DASH", "_": "BLANK"}


def _numeric(piece: str) -> Token:
    if piece[-1] == "s":
        return Token("VAGUE", None, piece)
    parts = [int(part) for part in _DIGITS.findall(piece)]
    if piece[-1].isalpha():
        return Token("ORDINAL", parts[0], piece)
    if piece[0] == "'":
        return Token("NUMERIC_DATE", (parts[0], None, None), piece)
    if len(parts) == 3:
        year, month, day = parts if parts[0] > 99 else (parts[2], parts[0], parts[1])
        return Token("NUMERIC_DATE", (year, day, month) if month > 12 else (year, month, day), piece)
    if "/" not in piece and "-" not in piece:
        return Token("NUMBER", float(piece.replace(",", ".")), piece)
    if max(parts) > 1900:
        return Token("NUMERIC_DATE", (max(parts), min(parts), None), piece)
    if 0 < parts[0] < parts[1] <= 8 and piece[-2] == "/":
        return Token("FRACTION", parts[0] / parts[1], piece)
    return Token("PAIR", tuple(parts), piece)


@lru_cache(maxsize=4096)
def _single(piece: str) -> tuple[Token, ...]:
    """The tokens for a piece that starts no phrase."""
    if piece in _MARKS:
        return _MARKS[piece]
    if piece[0].isalpha():
        dropped = piece[-1].isdigit() or (
            piece.endswith("ly") and len(piece) > 5
        )  # a diagnosis code, an adverb
        return () if dropped else (Token("WORD", None, piece),)
    if piece[0] in _ENDS:
        return (Token(_ENDS[piece[0]], None, piece),)
    if piece[0] in "[(":
        return (Token("TICKED" if piece[1:-1].strip(" _") else "UNTICKED", None, piece),)
    return (_numeric(piece),)


def tokenize(sentence: str) -> list[Token]:
    phrases, spelling, _ = lexicon()
    found_pieces = _PIECE.findall(sentence)
    pieces = list(map(spelling.get, found_pieces, found_pieces))
    pieces.append("")
    tokens: list[Token] = []
    position = 0
    while piece := pieces[position]:
        node, found = phrases_from(piece) if piece in phrases else None, None
        position = ahead = position + 1
        while node is not None:
            if None in node:
                found, position = node[None], ahead
            node = node.get(pieces[ahead])
            ahead += 1
        if piece == ")" and tokens and tokens[-1].text == "(":
            tokens.pop()  # an aside that said nothing: "(per patient)"
        else:
            tokens += _single(piece) if found is None else found
    return tokens
