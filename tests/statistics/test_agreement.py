"""Agreement, against scikit-learn and statsmodels."""

import random

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.inter_rater import cohens_kappa as their_kappa

from smoking_eval.stats.agreement import cohens_kappa, difference


def labels(seed):
    rng = random.Random(seed)
    first = rng.choices("abcd", [5, 3, 1, 1], k=60)
    return first, [each if rng.random() < 0.6 else rng.choice("abe") for each in first]


@pytest.mark.parametrize("seed", range(5))
def test_kappa_and_its_interval(seed):
    first, second = labels(seed)
    kappa, interval = cohens_kappa(list(zip(first, second, strict=True)), list(map(str, range(60))))
    theirs = their_kappa(confusion_matrix(first, second))
    assert kappa == pytest.approx(cohen_kappa_score(first, second), abs=1e-6)
    assert interval == pytest.approx([theirs.kappa_low, theirs.kappa_upp], abs=1e-6)


def test_repeating_a_patients_note_does_not_narrow_kappas_interval():
    answers, patients = list(zip(*labels(0), strict=True)), list(map(str, range(60)))
    assert cohens_kappa(answers * 3, patients * 3)[1] == pytest.approx(cohens_kappa(answers, patients)[1])


def test_kappa_claims_nothing_that_it_cannot_know():
    assert cohens_kappa([("a", "a")] * 2, "12") == (None, None)
    assert cohens_kappa([("a", "a"), ("b", "b")], "12") == (1, None)


@pytest.mark.parametrize("people", [7, 40])
def test_the_mean_difference_and_its_interval(people):
    gaps, groups = np.random.default_rng(people).normal(1, 3, 40), np.arange(40) % people
    found = difference(gaps.tolist(), list(map(str, groups)), "")
    theirs = OLS(gaps, np.ones(40)).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert found.mean_ci95 == pytest.approx(theirs.conf_int()[0], abs=1e-5)
    assert found.limits == pytest.approx(gaps.mean() + np.array([-1.96, 1.96]) * gaps.std(ddof=1), abs=1e-3)
