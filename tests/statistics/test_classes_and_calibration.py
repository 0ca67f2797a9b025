from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from smoking_eval.stats.calibration import calibration, review_curve
from smoking_eval.stats.classes import class_scores, confusion
from smoking_eval.stats.descriptive import percentile

LABELS = ["a", "b", "c", "unused"]


@pytest.mark.parametrize("seed", range(8))
def test_class_scores_match_scikit_learn(seed):
    draw = np.random.default_rng(seed)
    truth = draw.choice(LABELS[:3], 3 + seed**2).tolist()
    answers = draw.choice([*LABELS[:3], "none"], len(truth)).tolist()
    matrix = confusion(Counter(zip(truth, answers, strict=True)), LABELS)
    scores = class_scores(matrix)

    expected = metrics.confusion_matrix(truth, answers, labels=list(matrix["a"]))
    assert [list(row.values()) for row in matrix.values()] == expected[:4].tolist()
    columns = metrics.precision_recall_fscore_support(
        truth, answers, labels=LABELS, average=None, zero_division=np.nan
    )
    for name, column in zip(("precision", "recall", "f1", "support"), columns, strict=True):
        ours = np.array([getattr(scores.classes[label], name) for label in LABELS], dtype=float)
        assert ours == pytest.approx(column, abs=1e-6, nan_ok=True)
    macro = metrics.f1_score(truth, answers, labels=LABELS, average="macro", zero_division=np.nan)
    assert scores.macro_f1 == pytest.approx(macro, abs=1e-6)


def test_calibration_matches_scikit_learn():
    draw = np.random.default_rng(3)
    chances = np.append(draw.beta(4, 1, 2000), [0, 0.1, 0.5, 0.9, 1])
    right = draw.random(len(chances)) < chances**2
    result = calibration(list(zip(chances.tolist(), right.tolist(), strict=True)))

    accuracy, confidence = calibration_curve(right, chances, n_bins=10, strategy="uniform")
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], chances))
    assert [row.accuracy for row in result.bins] == pytest.approx(accuracy, abs=1e-6)
    assert [row.confidence for row in result.bins] == pytest.approx(confidence, abs=1e-6)
    assert result.ece == pytest.approx(np.average(abs(accuracy - confidence), weights=counts), abs=1e-6)
    assert result.brier == pytest.approx(metrics.brier_score_loss(right, chances), abs=1e-6)


def test_review_takes_the_least_certain_first():
    forecasts = [(0.99, True)] * 7 + [(0.95, False), (0.2, False), (0.3, True)]
    curve = {point.share: point for point in review_curve(forecasts)}
    assert [curve[share].accuracy_of_rest for share in (0, 0.1, 0.2, 0.3)] == [0.8, 0.888889, 0.875, 1]
    assert curve[0.1].accuracy_if_corrected == 0.9


def test_review_gains_nothing_from_a_constant_probability():
    curve = review_curve([(0.9, False)] * 20 + [(0.9, True)] * 80)
    assert {point.accuracy_of_rest for point in curve} == {0.8}


@given(st.lists(st.floats(0, 100), min_size=1), st.sampled_from([0.5, 0.95]))
def test_percentile_matches_numpy(values, share):
    assert percentile(sorted(values), share) == pytest.approx(np.quantile(values, share))
