import pytest
from hypothesis import given
from hypothesis import strategies as st

from smoking_eval.suites.symptomcheck.offline import mentions, position


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Iron deficiency anemia", "iron-deficiency anaemia"),
        ("Meniere Disease", "Ménière’s disease"),
        ("Esophageal cancer", "Carcinoma of the oesophagus"),
        ("Brain tumor", "brain tumours"),
        ("Pre-eclampsia", "Preeclampsia"),
        ("Chronic obstructive pulmonary disease", "COPD exacerbation"),
        ("Acute appendicitis", "Appendicitis (likely)"),
        ("Nephrolithiasis", "Left-sided kidney stones"),
        ("Herpes zoster", "Shingles"),
        ("Type 2 diabetes", "Diabetes mellitus, type II"),
        ("Pneumonia", "Community-acquired pneumonia"),
        ("Lung cancer", "Small cell lung carcinoma"),
        ("Myocardial infarction", "Acute coronary syndrome"),
        ("Gout", "Gout or pseudogout"),
        ("Graves disease", "Graves' disease"),
    ],
)
def test_these_match_either_way(one, other):
    assert position(one, ["Scabies", other]) == position(other, ["Scabies", one]) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Hypothyroidism", "Hyperthyroidism"),
        ("Allergic rhinitis", "Non-allergic rhinitis"),
        ("Hodgkin lymphoma", "Non Hodgkin lymphoma"),
        ("Gout", "Pseudo-gout"),
        ("Eclampsia", "Pre-eclampsia"),
        ("Type 1 diabetes", "Type 2 diabetes"),
        ("Diabetes", "Diabetes insipidus"),
        ("Hypertension", "Pulmonary hypertension"),
        ("Stroke", "Heat stroke"),
        ("Hepatitis A", "Hepatitis B"),
        ("Acute bronchitis", "Chronic bronchitis"),
        ("Acute myeloid leukemia", "Chronic myeloid leukemia"),
        ("Lung cancer", "Cancer"),
        ("Lung cancer", "Lung disease"),
        ("Kidney stone", "Kidney infection"),
        ("Viral meningitis", "Viral infection"),
        ("Bursitis (shoulder)", "Shoulder osteoarthritis"),
        ("Asthma", "Bronchitis, not asthma"),
        ("Asthma", "Chronic disease"),
        ("Influenza", "Stomach flu"),
        ("Influenza", "Haemophilus influenzae"),
        ("Measles", "German measles"),
        ("Varicella", "Varicella-zoster reactivation"),
    ],
)
def test_these_do_not(one, other):
    assert position(one, [other]) == position(other, [one]) == -1


@given(st.text(min_size=1), st.lists(st.text(), max_size=4))
def test_the_very_name_is_always_found_at_or_before_its_place(name, others):
    assert 1 <= position(name, [*others, name]) <= len(others) + 1


@pytest.mark.parametrize(
    ("text", "diagnosis", "named"),
    [
        ("I think it's my appendix. Appendicitis?", "Acute appendicitis", True),
        ("They said I had a heart attack.", "Myocardial infarction", True),
        ("I have COPD.", "Chronic obstructive pulmonary disease", True),
        ("It is ALL, they say.", "Acute lymphoblastic leukemia", True),
        ("That is all.", "Acute lymphoblastic leukemia", False),
        ("I wear a pad.", "Peripheral artery disease", False),
        ("My lung hurts, and my aunt had cancer.", "Lung cancer", False),
        ("My shoulder hurts.", "Bursitis (shoulder)", False),
    ],
)
def test_a_diagnosis_in_running_text(text, diagnosis, named):
    assert mentions(text, diagnosis) is named
