"""The offline judge. It compares names, and knows no medicine beyond its vocabulary."""

import re
from collections.abc import Iterator, Sequence

from smoking_eval.suites.symptomcheck.names import vocabulary
from smoking_eval.suites.symptomcheck.records import NO_MATCH

Name = frozenset[str]

_ASIDE = re.compile(r"\(([^()]*)\)")
_EITHER = re.compile(r"/| or | vs\.? | versus ", re.IGNORECASE)
_DENIED = re.compile(r"\b(?:not|no|without|unlikely|rather than|other than|excluding)\b[^()]*", re.IGNORECASE)


def position(diagnosis: str, named: Sequence[str]) -> int:
    """Of the first name that is the diagnosis, a subtype of it or a broader name for it."""
    return next((place for place, name in enumerate(named, 1) if _matches(diagnosis, name)), NO_MATCH)


def mentions(text: str, diagnosis: str) -> bool:
    """Whether running text holds the diagnosis, under any of its names."""
    words = vocabulary().words(text, prose=True)
    return any(
        name == frozenset(words[at : at + len(name)])
        for name, whole in _readings(diagnosis)
        if whole
        for at in range(len(words))
    )


def _matches(diagnosis: str, named: str) -> bool:
    if diagnosis.casefold().split() == named.casefold().split():
        return True
    return any(
        true == given or (true_is_whole and _holds(true, given)) or (given_is_whole and _holds(given, true))
        for true, true_is_whole in _readings(diagnosis)
        for given, given_is_whole in _readings(named)
    )


def _readings(text: str) -> Iterator[tuple[Name, bool]]:
    """Each name in the text, and whether it is a whole one: an aside or one side of an "or" may not be."""
    text = _DENIED.sub("", text)
    main = _ASIDE.sub(" ", text)
    either = _EITHER.split(main)
    fragments = [*_ASIDE.findall(text), *(either if len(either) > 1 else [])]
    for part, whole in ((main, True), (text, True), *((fragment, False) for fragment in fragments)):
        if name := frozenset(vocabulary().words(part)):
            yield name, whole


def _holds(broader: Name, narrower: Name) -> bool:
    known = vocabulary()
    # "Kidney disease" and "viral infection" would match far too much.
    if broader <= known.sites or broader <= known.broad:
        return False
    if broader - known.sites - known.broad:
        broader -= {"infection"}  # beside the name of a germ or disease, it adds nothing
    return broader <= narrower or known.kinds.get(narrower) == broader
