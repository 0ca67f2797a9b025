"""Floors on whole datasets. The reader was developed on them, so these only guard against regressions."""

from pathlib import Path
from statistics import median

import pytest

from smoking_eval.suites.smoking.coverage import covered
from smoking_eval.suites.smoking.inputs import ReadOptions, load_folder
from smoking_eval.suites.smoking.questions import Sheet
from smoking_eval.suites.smoking.scoring import DEFAULT_TOLERANCE, Scoring

COHORT = Path(__file__).parents[2] / "data"


def check(folder, least_right, least_covered):
    dataset = load_folder(folder, ReadOptions())
    scoring = Scoring(dataset.profile, dataset.fields, DEFAULT_TOLERANCE[dataset.profile])
    pairs = [(patient, Sheet(patient.note)) for patient in dataset.patients]
    right = sum(all(scoring.check(sheet.reading.values, p.key, p.accepted).values()) for p, sheet in pairs)
    reachable = sum(covered(scoring, sheet.options, p.key, p.accepted) for p, sheet in pairs)
    assert right / len(pairs) >= least_right
    assert reachable / len(pairs) >= least_covered
    for field in ("pack_years", "quit_date"):
        assert median(len(sheet.options[field]) for _, sheet in pairs) <= 12


def test_the_bundled_cohort():
    check(COHORT, 0.99, 0.998)


@pytest.mark.parametrize("name", ["wright/basic", "wright/messy", "wright/complex", "clinician-notes"])
def test_outside_notes(reference_data, name):
    check(reference_data / name, 0.97, 0.98)
