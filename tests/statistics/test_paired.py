import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from smoking_eval.stats.paired import holm, sign_flip_test


@pytest.mark.parametrize(("up", "down"), [(0, 1), (3, 3), (0, 3), (9, 2), (5, 68), (2600, 2400), (100, 900)])
def test_single_cases_give_mcnemars_exact_test(up, down):
    expected = mcnemar([[0, up], [down, 0]], exact=True).pvalue
    assert sign_flip_test([1] * up + [-1] * down + [0] * 7) == pytest.approx(expected, rel=1e-9, abs=0)


@given(st.lists(st.integers(-30, 30), min_size=2, max_size=10))
def test_matches_scipys_exhaustive_permutation_test(differences):
    expected = stats.permutation_test((differences,), np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip_test(differences) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(("differences", "p"), [([], 1), ([0, 0], 1), ([40], 1), ([9] * 12, 2 / 4096)])
def test_degenerate_cases(differences, p):
    assert sign_flip_test(differences) == pytest.approx(p)


def test_thousands_of_clusters_agree_with_the_normal_limit():
    differences = [1] * 2050 + [-1] * 2000 + [2] * 1030 + [-2] * 1000 + [3] * 520 + [-3] * 500
    z = (sum(differences) - 1) / math.hypot(*differences)
    assert sign_flip_test(differences) == pytest.approx(2 * stats.norm.sf(z), rel=0.002)


def test_false_alarms_stay_under_five_percent_when_families_favour_either_side():
    draw = np.random.default_rng(2)
    first, second = (draw.binomial(83, draw.beta(18, 2, (1000, 12))) for _ in range(2))
    alarms = np.mean([sign_flip_test(row) <= 0.05 for row in (first - second).tolist()])
    assert 0.02 < alarms < 0.065


# multipletests collects garbage on every call, so a few lists stand in for Hypothesis.
@pytest.mark.parametrize("p_values", [[0.03], [0.04, 0.001, 0.02, 0.02, 0.6, 0.011], [0.0, 1.0, 0.7]])
def test_holm_matches_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
