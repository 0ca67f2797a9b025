"""Birth dates, sex and deaths, from a table with a row a patient."""

from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import PATIENTS, ReadOptions
from smoking_eval.extraction.dataset.sheet import open_sheet
from smoking_eval.extraction.notes import Patient


def load_patients(path: Path, options: ReadOptions) -> dict[str, Patient]:
    sheet = open_sheet(path, PATIENTS, options)
    sheet.require_id()
    people = zip(sheet.ids.get("patient_id", ()), sheet.people, strict=False)
    patients = {name: patient for name, patient in people if name}
    if sheet.problems:
        raise InputError(*sheet.problems)
    return patients
