"""Finds the patient's present age in a note's text: never a relative's, nor an age at some event."""

import re
from itertools import islice

from smoking_eval.tasks.smoking.reading.heading import MOST_TRIED, sentence_before
from smoking_eval.tasks.smoking.reading.lexicon import WORDS

_OLDEST = 120
_NUMBERS = {word: n for n, word in enumerate(WORDS["small numbers"])}
_NUMBERS |= {word: 20 + 10 * n for n, word in enumerate(WORDS["tens"])}
_IN_WORDS = f"(?:{'|'.join(_NUMBERS)})\\b"
_NUMBER = rf"[0-9]{{1,3}}|{_IN_WORDS}(?:[ -]{_IN_WORDS})?"
_SEX = r"(?:man|woman|male|female|gentleman|lady)"
_YEARS = r"(?:years?|yrs?|y)"

# These are compiled on first use, as most notes come with their age.
_AGE = (
    rf"(?m)(?<![\w./-])(?P<told>{_NUMBER})(?:"
    rf"[ -]{{0,3}}(?:{_YEARS}\.?[ -]{{1,3}}(?:old|of age)|y/?o[mf]?\b|y\.o|{_YEARS} (?:{_SEX}|[mf])\b)"
    rf"|[ -](?P<unit>day|week|month)s?[ -]old(?= (?:{_SEX}|boy|girl|infant|baby|child))"
    r"|(?<=[0-9]{2})(?P<short>[ /]?(?:[mf]|male|female)\b))"
    rf"|(?:\bage(?: ?/ ?(?:sex|gender))? ?[:=]\s{{0,9}}|(?:{_SEX}|patient),? \(?aged? |^age )"
    rf"(?P<labelled>{_NUMBER})(?![0-9]|[a-z]{{2}}| ?(?:mo|w|d)[a-z]{{0,5}}s\b)"
    r"|\b(?:s?he|patient|pt) is (?:now )?(?P<bare>[1-9][0-9])(?=[.,;](?![0-9])| and\b| now\b)"
)
_ANOTHER_PERSON = rf"\b(?:{'|'.join(WORDS['other people'])})s?\b"
_NAMES_ANOTHER = rf"[ .-]{{0,2}}(?:(?!with|who|and|per|by)[a-z]+ )?{_ANOTHER_PERSON}"
_THE_PATIENT = r"\b(?:patient|pt|mr|mrs|ms|this)\b(?!'s)"
_INTRODUCES = r"(?:\b(?:is|this|hpi|cc|id|pt|patient)\b:?|\A|[:,(])(?: ?an?)?(?: very| pleasant)*\s*\Z"
_AT_AN_EVENT = (
    r"\b(?:at|since|when|until|till|from|to|by|before|after|around|about|over|under|than|his|her|their"
    r"|has an?|with an?|onset|start|started|began|quit|stop|stopped|died|diagnosed|gestational|bone|lung)"
    r"(?: (?:the )?age(?: of)?| (?:s?he|i|patient|pt)(?: was)?| smoking)?[ :~]{0,3}\Z"
)
_UNDER_FAMILY = r"(?s)\b(?:family (?:history|hx)|fhx?) ?[:\n](?:(?!\n\n|social|hpi|assessment).)*\Z"
_MEASUREMENT = r"\b(?:t|temp\w*|tmax|vitals|vs|foley|catheter|size|walk\w*|distance)\b|[0-9],? \Z"


def _is_anothers(text: str, match: re.Match[str], before: str) -> bool:
    if re.match(_NAMES_ANOTHER, after := text[match.end() : match.end() + 40]):
        introduced = re.search(_INTRODUCES, before[-40:])  # "she is a 64-year-old mother of three"
        if not (introduced and (introduced[0].strip() or " of " in after)):
            return True
    if re.match(r"\s*s?he is\b", before + match[0]):
        before = sentence_before(text, max(match.start() - len(before) - 2, 0))
    since_patient = re.split(_THE_PATIENT, before)
    if re.search(_ANOTHER_PERSON, since_patient[-1]):
        return True
    earlier = text[max(match.start() - 200, 0) : match.start()]
    return len(since_patient) == 1 and re.search(_UNDER_FAMILY, earlier) is not None


def stated_age(text: str) -> int | None:
    """`text` is simplified."""
    for match in islice(re.finditer(_AGE, text), MOST_TRIED):
        told = match["told"] or match["labelled"] or match["bare"]
        age = int(told) if told.isdigit() else sum(_NUMBERS[word] for word in re.split("[ -]", told))
        before = sentence_before(text, match.start())
        # "98F" may be a temperature, and "50 m" a walk.
        if match["short"] and (re.search(_MEASUREMENT, before) or not re.search(_INTRODUCES, before[-40:])):
            continue
        if (
            age <= _OLDEST
            and not re.search(_AT_AN_EVENT, before[-40:])
            and not _is_anothers(text, match, before)
        ):
            return {None: age, "month": age // 12}.get(match["unit"], 0)
    return None
