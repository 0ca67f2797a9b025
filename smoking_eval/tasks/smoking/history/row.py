"""One patient's findings made into their row of the work list. Pure, so any engine can group for it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

import msgspec

from smoking_eval.extraction.notes import UNDATED
from smoking_eval.run.formats import count
from smoking_eval.tasks.smoking.eligibility import (
    LEAST_PACK_YEARS,
    MOST_YEARS_SINCE_QUITTING,
    OLDEST,
    YOUNGEST,
    decision,
)
from smoking_eval.tasks.smoking.history.age import Age, age_on
from smoking_eval.tasks.smoking.history.exposure import Exposure, enough, pack_years
from smoking_eval.tasks.smoking.history.finding import Finding, Total, day_of, in_order
from smoking_eval.tasks.smoking.history.spans import Span, years_before
from smoking_eval.tasks.smoking.history.status import Quit, Status, last_quit, latest_status

_YEARS = f"{MOST_YEARS_SINCE_QUITTING} years"
_MOST_NAMED = 3


class Row(msgspec.Struct, frozen=True):
    """The work list's columns, in order."""

    patient_id: str
    age: int | None  # the least that it can be
    smoking_status: str
    pack_years: float | None
    pack_years_projected: float | None
    quit_date: str | None
    uspstf2021: str
    acs2023: str
    needs_review: bool
    review_reasons: str
    source_notes: str
    last_documented: date | None
    why: str
    quotes: str
    pack_years_lower: float | None  # these two only where the total is a bound or a range
    pack_years_upper: float | None


def work_list_row(patient_id: str, given: Iterable[Finding], as_of: date) -> Row:
    findings = in_order(each for each in given if day_of(each) <= as_of)
    age, status = age_on(as_of, findings), latest_status(findings)
    if status.value == "never":
        exposure = Exposure(Total(0.0, 0.0, 0.0))
    else:
        exposure = pack_years(findings, status, as_of)
    quit = last_quit(findings, status, as_of) if status.value == "former" else Quit()
    death, doubtful_death = _death(findings, as_of)
    smoked = {"never": False, "unknown": None}.get(status.value, True)
    shared = [not death, age.in_range if age else None, smoked, enough(exposure.total)]
    acs2023, uspstf2021 = decision(shared), decision([*shared, status.value == "current" or quit.recent])
    sources = in_order([*status.sources, *exposure.sources, *quit.sources])

    flags = [*doubtful_death] if death else [*status.flags]
    if not death:
        flags += _unanswered(findings)
    if False not in shared[:2]:
        flags += [*exposure.flags, *_doubts(findings, sources)]
    if acs2023 != "not_eligible":
        flags += [*quit.flags, *_gaps(age, status, exposure, quit), *_outdated(status, as_of)]

    total = exposure.total
    bounded = total if total and total.low != total.high else None
    return Row(
        patient_id,
        age.least if age else None,
        status.value,
        float(total.value) if total else None,
        None if death else exposure.projected,
        quit.date,
        uspstf2021,
        acs2023,
        bool(flags),
        "; ".join(dict.fromkeys(flags)),
        "; ".join(each.note_id for each in sources),
        next((each.day for each in findings[::-1] if each.speaks), None),
        "; ".join([death] if death else _why(age, status, exposure, quit)),
        " || ".join(f"{each}: {each.quote}" for each in sources if each.quote),
        (bounded.low or None) if bounded else None,
        bounded.high if bounded else None,
    )


def latest_note_row(patient_id: str, given: Iterable[Finding], as_of: date) -> Row:
    """The usual shortcut, to compare with: only the last note that gives a status counts."""
    findings = in_order(each for each in given if day_of(each) <= as_of)
    latest = [each for each in findings if each.status != "unknown"][-1:]
    people = [
        Finding(patient_id, each.note_id, each.day, birth_date=each.birth_date, died=each.died, age=each.age)
        for each in findings
    ]
    return work_list_row(patient_id, [*latest, *people], as_of)


def priority(row: Row) -> str:
    """Sorts the most actionable first: eligible, under ACS alone, undecided smokers, flagged, the rest."""
    undecided = "insufficient" in (row.uspstf2021, row.acs2023)
    groups = [
        row.uspstf2021 == "eligible",
        row.acs2023 == "eligible" and undecided,
        row.acs2023 == "eligible",
        undecided and bool(row.source_notes),
        row.needs_review and not undecided,
        undecided,
        True,
    ]
    heaviest_first = f"{max(10**6 - (row.pack_years or 0), 0):010.2f}"
    return f"{groups.index(True)}{row.needs_review:d}{heaviest_first}{row.patient_id}"


def _death(findings: Sequence[Finding], as_of: date) -> tuple[str, list[str]]:
    """Words for a death by that date, and a flag if it may have come after."""
    for died in sorted({each.died for each in findings if each.died}):
        if died == UNDATED:
            return "Died", []
        if (span := Span.of(died)).first <= as_of:
            return f"Died {died}", [f"died in {died}, perhaps after {as_of}"] * (span.last > as_of)
    return "", []


def _unanswered(findings: Sequence[Finding]) -> Iterator[str]:
    if failed := [each for each in findings if each.failed]:
        named = ", ".join(map(str, failed[-_MOST_NAMED:]))
        others = f" and {count(len(failed) - _MOST_NAMED, 'other')}" if len(failed) > _MOST_NAMED else ""
        yield f"no usable answer for {named}{others}"


def _doubts(findings: Sequence[Finding], sources: Sequence[Finding]) -> Iterator[str]:
    """Of the notes that the row rests on, and of the last later one, which may hold what was not read."""
    newest = max(map(day_of, sources), default=date.min)
    later = [each for each in findings if each.doubts and day_of(each) >= newest][-1:]
    yield from (f"{each}: {each.doubts}" for each in (*sources, *later) if each.doubts)
    undated = [each for each in findings if each.speaks and each.day is None]
    yield from (f"{each} was taken for the oldest" for each in undated[-1:])


def _gaps(age: Age | None, status: Status, exposure: Exposure, quit: Quit) -> Iterator[str]:
    """Each criterion that leaves a decision open."""
    if age is None:
        yield "no age or birth date"
    elif age.in_range is None:
        cause = ", as the records disagree" if age.disputed else ""
        yield f"age is {age}{cause}, which may be outside {YOUNGEST} to {OLDEST}"
    if status.value == "unknown":
        yield "no note gives a smoking status"
    elif exposure.total is None:
        yield "no note gives pack-years"
    if exposure.total and enough(exposure.total) is None:
        yield f"{exposure.total} pack-years may or may not reach {LEAST_PACK_YEARS}"
    if status.value == "former" and quit.recent is None:
        yield f"{quit.words}, so it may or may not be over {_YEARS}"


def _outdated(status: Status, as_of: date) -> Iterator[str]:
    last = status.last_smoking if status.value == "current" else None
    if last and last.day and last.day < years_before(as_of, MOST_YEARS_SINCE_QUITTING):
        yield f"smoking was last documented over {_YEARS} ago, in {last}"


def _why(age: Age | None, status: Status, exposure: Exposure, quit: Quit) -> Iterator[str]:
    if age is None:
        yield "Age unknown"
    else:
        limit = f", under {YOUNGEST}" if age.most < YOUNGEST else f", over {OLDEST}" * (age.least > OLDEST)
        yield f"Age {age}{limit}"
    yield {"never": "never smoked", "unknown": "status unknown"}.get(status.value, f"{status.value} smoker")
    if status.value != "never":
        yield exposure.words + f", under {LEAST_PACK_YEARS}" * (enough(exposure.total) is False)
    if status.value == "former":
        yield quit.words + {True: f", within {_YEARS}", False: f", over {_YEARS} ago", None: ""}[quit.recent]
