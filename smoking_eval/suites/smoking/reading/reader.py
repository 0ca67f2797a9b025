"""From a note to its reading. So far it reads plain statuses, stated totals and quit years only."""

import re

from smoking_eval.suites.smoking.fields import FIELDS, Values
from smoking_eval.suites.smoking.patients import Note
from smoking_eval.suites.smoking.reading.result import Candidate, Reading

_STATUS = {
    "former": r"former smoker|ex-smoker|quit smoking",
    "current": r"current smoker|smokes",
    "never": r"never smok|non-?smoker|denies tobacco",
}


def read_note(note: Note) -> Reading:
    text = note.text
    found = {name: match for name, cue in _STATUS.items() if (match := re.search(cue, text, re.I))}
    status = next(iter(found), "unknown")
    totals = sorted({float(n) for n in re.findall(r"(\d{1,3})[ -]pack[ -]year", text)})
    years = sorted(set(re.findall(r"quit\D{1,20}((?:19|20)\d\d)", text)))
    values: Values = dict.fromkeys(FIELDS)
    values.update(smoking_status=status, pack_years_kind="unknown", pack_years_basis="not_documented")
    values["quit_date_status"] = "not_applicable" if status in ("current", "never") else "not_documented"
    if status == "never":
        values.update(pack_years=0.0, pack_years_kind="exact", pack_years_basis="never_smoker")
    elif totals:
        values.update(pack_years=totals[-1], pack_years_kind="exact", pack_years_basis="stated")
    if status == "former" and years:
        values.update(quit_date=years[-1], quit_date_precision="year", quit_date_basis="stated")
        values["quit_date_status"] = "documented"
    return Reading(
        values,
        tuple(Candidate(total, "stated total") for total in totals),
        tuple(Candidate(year, "date in the note") for year in years),
        tuple(sorted(match.span() for match in found.values())),
    )
