from datetime import date

import pytest

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.fields import CORE_FIELDS, PACK_YEAR_FIELDS, QUIT_DATE_FIELDS
from smoking_eval.tasks.smoking.reading import read_note

VISIT = date(2020, 6, 15)


def read(text, age=None):
    return read_note(Note(text, age, None, VISIT))


def values(text, fields, age=None):
    return tuple(read(text, age).values[field] for field in fields)


NEVER = ("never", 0, None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Patient is a non smoker.", NEVER),
        ("Smoker: no", NEVER),
        ("Tobacco: 0. Alcohol: 2 glasses a week.", NEVER),
        ("She denies any history of asthma, gout, kidney stones, tobacco use or seizures.", NEVER),
        ("58M, no surgeries, 1-2ppd tobacco, no alcohol.", ("current", None, None)),
        ("Social history is negative for cigarette smoking.", NEVER),
        (
            "HABITS: No further smoking since 2014; before that a pack a day for 22 years.",
            ("former", 22, "2014"),
        ),
        ("Tobacco:none\nAlcohol: yes", NEVER),
        (
            "History of smoking, 15 pack-years, stopped in 2009. Call us if you start smoking again.",
            ("former", 15, "2009"),
        ),
        (
            "Has smoked 10 cigarettes a day since 1990, apart from 6 years when she had stopped.",
            ("current", 12, None),
        ),
    ],
)
def test_faults_reported_in_other_extractors(text, expected):
    assert values(text, CORE_FIELDS) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Smoker, 30 pack-years.", (30, None, None, "exact", "stated")),
        ("Smoker, ~30 pack-years.", (30, None, None, "approximate", "stated")),
        ("Smoker, 20-30 pack-years.", (25, 20, 30, "range", "stated")),
        ("Smoker, 30+ pack-years.", (30, 30, None, "lower_bound", "stated")),
        ("Smoker, under 10 pack-years.", (10, None, 10, "upper_bound", "stated")),
        ("Smokes 1-2 ppd x about 10 years.", (15, 10, 20, "range", "calculated")),
        ("Smokes about 1 ppd x over 10 years.", (10, 10, None, "lower_bound", "calculated")),
        ("Smokes a carton a week, and has for 7 years.", (10, None, None, "exact", "calculated")),
        ("Smokes 1 ppd x 10 years; 25 pack-years in all.", (25, None, None, "exact", "stated")),
        ("Heavy smoker.", (None, None, None, "unknown", "not_documented")),
        ("Never smoked.", (0, None, None, "exact", "never_smoker")),
    ],
)
def test_pack_year_fields(text, expected):
    assert values(text, PACK_YEAR_FIELDS) == expected


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("in 2011", ("2011", "year", "stated")),
        ("in March 2011", ("2011-03", "month", "stated")),
        ("on 3/4/11", ("2011-03-04", "day", "stated")),
        ("in the fall of 2011", ("2011", "year", "stated")),
        ("on Christmas Day 2011", ("2011-12-25", "day", "stated")),
        ("at Thanksgiving 2011", ("2011-11", "month", "stated")),
        ("10-13 years ago", ("2009", "year", "relative")),
        ("7 months ago", ("2019-11", "month", "relative")),
        ("3 weeks ago", ("2020-05-25", "day", "relative")),
        ("at age 50", ("2010", "year", "relative")),
        ("at age 50. DOB 12/01/1959", ("2009", "year", "relative")),
        ("2 years after her stroke. PMH: CVA (2012)", ("2014", "year", "relative")),
    ],
)
def test_quit_date_fields(when, expected):
    assert values(f"Quit smoking {when}.", QUIT_DATE_FIELDS, age=60) == (*expected, "documented")


@pytest.mark.parametrize("when", ["years ago", "in the 1990s", "in her 40s", "on 2/30/2011"])
def test_a_vague_or_impossible_time_gives_no_date(when):
    assert values(f"Quit smoking {when}.", QUIT_DATE_FIELDS, age=60) == (None, None, None, "not_documented")


def test_the_text_supplies_a_missing_age_and_visit_date():
    text = "Date of service: 03/02/2021\n70-year-old man. Smoked 1 ppd from age 20 and quit 10 years ago."
    assert tuple(read_note(Note(text)).values[field] for field in CORE_FIELDS) == ("former", 40, "2011")


def test_with_no_visit_date_a_relative_quit_has_no_date():
    found = read_note(Note("Quit smoking 10 years ago.")).values
    assert (found["smoking_status"], found["quit_date"]) == ("former", None)


def test_evidence_is_the_sentences_that_gave_the_answer():
    text = "Cough for a week.\r\nPSH: CABG in 2012.\r\n\r\nQuit smoking after his bypass. Lives alone."
    assert [text[start:end] for start, end in read(text).evidence] == [
        "PSH: CABG in 2012.",
        "Quit smoking after his bypass.",
    ]


def test_candidates_hold_the_readings_that_the_rules_set_aside():
    reading = read(
        "Smoked 1 ppd for 10 years, then 2 ppd for 6 years; quit 2005. Wife: 40 pack-years, quit 2012."
    )
    derivations = {candidate.value: candidate.derivation for candidate in reading.pack_years}
    assert reading.values["pack_years"] == 22
    assert derivations == {
        10: "1 packs/day x 10 years",
        12: "2 packs/day x 6 years",
        22: "1 packs/day x 10 years + 2 packs/day x 6 years",
        40: "40 pack-years in the note",
    }
    assert [candidate.value for candidate in reading.quit_dates] == ["2005", "2012"]


def test_an_event_that_is_not_found_offers_each_dated_event():
    reading = read("PMH: sepsis 2013, gout 2001.\n\nQuit smoking 2 years after his big scare.")
    assert reading.values["quit_date"] is None
    assert {"2003", "2015"} <= {candidate.value for candidate in reading.quit_dates}


def test_a_note_with_nothing_on_smoking_has_no_candidates():
    reading = read("Hypertension since 2004. Takes 2 tablets a day for 10 years.")
    assert (reading.pack_years, reading.quit_dates, reading.evidence) == ((), (), ())


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("Smoker.\nPacks/day: 2 then 1\nYears: 10 then 20", "pack_years", 40),
        ("MI in 2007.\n\nEx-smoker. He continued for another 3 years before quitting.", "quit_dates", "2010"),
    ],
)
def test_a_partly_understood_note_still_offers_the_right_value(text, field, expected):
    offered = [candidate.value for candidate in getattr(read(text, 65), field)]
    assert expected in offered
    assert len(offered) <= 16


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Smokes 10 cigarettes a day.", 0.5),
        ("Smoked 1 ppd for 10 years, then 2 ppd for 6 years; quit 2005.", 2),
        ("Smokes half a pack a day, down from 2 ppd.", 0.5),
        ("He has cut down from 2 ppd to 1 ppd.", 1),
        ("1 ppd for the last 5 years; before that 2 ppd for 20 years.", 1),
        ("Smokes 1-2 ppd. His wife smokes 3 ppd.", 1.5),
        ("Current smoker, 30 pack-years.", None),
        ("Never smoker. Her husband smokes 1 ppd.", None),
    ],
)
def test_the_last_documented_rate(text, expected):
    assert read(text).packs_per_day == expected


def test_packs_of_something_else_beside_a_quit_are_no_total():
    reading = read_note(Note("Former smoker. Was given 6 packs platelets after he quit in 2012."))
    assert reading.pack_years == ()
