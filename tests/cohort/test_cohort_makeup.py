"""The committed cohort has the documented make-up, and its patients and notes are coherent."""

import re
from collections import Counter
from datetime import date

import pytest
from support.cohort_rows import committed, generated

from smoking_eval.tasks.smoking.fields import LABELS

HARD_CASES = """
    rate_only duration_only vague_amount no_amount quit_vague quit_undated not_mentioned total_only
    stated_range calculated_range stated_lower_bound calculated_lower_bound stated_upper_bound
    calculated_upper_bound stated_approximate calculated_approximate stated_overrides_rate relapse
    smoking_break stale_entry unresolved_conflict template_only not_smoking_now other_products_only
    bare_denial only_tried quit_season quit_holiday quit_at_age quit_at_event distractor_relative
    distractor_secondhand distractor_alcohol_quit distractor_vaping distractor_cannabis distractor_cigars
    distractor_smokeless distractor_future_quit_date distractor_blank_template
    distractor_nicotine_replacement near_20_pack_years near_15_years_quit
"""


def counts(column, rows=None):
    return Counter(row[column] for row in rows or committed())


def tagged(tag, rows=None):
    return [row for row in rows or committed() if tag in row["tags"]]


@pytest.fixture(params=["committed", "another seed"])
def rows(request):
    return committed() if request.param == "committed" else generated(7, 1500)


def test_people():
    assert counts("smoking_status") == {"current": 300, "former": 300, "never": 250, "unknown": 150}
    assert counts("sex") == {"female": 500, "male": 500}
    assert {int(age) for age in counts("age")} == set(range(50, 81))
    assert list(counts("patient_id")) == [f"P{number:04}" for number in range(1, 1001)]


def test_contexts_and_families():
    assert len(counts("context")) == 16
    assert len(counts("format_family")) == 12
    assert set(counts("format_family").values()) == {83, 84}


def test_counted_hard_cases():
    assert counts("quit_date_status")["documented"] == 222
    assert counts("quit_date_basis")["relative"] == len(tagged("relative_quit_date")) == 35
    assert len(tagged("several_rates")) == 50
    assert len(tagged("misspelling")) == 20


def test_exactly_the_tagged_notes_have_a_misspelling():
    def words(row):
        return set(re.findall("[a-z]+", row["evidence"].lower()))

    clean = [row for row in committed() + generated(7, 1500) if "misspelling" not in row["tags"]]
    vocabulary = set().union(*map(words, clean))
    assert all(words(row) - vocabulary for row in tagged("misspelling"))
    assert not vocabulary & {"smokr", "qiut", "yeras", "tobbaco", "cigerettes"}


def test_every_kind_of_hard_case_occurs():
    assert [tag for tag in HARD_CASES.split() if not tagged(tag)] == []


@pytest.mark.parametrize("field", LABELS)
def test_every_label_occurs_and_no_other(field):
    assert {label or None for label in counts(field)} == set(LABELS[field])


def test_values_lie_on_both_sides_of_the_screening_thresholds():
    totals = {float(total) for total in counts("pack_years") if total}
    assert 20 in totals
    assert any(19 <= total < 20 for total in totals)
    assert any(20 < total <= 21 for total in totals)
    dated = [row for row in committed() if row["quit_date"]]
    assert {14, 15, 16} <= {int(row["encounter_date"][:4]) - int(row["quit_date"][:4]) for row in dated}


def test_the_first_fifty_are_a_fair_mix():
    first = committed()[:50]
    shares = {"current": 15, "former": 15, "never": 12.5, "unknown": 7.5}
    assert counts("smoking_status", first) == pytest.approx(shares, abs=1.5)
    assert counts("sex", first) == {"female": 25, "male": 25}
    assert len(counts("format_family", first)) == 12


def test_the_make_up_scales():
    rows = generated(7, 1500)
    assert counts("smoking_status", rows) == {"current": 450, "former": 450, "never": 375, "unknown": 225}
    assert counts("quit_date_status", rows)["documented"] == 333
    assert len(tagged("misspelling", rows)) == 30


def test_notes_are_distinct_whole_and_of_a_real_length(rows):
    assert len(counts("progress_note", rows)) == len(rows)
    for row in rows:
        note = row["progress_note"]
        assert 900 <= len(note) <= 2000
        assert not re.search(r"[][{}|\r]| \n|\w  +\w|\.\.|,,| [,;]|:\n\n|EGFR", note), note


def test_pronouns_and_contexts_fit_the_patient(rows):
    for row in rows:
        other = (
            r"he|him|his|man|male|Mr|wife" if row["sex"] == "female" else r"she|her|woman|female|Ms|husband"
        )
        assert not re.search(rf"\b({other})\b", row["progress_note"], re.IGNORECASE), row["progress_note"]
        assert (row["sex"], row["context"]) not in {("male", "osteoporosis"), ("female", "urinary_symptoms")}
        if row["context"] in ("copd", "lung_screening"):
            assert row["smoking_status"] in ("current", "former")


def test_dates_and_totals_fit_the_patients_age(rows):
    for row in rows:
        age, visit = int(row["age"]), date.fromisoformat(row["encounter_date"])
        until = age
        if row["quit_date"]:
            assert row["quit_date"] < row["encounter_date"][: len(row["quit_date"])]
            until -= visit.year - int(row["quit_date"][:4])
            assert until >= 30
        # At most two packs a day since the age of 14, and a stated range may reach a little past the truth.
        assert float(row["pack_years"] or 0) <= 2 * (until - 13) + 5
        if born := re.search(r"DOB: (\d\d)/(\d\d)/(\d{4})", row["progress_note"]):
            month, day, year = map(int, born.groups())
            assert visit.year - year - ((visit.month, visit.day) < (month, day)) == age


def test_someone_with_a_quit_date_to_come_is_not_unwilling_to_quit(rows):
    for row in tagged("distractor_future_quit_date", rows):
        assert not re.search("not ready|no plans|don't plan|precontemplative", row["progress_note"])


def test_a_lone_rate_never_stands_beside_the_dates_of_a_relapse(rows):
    assert not [
        row for row in tagged("rate_only", rows) if re.search(r"relaps|resum|restarted \d", row["evidence"])
    ]


def test_each_status_has_many_wordings():
    for status in LABELS["smoking_status"]:
        rows = [row for row in committed() if row["smoking_status"] == status]
        assert len({re.sub(r"\d+", "", row["evidence"]) for row in rows}) >= len(rows) / 3
