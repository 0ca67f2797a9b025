from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.smoking import scoring_by

from smoking_eval.errors import InputError
from smoking_eval.run.gates import FAIL_OVER, FAIL_UNDER, check_gates, judge, parse_gates
from smoking_eval.tasks.smoking.eligibility import decide
from smoking_eval.tasks.smoking.fields import CORE_FIELDS, FIELDS

TEN = scoring_by("ten_fields", FIELDS, 0.1)
RANGES = scoring_by("accepted_ranges", CORE_FIELDS, 0.5)


@given(st.integers(0, 30000), st.integers(-30, 30))
def test_the_tolerance_is_inclusive_and_safe_from_float_error(hundredths, off):
    expected, got = (float(Decimal(each) / 100) for each in (hundredths, hundredths + off))
    assert TEN.matches("pack_years", got, {"pack_years": expected}, {}) == (abs(off) <= 10)


@pytest.mark.parametrize(
    ("got", "expected", "right"), [(None, None, True), (0.0, None, False), (None, 0.0, False)]
)
def test_null_is_not_zero(got, expected, right):
    assert TEN.matches("pack_years", got, {"pack_years": expected}, {}) == right


def test_a_missing_prediction_is_wrong_in_null_fields_too():
    key = dict.fromkeys(FIELDS)
    assert not any(TEN.check(None, key, {}).values())
    assert not TEN.check({"smoking_status": None}, key, {})["quit_date"]


@pytest.mark.parametrize(
    ("precision", "got", "right"),
    [
        ("day", "2015-06", False),
        ("month", "2015-06", True),
        ("month", "2015", False),
        ("year", "2015-01", True),
    ],
)
def test_dates_are_compared_no_finer_than_asked(precision, got, right):
    scoring = scoring_by("ten_fields", FIELDS, 0.1, precision)
    assert scoring.matches("quit_date", got, {"quit_date": "2015-06-03"}, {}) == right


@pytest.mark.parametrize(
    ("field", "got", "right"),
    [
        ("pack_years", 17.5, True),
        ("pack_years", 22.5, True),
        ("pack_years", 22.6, False),
        ("pack_years", None, False),
        ("quit_date", "2010-12-31", True),
        ("quit_date", "2011", False),
        ("quit_date", None, False),
    ],
)
def test_accepted_ranges(field, got, right):
    key, accepted = (
        {"pack_years": 20.0, "quit_date": "2009"},
        {"pack_years": [18, 22], "quit_year": [2009, 2010]},
    )
    assert RANGES.matches(field, got, key, accepted) == right


YES, NO, GAP = "eligible", "not_eligible", "insufficient"


@pytest.mark.parametrize(
    ("age", "status", "pack_years", "quit_date", "decisions"),
    [
        (50, "current", 20.0, None, (YES, YES)),
        (80, "former", 20.0, "2005-01-01", (YES, YES)),
        (60, "former", 20.0, "2004-12-31", (NO, YES)),
        (60, "former", None, "2004", (NO, GAP)),
        (60, "former", 30.0, None, (GAP, YES)),
        (60, "current", 19.9, None, (NO, NO)),
        (60, "current", None, None, (GAP, GAP)),
        (60, "never", 0.0, None, (NO, NO)),
        (60, "unknown", 30.0, None, (GAP, GAP)),
        (49, "current", 30.0, None, (NO, NO)),
        (81, "unknown", None, None, (NO, NO)),
        (None, "current", 30.0, None, (GAP, GAP)),
        (None, "current", 10.0, None, (NO, NO)),
    ],
)
def test_screening_decisions_at_a_visit_in_2020(age, status, pack_years, quit_date, decisions):
    values = {"smoking_status": status, "pack_years": pack_years, "quit_date": quit_date}
    assert tuple(decide(values, age, 2020).values()) == decisions


@pytest.mark.parametrize(
    ("amount", "decision"),
    [
        ((22.5, 15.0, 30.0, "range"), GAP),
        ((25.0, 20.0, 30.0, "range"), YES),
        ((12.5, 10.0, 15.0, "range"), NO),
        ((10.0, 10.0, None, "lower_bound"), GAP),
        ((20.0, 20.0, None, "lower_bound"), YES),
        ((20.0, None, 20.0, "upper_bound"), GAP),
        ((15.0, None, 15.0, "upper_bound"), NO),
        ((30.0, None, 30.0, "upper_bound"), GAP),
    ],
)
def test_bounds_that_straddle_20_settle_nothing(amount, decision):
    values = {"smoking_status": "current", **dict(zip(FIELDS[1:5], amount, strict=True))}
    assert decide(values, 60, 2020) == {"uspstf2021": decision, "acs2023": decision}


@given(st.integers(0, 100))
def test_a_gate_is_met_exactly_however_it_is_written(percent):
    for kind in (FAIL_UNDER, FAIL_OVER):
        gates = parse_gates(kind, [f"complete={percent}%", f" Complete = {percent / 100} "])
        worse = (3 * percent + (1 if kind == FAIL_OVER else -1)) / 300
        assert all(judge(gate, "rules", 3 * percent / 300).passed for gate in gates)
        assert not any(judge(gate, "rules", value).passed for gate in gates for value in (worse, None))


def test_a_gates_provider_may_hold_slashes_and_equals_signs():
    (gate,) = parse_gates(FAIL_UNDER, ["file:runs/seed=1/a.csv/complete=0.5"])
    assert (gate.provider, gate.metric) == ("file:runs/seed=1/a.csv", "complete")


@pytest.mark.parametrize(
    "text", ["complete=97", "complete=nan", "complete=-1", "complete", "=0.5", "speed=1"]
)
def test_a_gate_that_cannot_be_meant_is_refused(text):
    with pytest.raises(InputError):
        check_gates(parse_gates(FAIL_UNDER, [text]), ["complete"])
