"""Screening scores that do not flatter, and the intervals of paired differences."""

import random

import pytest
import statsmodels.api as sm
from scipy import stats
from support.their_files import save

from smoking_eval.stats.paired import difference_interval
from smoking_eval.tasks.smoking.eligibility import decide

HEADS = ["patient_id", "smoking_status", "pack_years", "quit_date"]


def smokers(name, totals):
    return save(name, [HEADS, *([f"P{n}", "current", total, None] for n, total in enumerate(totals))])


def notes(texts, age=60, visit="2024-05-01"):
    rows = [[f"P{n}", age, visit, text] for n, text in enumerate(texts)]
    save("notes.csv", [["patient_id", "age", "encounter_date", "progress_note"], *rows])


def counts(project, spec, *metrics):
    scores = project.scores(spec)["metrics"]
    return [(scores[metric]["correct"], scores[metric]["total"]) for metric in metrics]


def test_rates_have_their_own_denominators_gates_and_paired_intervals(project):
    notes(["Smokes."] * 7)
    smokers("gold.csv", [30, 30, 30, 5, 5, 5, 5])
    smokers("a.csv", [30, 30, None, 30, 30, 5, None])
    providers = ("--provider=file:gold.csv", "--provider=file:a.csv")
    done = project.run(*providers, "--fail-under=acs2023_sensitivity=0.9", "-v")
    rates = [f"uspstf2021_{rate}" for rate in ("sensitivity", "specificity", "ppv")]
    assert counts(project, "file:a.csv", *rates) == [(2, 3), (2, 4), (2, 4)]
    assert done.status == 1
    assert "a.csv/acs2023_sensitivity is 66.7%" in done.out
    assert "USPSTF 2021 PPV" in done.out
    ppv = project.summary()["comparisons"][0]["metrics"]["uspstf2021_ppv"]
    assert (ppv["difference"], ppv["p"]) == (-0.5, None)
    assert ppv["ci95"][0] < -0.5 < ppv["ci95"][1]


def test_a_decision_that_no_age_allows_is_not_scored(project):
    notes(["Smokes."], age=None)
    smokers("gold.csv", [35])
    save("a.csv", [HEADS, ["P0", "unknown", None, None]])
    done = project.run("--provider=file:a.csv", "--fail-under=uspstf2021=0.5")
    assert counts(project, "file:a.csv", "uspstf2021", "acs2023_specificity") == [(0, 0), (0, 0)]
    assert done.status == 1
    assert "Screening decisions not scored" in done.text


def test_years_since_quitting_are_not_scored_without_a_visit_date(project):
    notes(["Quit."], visit=None)
    save("gold.csv", [HEADS, ["P0", "former", 35, "2019"]])
    project.run("--provider=file:gold.csv")
    assert counts(project, "file:gold.csv", "uspstf2021", "acs2023") == [(0, 0), (1, 1)]


def test_a_patient_whom_extract_leaves_undecided_is_a_miss(project):
    notes(["Current smoker, less than 40 pack-years.", "Current smoker, 40 pack-years."])
    smokers("gold.csv", [40, 40])
    done = project.run("--provider=rules")
    assert "USPSTF 2021 missed 1 of 2 eligible, wrongly flagged 0, left 1 undecided" in done.text
    assert counts(project, "rules", "uspstf2021_sensitivity") == [(1, 2)]
    assert "The decision rows flatter rules" in done.text


def test_a_work_list_has_the_rates_of_the_decisions_that_its_answer_key_gives(project):
    notes(["Current smoker, 40 pack-years.", "Current smoker.", "Never smoker."])
    decisions = [["P0", "eligible"], ["P1", "eligible"], ["P2", "not_eligible"]]
    save("gold.csv", [["patient_id", "acs2023"], *decisions])
    done = project.run("--provider=rules", "--per-patient", "--as-of=2024-06-01")
    assert "ACS 2023 missed 1 of 2 eligible, wrongly flagged 0, left 1 undecided" in done.text
    assert counts(project, "rules", "acs2023_sensitivity", "acs2023_ppv") == [(1, 2), (1, 1)]


@pytest.mark.parametrize(("bound", "decision"), [(20, "insufficient"), (19.5, "not_eligible")])
def test_at_most_20_pack_years_rules_nobody_out(bound, decision):
    values = {"smoking_status": "current", "pack_years": bound, "pack_years_kind": "upper_bound"}
    assert set(decide(values, 60, 2024).values()) == {decision}


def test_a_differences_interval_has_statsmodels_clustered_variance():
    dice = random.Random(1)
    cases = [(dice.randrange(9), dice.random() < 0.7, dice.random() < 0.8) for _ in range(120)]
    groups, gains = zip(*[(group, b - a) for group, a, b in cases], (9, 1), (10, -1), strict=True)
    fit = sm.OLS(list(gains), [1.0] * len(gains)).fit(cov_type="cluster", cov_kwds={"groups": list(groups)})
    tallies = [
        [sum(column) for column in zip(*[(a, 1, b, 1) for g, a, b in cases if g == group], strict=True)]
        for group in range(9)
    ]
    margin = stats.t.ppf(0.975, 8) * fit.bse[0]
    assert difference_interval(tallies) == pytest.approx((fit.params[0] - margin, fit.params[0] + margin))


@pytest.mark.parametrize(
    ("clusters", "size", "flagged"), [(30, 1, 1), (200, 1, 1), (12, 20, 1), (100, 1, 0.6)]
)
def test_a_differences_interval_has_its_coverage(clusters, size, flagged):
    """With `flagged` below 1 the sides have denominators of their own, as predictive values do."""
    dice, held = random.Random(clusters), 0
    for _ in range(500):
        tallies = []
        for _ in range(clusters):
            shift, tally = dice.uniform(-0.09, 0.09), []
            draws = [dice.random() for _ in range(size)]
            for chance in (0.8 - shift, 0.9 + shift):
                own = [draw if dice.random() < 0.5 else dice.random() for draw in draws]
                counted = [draw for draw in own if dice.random() < flagged]
                tally += (sum(draw < chance for draw in counted), len(counted))
            tallies.append(tally)
        low, high = difference_interval(tallies)
        held += low <= 0.1 <= high
    print(f"{clusters} x {size}: {held / 500:.1%}")
    assert 0.92 <= held / 500 <= 0.995
