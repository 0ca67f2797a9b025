"""Rewords the fixed answers of EHR forms, whose words do not mean what they would in prose."""

import re
from functools import cache
from pathlib import Path

from smoking_eval.tasks.smoking.reading.editing import Edit, EditedText

_BEFORE, _AFTER = 90, 90  # how far from its quick test a pattern is tried, in characters
_OTHER_PRODUCT = r"cigars?|cigarillos?|pipes?|chew|snuff|snus|dip|oral|smokeless|hookah|vap|e-?cig|electronic"
# A status, and within its own block a list of the products that it is about.
_STATUS_AND_TYPES = re.compile(
    r"(?<!smokeless )\b(?:smoking|tobacco)(?: use| tobacco)?(?: status| history)?[:?-]"
    r"(?:(?!smokeless|vap|alcohol|drug|substance|cigarette|never).){1,200}?"
    r"\b(?:types?|products?|form)(?: of tobacco)?(?: used)?:\s{0,9}(?P<types>[^\n.;:]{1,80})",
    re.DOTALL,
)
_TYPES_LABEL = re.compile(r":(?:(?<=type:|used:)|(?<=types:)|(?<=product:)|(?<=products:)|(?<=of tobacco:))")
_UNTICKED = re.compile(r"(?:[☐□]|\[ ?\]|\( \)) ?[a-z -]+")
_ONLY_OTHERS = re.compile(rf"(?=\W*(?:{_OTHER_PRODUCT}))(?!.*(?<!e-)(?<!electronic )\bcig(?:arette|s?\b))")
_compiled = cache(re.compile)  # on first use, as most notes need few


@cache
def _wordings() -> dict[str, list[tuple[str, str]]]:
    """The patterns and their meanings, under their quick test."""
    lines = Path(__file__).with_name("picklists.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(" => ") for line in lines if line and not line.startswith("#"))
    wordings: dict[str, list[tuple[str, str]]] = {}
    for word, pattern, plain in rows:
        wordings.setdefault(word, []).append((pattern, plain))
    return wordings


def _lowered(text: str) -> str:
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer


def reword_picklists(note: EditedText) -> None:
    text = _lowered(note.text)
    edits = [
        Edit(*match.span(), match.expand(plain))
        for word, rows in _wordings().items()
        if word in text
        for found in _compiled(re.escape(word)).finditer(text)
        for pattern, plain in rows
        for match in _compiled(pattern).finditer(text, max(found.start() - _BEFORE, 0), found.end() + _AFTER)
    ]
    if _TYPES_LABEL.search(text):
        blocks = _STATUS_AND_TYPES.finditer(text)
        edits += (
            Edit(*each.span(), "Other tobacco: yes")
            for each in blocks
            if _ONLY_OTHERS.match(_UNTICKED.sub("", each["types"]).replace("[x]", ""))
        )
    if edits:
        note.apply(sorted(edits, key=lambda edit: (edit.start, -edit.end)))
