"""What kind of document a note is, where that changes what its words on smoking mean."""

import re
from functools import cached_property

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.lexicon import WORDS
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.times import Anchor

_OLDEST_CHILD = 11
_OPENING = 400  # characters within which a note introduces its patient
_SECTION = 600  # characters that a heading reaches


def _any_of(name: str) -> str:
    return rf"\b(?:{'|'.join(WORDS[name])})\b"


_PAST, _PRESENT, _INSTRUCTIONS, _SEVERAL = (
    re.compile(_any_of(name)) for name in ("past verbs", "present verbs", "instructions", "several patients")
)
_COUNTED = {phrase.split()[-1] for phrase in WORDS["several patients"]}  # a quick test for these
_HEADING = re.compile(r"([a-z][a-z /]{2,30}):")
_AGE = re.compile(r"\b([0-9]{1,3})(?:-1/2)?[ -]?(year|yr|month|week|day)s?[ -]old\b")
_SEX = re.compile(r"\bold,? (?:[a-z-]+,? ){0,3}?(?:(man|male|gentleman)|woman|female|lady)\b")
_SOMEONE_ELSES = re.compile(r"\b(?:his|her|their|has an?|with an?|of an?|for an?) \Z")
_ADULT = re.compile(r"\b(?:an?|another) ([0-9]{2})[ -]years?[ -]old (?:[a-z]+ )?(?:man|woman|male|female)\b")
_NUMBERED = r"(?:case|patient|observation)(?: report| presentation)? ?(?:#|no\.?|n°|number)? ?"
_NO_COUNT = r"\b(?![./-][0-9]| ?(?:-|to\b|year|month|week|day|hour|time|mg))"
_FIRST = re.compile(rf"\b(?:{_NUMBERED}(?:1|one|i){_NO_COUNT}|first (?:case|patient)\b)")
_SECOND = re.compile(rf"\b(?:{_NUMBERED}(?:2|two|ii){_NO_COUNT}|second (?:case|patient)\b)")


class Setting(Struct, dict=True):
    anchor: Anchor

    @cached_property
    def is_narrated(self) -> bool:
        """Whether the note tells of the visit in the past tense, as a case report does."""
        return len(_PAST.findall(self.anchor.text)) > 2 * len(_PRESENT.findall(self.anchor.text))

    @cached_property
    def sex(self) -> str | None:
        """From its column, or else from the words that introduce the patient."""
        told = None if self.anchor.sex else _SEX.search(self.anchor.text, 0, _OPENING)
        return self.anchor.sex if told is None else "m" if told[1] else "f"

    @cached_property
    def is_of_a_child(self) -> bool:
        return self.introduces_a_child if self.anchor.age is None else self.anchor.age <= _OLDEST_CHILD

    @cached_property
    def introduces_a_child(self) -> bool:
        age = _AGE.search(self.anchor.text, 0, _OPENING)
        if age is None or _SOMEONE_ELSES.search(self.anchor.text, 0, age.start()):
            return False
        return age[2] not in ("year", "yr") or int(age[1]) <= _OLDEST_CHILD

    @cached_property
    def second_patient(self) -> int | None:
        """Where a series of cases turns from its first patient, who is the one that is read."""
        text = self.anchor.text
        named = "second " in text or "case" in text or "patient 2" in text or "patient #" in text
        first = _FIRST.search(text) if named else None
        second = first and _SECOND.search(text, first.end())
        return second.start() if second else None

    @property
    def has_several_patients(self) -> bool:
        text = self.anchor.text
        counted = any(noun in text[:_OPENING] for noun in _COUNTED) and _SEVERAL.search(text, 0, _OPENING)
        if counted or self.second_patient is not None:
            return True
        return text.count("old ") > 1 and len(set(_ADULT.findall(text))) > 1

    def instructs(self, sentence: Sentence) -> bool:
        """Whether a sentence stands under a heading such as "Discharge instructions:"."""
        headings = _HEADING.findall(self.anchor.text, max(sentence.start - _SECTION, 0), sentence.end)
        return bool(headings and _INSTRUCTIONS.search(headings[-1]))
