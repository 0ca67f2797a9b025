from datetime import date

import pytest

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.reading import read_note
from smoking_eval.tasks.smoking.reading.review import Reason


def read(text, age=62):
    return read_note(Note(text, age, None, date(2020, 6, 15)))


FLAGGED = {
    Reason.CONFLICT: [
        "Lifelong nonsmoker. Social history: smokes a pack a day.",
        "Current smoker, 15 pack-years. COPD from his 60 pack-years.",
        "Former smoker, quit in 2010.\n\nHe quit smoking in 2017.",
        "Current smoker. He quit smoking in 2012.",
    ],
    Reason.INFERRED: [
        "A roofer with a history of smoking.",
        "He was a heavy smoker and was admitted.",
        "He smoked a pack a day for 30 years.",
        "Not currently smoking.",
        "Diagnoses: asthma, tobacco use.",
        "This disease affects the young male smoker.",
        "He quit smoking for a month.",
    ],
    Reason.NOT_UNDERSTOOD: [
        "Cigarettes are his great comfort.",
        "Current smoker (index 800).",
        "Ex-smoker of 12 years.",
        "Has smoked for decades, but has turned over a new leaf.",
        "He smokes. Two years ago he repented.",
        "He has 40 pack-years. We discussed quitting.",
        "A 40-year smoking history, and he currently smokes 2 packs a day.",
        "Former smoker, quit before the flood.",
        "Smokes a pack a day and has since the war.",
    ],
    Reason.TOTAL_DISAGREES: ["Smokes 1 ppd for 40 years, 25 pack-years."],
    Reason.COPIED: ["Copied forward: current smoker, 30 pack-years."],
    Reason.SEVERAL_PATIENTS: ["Case 1: a nonsmoker with a rash. Case 2: a smoker with a cough."],
    Reason.NEAR_LIMIT: [
        "Current smoker, about 20 pack-years.",
        "Current smoker, 15-25 pack-years.",
        "Former smoker, 30 pack-years, quit in 2005.",
        "Former smoker, 30 pack-years, quit about 16 years ago.",
    ],
}


@pytest.mark.parametrize(("reason", "text"), [(r, text) for r, texts in FLAGGED.items() for text in texts])
def test_a_doubt_gives_its_reason_and_no_other(reason, text):
    assert read(text).review_reasons == (reason.value,)


@pytest.mark.parametrize(
    "text",
    [
        "Knee pain for 3 weeks.",
        "Denies tobacco. His wife smokes.",
        "Smokes 1 ppd for 30 years, 30 pack-years.",
        "Smokes. Quit in 2005 and relapsed in 2008.",
        "Former smoker. He has 2 children and retired in 2015.",
        "Former smoker, exactly 20 pack-years, quit in March 2005.",
        "He has a 40 pack-year smoking history.",
        "Smoking status: unknown.",
        "A smoker with 3 weeks of cough.",
        "He smokes but does not drink alcohol.",
        "Copied forward: never smoker. Today he reports that he smokes 1 ppd.",
    ],
)
def test_a_plain_note_is_not_flagged(text):
    assert read(text).review_reasons == ()


def test_a_limit_that_cannot_change_a_decision_is_not_flagged():
    assert read("Current smoker, about 20 pack-years.", age=35).review_reasons == ()


def test_a_doubt_lowers_the_confidence_of_the_fields_that_it_touches():
    plain, doubted = read("Current smoker."), read("Smokes 1 ppd for 40 years, 25 pack-years.")
    assert plain.confidence.keys() == plain.values.keys()
    assert doubted.confidence["pack_years"] < plain.confidence["pack_years"] < 1
    assert doubted.confidence["smoking_status"] == plain.confidence["smoking_status"]


def test_confidence_is_graded_among_notes_that_are_not_flagged():
    def chances(field, *texts):
        assert not any(read(text).review_reasons for text in texts)
        return [read(text).confidence[field] for text in texts]

    twice, once, among_unknown_words = chances(
        "smoking_status", "Current smoker. He smokes daily.", "Current smoker.", "A smoker fell ill."
    )
    assert twice > once > among_unknown_words
    stated, calculated = chances("pack_years", "Smokes, 30 pack-years.", "Smokes 1 ppd for 30 years.")
    assert stated > calculated
    dated, by_age = chances("quit_date", "Quit smoking in 2012.", "Quit smoking at age 54.")
    assert dated > by_age


def test_only_a_failure_to_understand_is_the_readers_own():
    assert read("Cigarettes are his great comfort.").reader_reasons == (Reason.NOT_UNDERSTOOD.value,)
    assert read("A roofer with a history of smoking.").reader_reasons == ()


def test_an_early_conflict_is_found_among_any_number_of_totals():
    later = " ".join(f"Smoker, {60 + tenths / 10} pack-years." for tenths in range(100))
    assert Reason.CONFLICT.value in read(f"Current smoker, 15 pack-years. {later}").review_reasons
