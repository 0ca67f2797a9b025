"""What holds for any text at all."""

import math
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.fields import FIELDS, NUMBER_FIELDS
from smoking_eval.tasks.smoking.normalize import normalize
from smoking_eval.tasks.smoking.reading import read_note
from smoking_eval.tasks.smoking.reading.candidates import MOST

WORDS = """
smokes smoked smoker tobacco cigarettes quit quit_smoking stopped restarted started cut_down doubled never no
denies former current ppd pack packs pack-years a_day per every for since until from to at age ago years
months then after before later when except break about over half and but which she he wife son was born
birthday stroke alcohol vapes copied outdated today if tried advised unknown last March Easter DOB
0 1 2.5 20 1-2 1/2 1/0 99 1900 2010 2099 999999999 '09 3/4/2011 13/45/2011 50th 1990s , . ; : ? ( ) - / +
"""
PIECES = [word.replace("_", " ") for word in WORDS.split()] + ["[x]", "[ ]", "___", "\n", "\n\n"]
texts = st.one_of(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join), st.text(max_size=200))
notes = st.builds(
    Note,
    texts,
    st.none() | st.integers(0, 120),
    st.sampled_from([None, "", "F", "male"]),
    st.none() | st.dates(),
)


@settings(max_examples=600)
@given(notes)
def test_any_note_gets_a_consistent_answer_that_its_candidates_allow(note):
    reading = read_note(note)
    assert tuple(reading.values) == FIELDS
    assert normalize(reading.values) == reading.values
    numbers = [candidate.value for candidate in reading.pack_years]
    dates = [candidate.value for candidate in reading.quit_dates]
    assert {reading.values[field] for field in NUMBER_FIELDS} <= {None, 0, *numbers}
    assert reading.values["quit_date"] in (None, *dates)
    assert all(math.isfinite(number) and number >= 0 for number in numbers)
    for offered in (numbers, dates):
        assert offered == sorted(set(offered))
        assert len(offered) <= MOST
    assert all(candidate.derivation for candidate in reading.pack_years + reading.quit_dates)
    assert all(0 <= start < end <= len(note.text) for start, end in reading.evidence)


RATES = {
    "half a pack a day": 0.5,
    "1 ppd": 1,
    "15 cigarettes per day": 0.75,
    "1 1/2 packs daily": 1.5,
    "2 pk/d": 2,
}
periods = st.lists(st.tuples(st.sampled_from(sorted(RATES)), st.integers(1, 20)), min_size=1, max_size=3)
links = st.sampled_from(
    [", then ", "; after that ", ", followed by ", ", quit for 3 years, then restarted at "]
)
layouts = st.sampled_from([str, str.upper, str.lower, lambda text: text.replace("\n", "\r\n")])


@given(periods, links, st.integers(1990, 2023), layouts)
def test_periods_add_up_however_they_are_joined(periods, link, year, layout):
    history = link.join(f"{rate} for {years} years" for rate, years in periods)
    text = layout(f"Cough for 2 years.\nSmoked {history}.\nQuit in {year}. Wife smokes 3 ppd.")
    values = read_note(Note(text, 79, "M", date(2024, 6, 15))).values
    assert values["pack_years"] == sum(RATES[rate] * years for rate, years in periods)
    assert (values["smoking_status"], values["quit_date"]) == ("former", str(year))
