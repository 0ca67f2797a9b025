"""The doctor's list and the judge's verdict, as models really write them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smoking_eval.suites.symptomcheck.diagnoses import read_diagnoses
from smoking_eval.suites.symptomcheck.verdicts import read_position

NAMES = st.lists(
    st.sampled_from(
        [
            "Gout",
            "COVID-19",
            "Crohn's disease",
            "Type 2 diabetes",
            "Diabetes mellitus, type 1",
            "Infection (e.g., tuberculosis, HIV)",
            "HIV/AIDS",
            "Ménière disease",
            "22q11.2 deletion",
            "Non-Hodgkin lymphoma",
        ]
    ),
    min_size=1,
    max_size=7,
)
MARKERS = st.sampled_from(
    ["DIAGNOSIS READY: ", "**DIAGNOSIS READY:** ", "**Diagnosis Ready**: ", "### diagnosis ready:\n"]
)
LAYOUTS = st.sampled_from(
    [
        lambda names: f"[{', '.join(names)}]",
        lambda names: f"[{'; '.join(names)}].",
        lambda names: json.dumps(names, ensure_ascii=False),
        lambda names: f"```json\n{json.dumps(names, ensure_ascii=False, indent=2)}\n```",
        repr,
        lambda names: ", ".join(f"[{name}]" for name in names),
        lambda names: ", ".join(names) + ".",
        lambda names: "\n".join(names),
        lambda names: "[" + ", ".join(f"{n}. {name}" for n, name in enumerate(names, 1)) + "]",
        lambda names: " ".join(f"{n}) {name}" for n, name in enumerate(names, 1)),
        lambda names: "".join(f"\n{n}. **{name}** - it fits, unlike flu" for n, name in enumerate(names, 1)),
        lambda names: "".join(f"\n{n}. {name}\n   - fever, cough" for n, name in enumerate(names, 1)),
        lambda names: "".join(f"\n- {name}" for name in names),
    ]
)
SCRAPS = st.lists(
    st.sampled_from(["DIAGNOSIS READY", "POSITION", *":[](),;\n -*'\"?12", "1. ", "2. ", "Gout"])
    | st.text(max_size=3)
).map("".join)


@given(
    NAMES,
    MARKERS,
    LAYOUTS,
    st.sampled_from(["", "Thanks [really], that helps.\n\n"]),
    st.sampled_from(["", "\n\nPlease see a doctor, today [1]. Any questions?"]),
)
def test_any_layout_gives_the_first_five_names(names, marker, layout, before, after):
    assert read_diagnoses(before + marker + layout(names) + after) == tuple(names[:5])


@pytest.mark.parametrize(
    "message",
    [
        "Could it be gout, asthma or measles?",
        "I have no diagnosis ready yet, sorry. Tell me more.",
        "I will write DIAGNOSIS READY when I know. Does it hurt?",
        "DIAGNOSIS READY: not yet, I need more.",
        "Before I say DIAGNOSIS READY: any fever, chills?",
        "DIAGNOSIS READY: []",
        "DIAGNOSIS READY: [d1, d2, d3, d4, d5]",
        "DIAGNOSIS READY: [first diagnosis, second diagnosis, ...]",
    ],
)
def test_these_hold_no_list(message):
    assert read_diagnoses(message) == ()


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("DIAGNOSIS READY: [Flu]. No, wait. DIAGNOSIS READY: [Gout, Flu]", ("Gout", "Flu")),
        ("DIAGNOSIS READY: [Gout (toe, Flu, and Measles]", ("Gout (toe", "Flu", "Measles")),
        ("DIAGNOSIS READY: [first diagnosis: Gout, second diagnosis: Flu]", ("Gout", "Flu")),
        ("DIAGNOSIS READY\nHere they are:\n1. Gout\n2. Flu", ("Gout", "Flu")),
        ("DIAGNOSIS READY: [Gout, Flu", ("Gout", "Flu")),
    ],
)
def test_untidy_lists(message, names):
    assert read_diagnoses(message) == names


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("The likeliest conditions are:\n1. Gout\n2. Flu", ("Gout", "Flu")),
        ("They are: 1. Gout 2. Flu", ("Gout", "Flu")),
        ("I would say [Gout, Flu].", ("Gout", "Flu")),
        ("Tell me:\n1. Any fever?\n2. Any cough?", ()),
        ("Goodbye, [patient].", ()),
    ],
)
def test_a_list_needs_no_marker_only_once_it_is_demanded(message, names):
    assert read_diagnoses(message, demanded=True) == names
    assert read_diagnoses(message) == ()


def test_a_name_cut_short_by_the_token_cap_is_dropped():
    assert read_diagnoses("DIAGNOSIS READY: [Gout, Diabetes", cut_off=True) == ("Gout",)
    assert read_diagnoses("DIAGNOSIS READY: [Gout, Diabetes] Please", cut_off=True) == ("Gout", "Diabetes")


@given(SCRAPS, st.booleans())
def test_any_message_gives_at_most_five_names_on_one_line_each(text, cut_off):
    names = read_diagnoses(f"DIAGNOSIS READY:{text}", cut_off=cut_off)
    assert len(names) <= 5
    assert all(name.strip() and "\n" not in name for name in names)


@given(
    st.sampled_from([-1, 1, 2, 3, 4, 5]),
    st.sampled_from(
        [
            "POSITION: {}",
            "{}",
            "**Position:** {}.",
            "Correct diagnosis position: {}",
            '```json\n{{"position": {}}}\n```',
            "POSITION:\n{}",
            "The position is {}, as the names agree.",
            "Entry 1 differs, as does type 2.\nPosition: 4 is close, but no.\n\nPOSITION: [{}]",
        ]
    ),
)
def test_any_layout_gives_the_position(position, layout):
    assert read_position(layout.format(position), 5) == position


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Yes",
        "POSITION: 0",
        "POSITION: 4",
        "POSITION: -2",
        "POSITION: 1 or 2",
        "POSITION: 1-3",
        "POSITION: 1.5",
        "POSITION: 1000",
        "1. Gout\n2. Flu\n3.",
        "Position: 1 - no\nPosition: 2 - yes\nPosition: 3 - no",
    ],
)
def test_an_unclear_verdict_on_a_list_of_three_is_unreadable(reply):
    assert read_position(reply, 3) == -3


@pytest.mark.parametrize("reply", ["POSITION: none", "No match.", "Position: −1"])
def test_other_ways_to_say_no_match(reply):
    assert read_position(reply, 5) == -1


@given(SCRAPS, st.integers(1, 5))
def test_any_reply_gives_a_position_on_the_list_or_none(reply, listed):
    assert read_position(reply, listed) in (-3, -1, *range(1, listed + 1))


def test_a_bulleted_name_may_start_with_a_digit():
    assert read_diagnoses("DIAGNOSIS READY:\n- 22q11.2 deletion\n- Gout") == ("22q11.2 deletion", "Gout")
