"""Floors on whole datasets. The reader was developed on them, so these only guard against regressions."""

from pathlib import Path
from statistics import median

import pytest

from smoking_eval.extraction.dataset import ReadOptions, load_folder
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.scoring import DEFAULT_TOLERANCE, Scoring
from smoking_eval.tasks.smoking.coverage import covered

COHORT = Path(__file__).parents[2] / "data"


def check(folder, least_right, least_covered):
    dataset = load_folder(folder, ReadOptions())
    scoring = Scoring(dataset.profile, dataset.fields, DEFAULT_TOLERANCE[dataset.profile])
    pairs = [(patient, Questions(patient.note)) for patient in dataset.patients]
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
