import pytest
from support.made_runs import options, record, run_of, values

NOT_OFFERED = {"options": options(numbers=(10.0, 60.0), dates=("2001",)), "covered": False}


def causes(*records):
    return {mistake.field: mistake.cause for mistake in run_of(records).mistakes}


def test_a_right_record_has_none():
    assert causes(record(1)) == {}


def test_wrong_choice_gives_expected_and_predicted():
    (mistake,) = run_of([record(1, False)]).mistakes
    assert (mistake.expected, mistake.predicted, mistake.cause) == ("30", "10", "wrong choice")


def test_a_midpoint_of_unrelated_options_is_no_candidate_for_an_exact_value():
    assert causes(record(1, False, **NOT_OFFERED)) == {"pack_years": "no such candidate"}


def test_labels_forced_by_a_missing_candidate_share_its_cause():
    found = causes(record(1, raw=values(pack_years=None, quit_date=None), **NOT_OFFERED))
    assert len(found) == 7
    assert set(found.values()) == {"no such candidate"}


def test_a_missing_date_does_not_excuse_other_fields():
    raw = {**values(pack_years=10.0, quit_date="2001"), "quit_date_basis": "relative"}
    assert causes(record(1, raw=raw, options=options(dates=("2001",)), covered=False)) == {
        "pack_years": "wrong choice",
        "quit_date": "no such candidate",
        "quit_date_basis": "wrong choice",
    }


def test_a_stale_recording_is_judged_by_what_it_was_offered():
    stale = record(1, False, options=NOT_OFFERED["options"], stale=True, covered=True)
    assert causes(stale) == {"pack_years": "no such candidate"}


def test_a_provider_with_no_options_lacked_no_candidate():
    assert causes(record(1, False, options={}, covered=False)) == {"pack_years": "wrong choice"}


def test_a_right_answer_that_normalization_overrode():
    found = causes(record(1, raw={**values(), "smoking_status": "current"}))
    assert (found["smoking_status"], found["quit_date"]) == ("wrong choice", "changed by normalization")


@pytest.mark.parametrize(
    ("outcome", "cause"),
    [
        ("refused", "refused"),
        ("missing", "call failed"),
        ("cut_off", "call failed"),
        ("invalid", "invalid"),
    ],
)
def test_no_usable_answer(outcome, cause):
    found = run_of([record(1, outcome=outcome, error="why")]).mistakes
    assert [(each.predicted, each.cause, each.detail) for each in found] == [("no answer", cause, "why")] * 10


def test_accepted_ranges_are_shown():
    accepted = {"pack_years": [25.0, 35.0], "quit_year": [2014, 2016]}
    wrong = record(1, raw=values(pack_years=10.0, quit_date="2001"), accepted=accepted)
    assert [each.expected for each in run_of([wrong]).mistakes] == ["25 to 35", "2014 to 2016"]
