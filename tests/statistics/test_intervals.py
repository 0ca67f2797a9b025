import random

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from smoking_eval.stats.distributions import beta_quantile, t_critical
from smoking_eval.stats.intervals import clustered_interval, effective_size

SHAPES = st.floats(-3, 6).map(lambda power: 10**power)
TALLIES = st.integers(1, 90).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))


def independent(right, total):
    return [(1, 1)] * right + [(0, 1)] * (total - right)


@given(st.sampled_from([0.025, 0.5, 0.975]), SHAPES, SHAPES)
@example(0.025, 0.102, 0.0133)
def test_beta_quantile_matches_scipy(probability, a, b):
    assert beta_quantile(probability, a, b) == pytest.approx(stats.beta.ppf(probability, a, b), abs=1e-7)


@pytest.mark.parametrize("degrees", [1, 2, 3, 11, 49, 999, 9999, 10**6])
def test_t_matches_scipy(degrees):
    assert t_critical(0.95, degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-7)


@pytest.mark.parametrize(
    ("right", "total"), [(0, 1), (1, 1), (1, 2), (0, 50), (42, 50), (50, 50), (924, 1000), (9999, 10000)]
)
def test_independent_cases_give_clopper_pearson(right, total):
    expected = proportion_confint(right, total, method="beta")
    assert clustered_interval(independent(right, total), total) == pytest.approx(expected, abs=1e-9)


def test_clusters_match_a_cluster_robust_variance_from_statsmodels():
    clusters = [(80, 83), (60, 84), (83, 83), (70, 90), (75, 77), (40, 60), (81, 83), (79, 85)]
    scores = np.concatenate([[1.0] * right + [0.0] * (size - right) for right, size in clusters])
    groups = np.repeat(range(len(clusters)), [size for _, size in clusters])
    model = sm.OLS(scores, np.ones(len(scores)))
    robust = model.fit(cov_type="cluster", cov_kwds={"groups": groups})
    design_effect = (robust.bse[0] / model.fit().bse[0]) ** 2
    total = len(scores)
    size = total / design_effect * (stats.t.ppf(0.975, total - 1) / stats.t.ppf(0.975, 7)) ** 2
    expected = proportion_confint(scores.mean() * size, size, method="beta")
    assert clustered_interval(clusters, total) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("right", [0, 70, 80], ids=["all wrong", "alike", "all right"])
def test_clusters_that_do_not_vary_are_worth_no_more_than_their_people(right):
    penalty = (stats.t.ppf(0.975, 959) / stats.t.ppf(0.975, 11)) ** 2
    assert effective_size([(right, 80)] * 12, 960) == pytest.approx(960 * penalty)


def test_one_cluster_is_one_case():
    assert clustered_interval([(5, 5)], 1) == pytest.approx((0.025, 1))


def test_repeating_every_answer_does_not_narrow_the_interval():
    once = independent(42, 50)
    repeated = [(5 * right, 5 * size) for right, size in once]
    assert clustered_interval(repeated, 50) == clustered_interval(once, 50)


@given(st.lists(TALLIES, min_size=1, max_size=15))
def test_interval_holds_the_share_and_the_independent_interval(clusters):
    right, total = map(sum, zip(*clusters, strict=True))
    low, high = clustered_interval(clusters, total)
    plain_low, plain_high = proportion_confint(right, total, method="beta")
    assert 0 <= low <= plain_low + 1e-9
    assert plain_high - 1e-9 <= high <= 1


def coverage(clusters, size, correlation, truth, runs=1000):
    """How often the clustered interval, and one that ignores clusters, hold the true share."""
    draw = np.random.default_rng(1)
    weight = 1 / correlation - 1 if correlation else 1e9
    rights = draw.binomial(size, draw.beta(truth * weight, (1 - truth) * weight, (runs, clusters)))
    ours = np.array(
        [clustered_interval([(n, size) for n in row], clusters * size) for row in rights.tolist()]
    )
    naive = proportion_confint(rights.sum(axis=1), clusters * size, method="beta")
    return [np.mean((low <= truth) & (truth <= high)) for low, high in (ours.T, naive)]


# docs/reference/reports.md quotes these; `pytest -s` prints them.
@pytest.mark.parametrize(
    ("clusters", "size", "correlation", "truth", "least"),
    [
        (12, 83, 0, 0.9, 0.95),
        (12, 83, 0.02, 0.9, 0.94),
        (12, 83, 0.1, 0.9, 0.93),
        (12, 83, 0.1, 0.97, 0.88),
        (12, 83, 0.1, 0.99, 0.75),  # a known limit: most samples lack the rare bad family
        (3, 83, 0.02, 0.9, 0.95),
        (100, 3, 0.5, 0.9, 0.95),
    ],
)
def test_coverage_by_simulation(clusters, size, correlation, truth, least):
    ours, naive = coverage(clusters, size, correlation, truth)
    print(f"{clusters} x {size}, correlation {correlation}, accuracy {truth}: {ours:.1%} against {naive:.1%}")
    assert ours >= least
    assert not correlation or naive < ours - 0.05


def test_two_unlike_clusters_say_almost_nothing():
    assert clustered_interval([(1, 1), (0, 4)], 5) == pytest.approx((0, 1), abs=1e-9)
    assert clustered_interval([(1, 1), (0, 4)], 5)[0] >= 0


def test_order_of_clusters_does_not_matter():
    clusters = [(right, 20) for right in range(8, 20)]
    assert clustered_interval(random.Random(0).sample(clusters, 12), 240) == clustered_interval(clusters, 240)
