"""Floors on whole datasets. The reader was developed on them, so these only guard against regressions."""

from pathlib import Path
from statistics import median

import pytest
from support.smoking import READ, scoring_by

from smoking_eval.extraction.dataset import load_folder
from smoking_eval.extraction.questions import Questions
from smoking_eval.tasks.smoking.coverage import covered
from smoking_eval.tasks.smoking.task import SMOKING

COHORT = Path(__file__).parents[2] / "data"


def check(folder, least_right, least_covered):
    dataset = load_folder(folder, READ)
    scoring = scoring_by(dataset.profile, dataset.fields, SMOKING.default_tolerance(dataset.profile))
    pairs = [(patient, Questions(SMOKING, patient.note)) for patient in dataset.notes]
    right = sum(
        all(scoring.check(questions.proposal.answer, p.key, p.accepted).values()) for p, questions in pairs
    )
    reachable = sum(covered(scoring, questions.options, p.key, p.accepted) for p, questions in pairs)
    assert right / len(pairs) >= least_right
    assert reachable / len(pairs) >= least_covered
    for field in ("pack_years", "quit_date"):
        assert median(len(questions.options[field]) for _, questions in pairs) <= 12


def test_the_bundled_cohort():
    check(COHORT, 0.99, 0.998)


@pytest.mark.parametrize("name", ["wright/basic", "wright/messy", "wright/complex", "clinician-notes"])
def test_outside_notes(reference_data, name):
    check(reference_data / name, 0.97, 0.98)
