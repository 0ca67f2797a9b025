import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.smoking import scoring_by

from smoking_eval.files.hashing import digest_json
from smoking_eval.tasks.smoking.coverage import covered
from smoking_eval.tasks.smoking.fields import (
    FIELDS,
    LABELS,
    NUMBER_FIELDS,
    PACK_YEAR_FIELDS,
    QUIT_DATE_FIELDS,
)
from smoking_eval.tasks.smoking.normalize import REVISION, normalize

OPTIONS = {
    **LABELS,
    **dict.fromkeys(NUMBER_FIELDS, (None, 0.0, 10.0, 30.0)),
    "quit_date": (None, "2015", "2015-06", "2015-06-03"),
}
CHOICES = {name: st.sampled_from(values) for name, values in OPTIONS.items()}
whole_answers = st.fixed_dictionaries(CHOICES)
partial_answers = st.fixed_dictionaries({}, optional=CHOICES)
NO_TOTAL = (None, None, None, "unknown", "not_documented")


def group(fields, status, *values, revision=REVISION):
    result = normalize({"smoking_status": status, **dict(zip(fields, values, strict=True))}, revision)
    return tuple(result[name] for name in fields)


@pytest.mark.parametrize(
    ("status", "raw", "expected"),
    [
        ("never", (30, 10, 50, "range", "stated"), (0, None, None, "exact", "never_smoker")),
        ("unknown", (30, None, None, "exact", "stated"), (30, None, None, "exact", "stated")),
        ("former", (30, 10, 50, "unknown", "not_documented"), NO_TOTAL),
        ("former", (None, 10, 50, "unknown", "stated"), NO_TOTAL),
        ("former", (None, 10, 50, "exact", "not_documented"), NO_TOTAL),
        ("former", (30, 10, 50, "approximate", "calculated"), (30, None, None, "approximate", "calculated")),
        ("former", (10, 30, 20, "range", "stated"), (25, 20, 30, "range", "stated")),
        ("former", (10, 20, 20, "range", "stated"), (20, None, None, "exact", "stated")),
        ("former", (None, 20, None, "range", "stated"), (20, 20, None, "lower_bound", "stated")),
        ("former", (25, 20, None, "range", "stated"), (25, None, None, "approximate", "stated")),
        ("current", (10, 20, 30, "lower_bound", "stated"), (20, 20, None, "lower_bound", "stated")),
        ("current", (10, 20, None, "upper_bound", "stated"), (10, None, 10, "upper_bound", "stated")),
        (
            "current",
            (0, None, None, "exact", "never_smoker"),
            (None, None, None, "unknown", "not_documented"),
        ),
        ("current", (30, None, None, "exact", "not_documented"), (30, None, None, "exact", "stated")),
    ],
)
def test_the_pack_year_table(status, raw, expected):
    assert group(PACK_YEAR_FIELDS, status, *raw) == expected


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ((96, 0, 0, "range"), (96, None, None, "exact")),
        ((96, 0, 96, "range"), (96, None, None, "approximate")),
        ((96, 96, 0, "range"), (96, None, None, "approximate")),
        ((96, 0, 20, "range"), (96, None, None, "approximate")),
        ((None, 20, 0, "range"), (20, 20, None, "lower_bound")),
        ((5, 0, 10, "range"), (5, 0, 10, "range")),
        ((96, None, None, "unknown"), (96, None, None, "exact")),
        ((30, 10, 50, "unknown"), (30, 10, 50, "range")),
        ((30, 30, 0, "unknown"), (30, 30, None, "lower_bound")),
        ((30, 0, None, "lower_bound"), (30, 30, None, "lower_bound")),
        ((30, 10, None, "lower_bound"), (30, 30, None, "lower_bound")),
        ((30, 10, 10, "lower_bound"), (10, 10, None, "lower_bound")),
        ((30, None, 10, "upper_bound"), (30, None, 30, "upper_bound")),
        ((None, None, 30, "lower_bound"), (30, 30, None, "lower_bound")),
        ((None, 10, 50, "exact"), (30, 10, 50, "range")),
        ((0, 30, 30, "approximate"), (30, None, None, "approximate")),
    ],
)
def test_choices_that_contradict_each_other_keep_the_best_supported_total(raw, expected):
    assert group(PACK_YEAR_FIELDS, "current", *raw, "stated") == (*expected, "stated")


@given(whole_answers)
def test_a_total_with_a_basis_never_becomes_zero_or_none(raw):
    if raw["pack_years"] and raw["smoking_status"] != "never":
        assert normalize({**raw, "pack_years_basis": "calculated"})["pack_years"]


@pytest.mark.parametrize(
    ("status", "raw", "expected"),
    [
        ("current", ("2015", "year", "stated", "documented"), (None, None, None, "not_applicable")),
        ("never", ("2015", "year", "stated", "documented"), (None, None, None, "not_applicable")),
        ("unknown", ("2015", "year", "stated", "documented"), (None, None, None, "not_documented")),
        ("former", (None, "year", "stated", "documented"), (None, None, None, "not_documented")),
        (
            "former",
            ("2015-06", "day", "relative", "not_applicable"),
            ("2015-06", "month", "relative", "documented"),
        ),
        ("former", ("2015", None, None, "documented"), ("2015", "year", "stated", "documented")),
    ],
)
def test_the_quit_date_table(status, raw, expected):
    assert group(QUIT_DATE_FIELDS, status, *raw) == expected


def test_a_field_that_is_not_supplied_overrides_nothing():
    raw = {"pack_years": 30.0, "quit_date": "2015"}
    assert raw.items() <= normalize(raw).items()
    assert "smoking_status" not in normalize(raw)
    assert normalize({"smoking_status": "former"}) == {"smoking_status": "former"}


@given(whole_answers)
def test_ten_choices_make_one_consistent_record(raw):
    values = normalize(raw)
    assert tuple(values) == FIELDS
    assert normalize(values) == values
    assert values["smoking_status"] == raw["smoking_status"]
    assert (values["pack_years"] is None) == (values["pack_years_kind"] == "unknown")
    assert (values["pack_years"] is None) == (values["pack_years_basis"] == "not_documented")
    assert (values["quit_date"] is None) != (values["quit_date_status"] == "documented")
    assert values["quit_date"] is None or values["smoking_status"] == "former"


@given(partial_answers)
def test_no_supplied_field_is_dropped(raw):
    assert set(raw) <= set(normalize(raw))


@given(whole_answers)
def test_whatever_the_options_can_make_is_covered(raw):
    key = normalize(raw)
    scoring = scoring_by("ten_fields", FIELDS, 0.1)
    assert covered(scoring, OPTIONS, key, {})
    if key["quit_date"]:
        assert not covered(scoring, {**OPTIONS, "quit_date": (None, "1999")}, key, {})


@pytest.mark.parametrize(("revision", "results"), [(1, "6cbd49c75c93"), (REVISION, "2958d6a79895")])
def test_a_change_of_result_raises_the_revision(revision, results):
    """`report` checks an archived prediction against its raw values by the revision that made it."""
    table = [
        group(fields, status, *values, revision=revision)
        for status in LABELS["smoking_status"]
        for fields in (PACK_YEAR_FIELDS, QUIT_DATE_FIELDS)
        for values in itertools.product(*(OPTIONS[name] for name in fields))
    ]
    assert digest_json(table)[:12] == results
