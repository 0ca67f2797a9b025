"""Each type of field, as people write it in answer keys and predictions."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.task_project import FIELDS, KEY, NOTES, TASK
from support.their_files import as_xlsx, changed, headed, save

from smoking_eval.extraction.fields import (
    BooleanField,
    DateField,
    IntegerField,
    LabelField,
    ListField,
    Notation,
    NumberField,
    Rules,
    TextField,
    show,
)


def first_cell(**cells):
    """The answer key, with these cells of its first row replaced."""
    return [KEY[0], [cells.get(name, cell) for name, cell in zip(KEY[0], KEY[1], strict=True)], *KEY[2:]]


def test_the_answer_key_scores_itself_wholly_right(project):
    assert project.saved(KEY).status == 0
    assert project.right() == dict.fromkeys([*FIELDS, "complete"], 3)
    assert project.records()[0]["key"] == {
        "lvef": 55.0,
        "stents": 2,
        "regurgitation": "none",
        "effusion": False,
        "studied": "2021-03-04",
        "finding": "Zebulon's apex",
        "drugs": ["aspirin", "Zebulol"],
    }


@pytest.mark.parametrize(
    ("field", "cell", "right"),
    [
        ("lvef", "57", True),
        ("lvef", "57.1", False),
        ("lvef", "55 %", True),
        ("lvef", "-55", False),
        ("lvef", "", False),
        ("stents", "2.0", True),
        ("stents", "3", False),
        ("regurgitation", " NONE ", True),
        ("regurgitation", "", False),
        ("effusion", "No", True),
        ("effusion", "0.0", True),
        ("effusion", "", False),
        ("studied", "4 March 2021", True),
        ("studied", "2021-03", False),
        ("finding", "ZEBULON'S  apex", True),
        ("finding", "apex", False),
        ("drugs", "zebulol|Aspirin|aspirin", True),
        ("drugs", '["Zebulol", "aspirin"]', True),
        ("drugs", "['Zebulol', 'aspirin']", True),
        ("drugs", "aspirin", False),
    ],
)
def test_a_saved_cell(project, field, cell, right):
    assert project.saved(first_cell(**{field: cell})).status == 0
    assert project.right()[field] == 2 + right
    assert not project.records()[0]["unreadable"]


@pytest.mark.parametrize(
    ("field", "cell"),
    [
        ("lvef", "normal"),
        ("stents", "2.5"),
        ("regurgitation", "2"),
        ("effusion", "maybe"),
        ("studied", "soon"),
    ],
)
def test_a_cell_of_another_type_is_wrong_in_its_field_and_refuses_an_answer_key(project, field, cell):
    assert project.saved(first_cell(**{field: cell})).status == 0
    assert project.right() == {**dict.fromkeys(FIELDS, 3), field: 2, "complete": 2}
    assert "unreadable cell,row 2: the cell is not" in (project.out / "errors.csv").read_text().replace(
        '"', ""
    )
    save("gold.csv", first_cell(**{field: cell}))
    result = project.saved(KEY)
    assert (result.status, f'gold.csv, row 2: {field} "{cell}" is not' in result.text) == (4, True)


@pytest.mark.parametrize(("others", "right"), [([55, 35], 2), ([None, None], 0)])
def test_an_unreadable_cell_is_wrong_even_where_null_is_right(project, others, right):
    project.saved(changed(KEY, lvef=[*others, "invalid: 'x'"]))
    assert project.right()["lvef"] == right


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"lvef": ["good", "poor", None]}, "is not a number"),
        ({"studied": ["03/04/2021", "2019", None]}, "--date-order"),
    ],
)
def test_a_column_that_is_likely_misread_refuses_the_file(project, columns, words):
    result = project.saved(changed(KEY, **columns))
    assert (result.status, "saved.csv, row 2" in result.text, words in result.text) == (4, True, True)


def test_a_smoking_cell_that_cannot_be_read_stays_wrong_though_the_status_implies_it(project):
    project.notes(2)
    save(
        "gold.csv",
        [["patient_id", "smoking_status", "pack_years"], ["MRN0001", "never", 0], ["MRN0002", "never", 0]],
    )
    rows = [
        ["patient_id", "smoking_status", "pack_years"],
        ["MRN0001", "never", "lots"],
        ["MRN0002", "never", 0],
    ]
    assert project.saved(rows, "--task=smoking").status == 0
    assert (project.right()["smoking_status"], project.right()["pack_years"]) == (2, 1)
    assert project.command("report", f"--out={project.out}", "--no-plots").status == 0


def test_workbooks_and_json_give_typed_cells_the_same_meaning(project):
    typed = changed(KEY, effusion=[False, True, None])
    save("gold.xlsx", as_xlsx(typed))
    rows = changed(typed, drugs=[["aspirin", "Zebulol"], ["warfarin"], []])
    save("saved.jsonl", "\n".join(json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]))
    assert project.run("--gold=gold.xlsx", "--provider=file:saved.jsonl").status == 0
    assert project.right()["complete"] == 3


def test_a_field_with_no_column_is_said_not_to_be_scored(project):
    save("gold.csv", headed(KEY, "patient_id", "EF", *FIELDS[1:]))
    assert "not scored, for lack of a column: lvef" in project.saved(KEY).text
    assert "not scored" not in project.saved(KEY, "--column=lvef=EF").text
    assert project.right()["lvef"] == 3


def test_a_field_named_like_an_input_is_never_told_to_a_model(project, server):
    project.task('[fields.date]\ntype = "date"\n[fields.gender]\ntype = "label"\nvalues = ["female", "male"]')
    both = save("both.csv", changed(NOTES, date=["2001-02-03"] * 3, gender=["female"] * 3))
    assert project.run(f"--notes={both}", f"--gold={both}").status == 0
    assert len(server.requests) == 3
    assert not any("2001" in each.document or "female" in each.document for each in server.requests)


def test_the_options_replace_each_fields_rules_and_gates_name_fields_in_any_case(project):
    project.task(TASK.replace("fields.lvef", "fields.LVEF"))
    saved = first_cell(lvef=59, studied="2021-03-30")
    assert project.saved(saved, "--fail-under=lvef=1").status == 1
    assert project.saved(saved, "--fail-under=LVEF=1", "--tolerance=4", "--date-precision=month").status == 0
    assert project.right()["complete"] == 3


_LABELS = ("none", "1", "1+", "-", "T1a", "a, b", "ER+", "ER-")
_FIELDS = [
    NumberField(name="x"),
    IntegerField(name="x"),
    BooleanField(name="x"),
    DateField(name="x"),
    TextField(name="x"),
    LabelField(name="x", values=_LABELS),
    ListField(name="x"),
    ListField(name="x", values=_LABELS),
]
_CELLS = st.text(max_size=12) | st.text("0123456789-+.,;|[]'\" eERTa", max_size=12) | st.sampled_from(_LABELS)


@given(st.sampled_from(_FIELDS), _CELLS)
def test_whatever_is_read_matches_itself_and_not_null_and_reads_back(field, cell):
    try:
        value = field.parse(cell, Notation())
    except ValueError:
        return
    rules = Rules("any")
    assert field.matches(field.coerce(value), value, {}, rules)
    assert field.matches(None, value, {}, rules) == field.matches(value, None, {}, rules) == (value is None)
    if not isinstance(value, float):  # numbers are shown to ten digits
        assert field.matches(field.parse(show(value), Notation()), value, {}, rules)


def test_a_returned_fraction_is_no_integer_even_with_three_decimals():
    field = IntegerField(name="x")
    with pytest.raises(ValueError, match="is not a whole number"):
        field.coerce(2.125)
    assert [field.coerce(given) for given in (2125.0, "2,125", float("nan"))] == [2125, 2125, None]


@pytest.mark.parametrize(
    ("decimal_commas", "doubtful", "grouped"), [(False, "2.125", "2,125"), (True, "2,125", "2.125")]
)
def test_an_integer_cell_with_the_files_decimal_mark_is_not_read_as_thousands(
    decimal_commas, doubtful, grouped
):
    field, notation = IntegerField(name="x"), Notation(decimal_commas=decimal_commas)
    with pytest.raises(ValueError, match="is ambiguous"):
        field.parse(doubtful, notation)
    assert [field.parse(cell, notation) for cell in (grouped, "2.125.000", "21.0")] == [2125, 2125000, 21]


def test_a_list_that_python_cannot_build_is_a_bad_cell():
    with pytest.raises(ValueError, match="is not a list"):
        ListField(name="x").parse("['a', {['b']}]", Notation())
