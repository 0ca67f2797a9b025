"""What a row says of its patient's birth, sex and death, and the age that follows."""

import dataclasses
import re
from typing import TYPE_CHECKING

from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.columns import BIRTH_PARTS, LIFE
from smoking_eval.extraction.notes import UNDATED, Note, Patient
from smoking_eval.files.dates import iso, parse_date
from smoking_eval.files.plain import one_line

if TYPE_CHECKING:
    from smoking_eval.extraction.dataset.sheet import Sheet

NOBODY = Patient()
_OF_DEATH = re.compile(
    r"death|dead(?!l)|deceas|(?<![a-z])died|expired|alive|vital.?status|pat.?status", re.IGNORECASE
)


def unread_deaths(sheet: "Sheet") -> list[str]:
    """A warning, since a column of deaths that is passed over leaves the dead on a work list."""
    if not sheet.options.by_patient or "death_date" in sheet or "deceased" in sheet:
        return []
    advice = "pass --column death_date=NAME or, for yes and no, --column deceased=NAME"
    return [
        f'{sheet.table.where}: "{one_line(title, 60)}" is not read, so no death is known from it; {advice}'
        for title in filter(_OF_DEATH.search, sheet.table.header)
    ]


def read_people(sheet: "Sheet") -> list[Patient]:
    # A column that the task asks for holds answers, and no provider may be told what follows from it.
    own = {name for name in (*LIFE, *BIRTH_PARTS) if name in sheet and name not in sheet.options.task.fields}
    nothing = [None] * len(sheet)
    births, deaths, deceased = (
        sheet.checked(name, *sheet.try_dates(name, parse)) if name in own else nothing
        for name, parse in zip(
            LIFE, (values.parse_birth_date, values.parse_death, values.parse_death), strict=True
        )
    )
    if "death_date" in own:  # a death whose date cannot be read is still a death
        unread = sheet.try_dates("death_date", values.parse_death)[1]
        deaths = [UNDATED if index in unread else death for index, death in enumerate(deaths)]
    if not own.isdisjoint(BIRTH_PARTS):
        parts = (sheet.read(name, values.parse_count) if name in own else nothing for name in BIRTH_PARTS)
        births = [
            _birth(sheet, index, written, *numbers)
            for index, (written, *numbers) in enumerate(zip(births, *parts, strict=True))
        ]
    only_sex = {sex: Patient(sex=sex) if sex else NOBODY for sex in set(sheet.inputs["sex"])}
    return [
        Patient(birth, sex, death or dead) if birth or death or dead else only_sex[sex]
        for birth, sex, death, dead in zip(births, sheet.inputs["sex"], deaths, deceased, strict=True)
    ]


def _birth(sheet: "Sheet", index: int, written: str | None, *numbers: int | None) -> str | None:
    year, month, day, anchor_year, anchor_age = numbers
    if anchor_year and anchor_age is not None:
        year = year or anchor_year - anchor_age
    if not year:
        return written
    parts = iso((year, month, day) if month and day else (year, month) if month else (year,))
    # OMOP pads `birth_datetime` to the first day of whatever is known.
    if written and written not in (f"{parts}-01", f"{parts}-01-01"):
        return written
    try:
        return iso(parse_date(parts, old=True))
    except ValueError as error:
        sheet.doubt(f"the date of birth {error}; it is not used", index)
        return None


def merged(first: Patient, second: Patient) -> Patient:
    """The fuller of each fact. Raises ValueError if they cannot be one person."""
    if second is NOBODY or first is NOBODY:
        return second if first is NOBODY else first
    rough, exact = sorted((first.birth_date or "", second.birth_date or ""), key=len)
    if not exact.startswith(rough):
        raise ValueError("has two different birth dates")
    died = second.died or first.died if first.died in (None, UNDATED) else first.died
    return Patient(exact or None, first.sex or second.sex, died)


def with_patient(note: Note, patient: Patient) -> Note:
    """The note's own age and sex stand. Raises ValueError for a birth date that its visit rules out."""
    if not (patient.birth_date or patient.died or (patient.sex and not note.sex)):
        return note
    age, inferred = note.age, note.inferred
    if age is None and patient.birth_date and note.encounter_date:
        age, inferred = values.age_on(note.encounter_date, patient.birth_date), (*inferred, "age")
        if age < 0:
            raise ValueError("has a birth date after the visit")
        # De-identified exports move the births of the oldest far back.
        age = age if age <= values.MAX_AGE else 90
    if patient.sex and not note.sex:
        inferred = (*inferred, "sex")
    return dataclasses.replace(
        note,
        age=age,
        sex=note.sex or patient.sex,
        birth_date=patient.birth_date,
        died=patient.died,
        inferred=inferred,
    )
