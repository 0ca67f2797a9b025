"""The rules that make a patient's findings one row."""

from datetime import date, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.history.finding import Finding, finding_from
from smoking_eval.tasks.smoking.history.row import work_list_row

AS_OF = date(2026, 12, 1)
YES, NO, OPEN = "eligible", "not_eligible", "insufficient"


def note(
    day, status=None, total=None, rate=None, quit=None, *, born="1961-03-04", died=None, age=None, **more
):
    """`day` may be a year, for its first of February."""
    day = date(day, 2, 1) if isinstance(day, int) else day and date.fromisoformat(day)
    values = {"smoking_status": status, "pack_years": total, "packs_per_day": rate, "quit_date": quit, **more}
    return finding_from(
        Note("text", age, None, day, f"{day}{status}", "P", birth_date=born, died=died), values
    )


def aged(day, age, status="current"):
    return note(day, status, 30 if status else None, born=None, age=age)


def between(low, high):
    return {"pack_years_lower": low, "pack_years_upper": high, "pack_years_kind": "range"}


# name -> notes, (status, pack-years, quit date, USPSTF, ACS), words of the flag or None
CASES = {
    "a later never": (
        [note(2016, "current", 35), note(2020, "never", 0)],
        ("former", 35, None, YES, YES),
        'says "never"',
    ),
    "a never between notes of smoking": (
        [note(2016, "current", 15, 1), note(2020, "never"), note(2026, "current")],
        ("current", 25, None, YES, YES),
        'says "never"',
    ),
    "a never before smoking": (
        [note(1990, "never"), note(2026, "current", 30)],
        ("current", 30, None, YES, YES),
        None,
    ),
    "one day's notes disagree": (
        [note(2026, "former", 30, quit="2005"), note(2026, "current")],
        ("current", 30, None, YES, YES),
        "says current, but",
    ),
    "pack-years with no status": (
        [note(2026, None, 40)],
        ("unknown", 40, None, OPEN, OPEN),
        "no note gives a smoking",
    ),
    "pack-years against a never": (
        [note(2015, "never"), note(2020, None, 40)],
        ("former", 40, None, OPEN, YES),
        "never",
    ),
    "years between notes": (
        [note(2018, "current", 15, 1), note(2023, "current")],
        ("current", 20, None, YES, YES),
        None,
    ),
    "copied text": (
        [note(2018, "current", 18, 1), note(2026, "current", 18, 1)],
        ("current", 26, None, YES, YES),
        "gives 18",
    ),
    "cutting down takes nothing back": (
        [note(2010, "current", 10, 1), note(2022, "current"), note(2026, "current", rate=0.5)],
        ("current", 24, None, YES, YES),
        None,
    ),
    "cutting down at an unknown time": (
        [note(2016, "current", 12, 1), note(2026, "current", rate=0.25)],
        ("current", 14.5, None, NO, NO),
        "leave open",
    ),
    "years with no rate": (
        [note(2010, "current", 15), note(2026, "current")],
        ("current", 15, None, OPEN, OPEN),
        "at least 15",
    ),
    "years up to a dated quit": (
        [note(2012, "current", 15, 1), note(2020, "former"), note(2024, "former", quit="2018-02")],
        ("former", 21, "2018-02", YES, YES),
        None,
    ),
    "years up to an undated quit": (
        [note(2012, "current", 15, 1), note(2020, "former")],
        ("former", 15, None, NO, NO),
        "leave open",
    ),
    "no years while stopped": (
        [note(2010, "former", 10, 0.25, "2009"), note(2026, "current")],
        ("current", 10, None, NO, NO),
        None,
    ),
    "a lower total that would decide otherwise": (
        [note(2020, "former", 30, quit="2019"), note(2024, "former", 10)],
        ("former", 30, "2019", YES, YES),
        "gives 10 pack-years",
    ),
    "a lower total that would not": (
        [note(2020, "former", 30, quit="2019"), note(2024, "former", 25)],
        ("former", 30, "2019", YES, YES),
        None,
    ),
    "a higher total that misses the years between": (
        [note(2016, "current", 15, 1), note(2026, "current", 16)],
        ("current", 16, None, NO, NO),
        "or 25 with the smoking since",
    ),
    "a range across 20": (
        [note(2026, "current", 20, **between(15, 25))],
        ("current", 20, None, OPEN, OPEN),
        "15 to 25",
    ),
    "a range above an earlier total": (
        [note(2020, "former", 22, quit="2019"), note(2024, "former", 25, **between(10, 40))],
        ("former", 25, "2019", YES, YES),
        None,
    ),
    "at most 20": (
        [note(2026, "former", 20, quit="2020", pack_years_kind="upper_bound")],
        ("former", 20, "2020", OPEN, OPEN),
        "at most 20",
    ),
    "at least 20": (
        [note(2026, "current", 20, pack_years_kind="lower_bound")],
        ("current", 20, None, YES, YES),
        None,
    ),
    "a projection decides nothing": (
        [note(2020, "current", 15, 1)],
        ("current", 15, None, NO, NO),
        "has 21.8 pack-years if",
    ),
    "a relapse": (
        [note(2010, "former", 30, quit="2005"), note(2026, "current")],
        ("current", 30, None, YES, YES),
        None,
    ),
    "a quit date from before a relapse": (
        [note(2020, "current", 30), note(2024, "former", quit="2005")],
        ("former", 30, None, YES, YES),
        "documents smoking after that",
    ),
    "a second quit": (
        [note(2010, "former", 30, quit="2005"), note(2024, "former", quit="2020")],
        ("former", 30, "2020", YES, YES),
        None,
    ),
    "quit dates either side of the limit": (
        [note(2020, "former", 30, quit="2015"), note(2024, "former", quit="2005")],
        ("former", 30, "2015", YES, YES),
        "says 2005",
    ),
    "stopped long ago, with no date": ([note(2005, "former", 30)], ("former", 30, None, NO, YES), None),
    "stopped between notes across the limit": (
        [note(2008, "current", 30), note(2014, "former")],
        ("former", 30, None, OPEN, YES),
        "between 2008-02-01 and 2014-02-01",
    ),
    "a quit year across the limit": (
        [note(2026, "former", 30, quit="2011")],
        ("former", 30, "2011", OPEN, YES),
        "quit 2011",
    ),
    "a quit year narrowed by its note": (
        [note(2011, "former", 30, quit="2011")],
        ("former", 30, "2011", NO, YES),
        None,
    ),
    "15 years to the day": (
        [note(2026, "former", 30, quit="2011-12-01")],
        ("former", 30, "2011-12-01", YES, YES),
        None,
    ),
    "15 years and a day": (
        [note(2026, "former", 30, quit="2011-11-30")],
        ("former", 30, "2011-11-30", NO, YES),
        None,
    ),
    "smoking last seen long ago": (
        [note(2005, "current", 30)],
        ("current", 30, None, YES, YES),
        "over 15 years ago",
    ),
    "an undated note": (
        [note(None, "current", 30), note(2020, "former", quit="2019")],
        ("former", 30, "2019", YES, YES),
        "oldest",
    ),
    "a note with no answer": (
        [note(2026, "never"), note(2020, error="refused")],
        ("never", 0, None, NO, NO),
        "no usable answer",
    ),
    "a flagged source": (
        [note(2026, "current", 30, review_reasons="two totals")],
        ("current", 30, None, YES, YES),
        "two totals",
    ),
    "a flagged note that no longer matters": (
        [note(2020, "current", review_reasons="odd"), note(2026, "current", 30)],
        ("current", 30, None, YES, YES),
        None,
    ),
    "died before": ([note(2026, "current", 30, died="2026-12-01")], ("current", 30, None, NO, NO), None),
    "died on no known date": (
        [note(2026, "current", 30, died="unknown")],
        ("current", 30, None, NO, NO),
        None,
    ),
    "died after": ([note(2026, "current", 30, died="2026-12-02")], ("current", 30, None, YES, YES), None),
    "died that year": (
        [note(2026, "current", 30, died="2026")],
        ("current", 30, None, NO, NO),
        "perhaps after",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_history_gives_its_row(name):
    notes, expected, flag = CASES[name]
    row = work_list_row("P", notes, AS_OF)
    assert (row.smoking_status, row.pack_years, row.quit_date, row.uspstf2021, row.acs2023) == expected
    assert row.needs_review == bool(flag), row.review_reasons
    assert (flag or "") in row.review_reasons


@pytest.mark.parametrize(
    ("notes", "age", "decision"),
    [
        ([note(2026, "current", 30, born="1976-12-01")], 50, YES),
        ([note(2026, "current", 30, born="1976-12-02")], 49, NO),
        ([note(2026, "current", 30, born="1945-12-02")], 80, YES),
        ([note(2026, "current", 30, born="1945-12-01")], 81, NO),
        ([note(2026, "current", 30, born="1976")], 49, OPEN),
        ([note(2026, "current", 30, born="1976-11")], 50, YES),
        ([aged(2020, 78)], 84, NO),
        ([aged(2026, 49)], 49, OPEN),
        ([aged("2024-02-29", 60)], 62, YES),
        ([aged(2026, 49), aged("2026-11-01", 50, status=None)], 50, YES),
        ([aged(2025, 58), aged(2026, 85)], 59, OPEN),
        ([aged(None, 60)], 60, OPEN),
        ([aged(2026, None)], None, OPEN),
    ],
)
def test_age_is_counted_to_the_date_at_the_precision_known(notes, age, decision):
    row = work_list_row("P", notes, AS_OF)
    assert (row.age, row.uspstf2021, row.needs_review) == (age, decision, decision == OPEN)


DAYS = st.sampled_from([None, *(f"{year}-06-15" for year in range(2004, 2027, 3))])
NOTES = st.builds(
    note,
    DAYS,
    st.sampled_from(["current", "former", "never", "unknown"]),
    st.sampled_from([None, 5.0, 19.0, 20.0, 35.0]),
    st.sampled_from([None, 0.5, 2.0]),
    st.sampled_from([None, "2003", "2011", "2011-12", "2019-03-04"]),
    pack_years_kind=st.sampled_from(["exact", "exact", "lower_bound", "upper_bound"]),
)
CHARTS = st.lists(NOTES, min_size=1, max_size=6)


@given(CHARTS, st.data())
def test_order_repeats_silence_and_later_notes_change_nothing(notes, data):
    repeated = data.draw(st.sampled_from(notes))
    later = replace(data.draw(NOTES), day=AS_OF + timedelta(1), died="2020", age=99)
    added = [repeated, replace(repeated, note_id=f"{repeated.note_id}b"), note(data.draw(DAYS)), later]
    shuffled = data.draw(st.permutations([*notes, *added]))
    assert work_list_row("P", shuffled, AS_OF) == work_list_row("P", notes, AS_OF)


@given(CHARTS)
def test_smoking_is_never_erased_and_nothing_is_undecided_in_silence(notes):
    row = work_list_row("P", notes, AS_OF)
    for each in notes:
        assert not (each.shows_smoking and row.smoking_status == "never")
        assert not (each.total and each.total.low) or row.pack_years >= each.total.low
    assert row.needs_review or OPEN not in (row.uspstf2021, row.acs2023)
    assert row.uspstf2021 != YES or row.acs2023 == YES
    assert msgspec.json.decode(msgspec.json.encode(notes), type=list[Finding]) == notes
