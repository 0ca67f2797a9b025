"""Partial keys, keys that depart from the policy, and the options that choose and group notes."""

import pytest
from support.projects import Project
from support.their_files import KEY, NOTES, changed, headed


def test_a_clean_key_draws_no_warning(desk):
    assert "warning" not in desk.score().said


def test_a_partial_key_is_scored_on_its_own_fields(desk):
    scored = desk.score(key=[row[:2] for row in KEY], predictions=changed(KEY, pack_years=[1, 2, 3, 4]))
    assert scored.summary["dataset"]["fields"] == ["smoking_status"]
    assert scored.right() == 4


def test_range_columns_choose_the_other_profile(desk):
    key = changed(KEY, pack_years_min=[10, None, 0, 30], pack_years_max=[30, None, 0, 40])
    scored = desk.score(key=key, predictions=changed(KEY, pack_years=[30.5, 13, 0, 40.6]))
    assert scored.summary["dataset"]["profile"] == "accepted_ranges"
    assert scored.right("pack_years") == 3


@pytest.mark.parametrize(("option", "right"), [([], 2), (["--tolerance=0.5"], 3), (["--tolerance=0"], 1)])
def test_tolerance(desk, option, right):
    assert desk.score(*option, predictions=changed(KEY, pack_years=[20.1, 13, 0, 36])).right() == right


def test_date_precision_suits_a_padded_key_and_ends_its_warning(desk):
    key = changed(KEY, quit_date=["2015-01-01", None, None, "2019-01-01"])
    strict, by_year = desk.score(key=key), desk.score("--date-precision=year", key=key)
    assert (strict.right(), by_year.right()) == (2, 4)
    assert "on 1 January" in strict.said
    assert "warning" not in by_year.said


def notes_of(*texts):
    return changed(NOTES, progress_note=list(texts) * 2)


DOUBTS = [
    ({"key": changed(KEY, pack_years=[20, 12.5, None, 35])}, "row 4: never smokers have blank"),
    ({"key": changed(KEY, quit_date=["2015", "2010", None, "2019"])}, "row 3: a quit_date is given"),
    ({"key": changed(KEY, quit_date=["2025", None, None, "2019"])}, "row 2: quit_date is after the visit"),
    ({"key": changed(KEY, quit_date=["2015-06-01", None, None, "2019-03-01"])}, "--date-precision=month"),
    ({"key": changed(KEY, quit_date=None, quit_year=[2015, None, None, 2019])}, "is a bare year"),
    ({"key": changed(KEY, pack_years_kind=["range", "exact", "exact", "unknown"])}, "row 5: pack_years_kind"),
    (
        {"key": headed(KEY, "id", "status", "Pack-years (total)", "quit_date")},
        '"pack_years=Pack-years (total)"',
    ),
    ({"notes": headed(NOTES, "id", "age", "sex", "ENTRY_DTTM", "text")}, '"ENTRY_DTTM" is not read'),
    ({"notes": notes_of("a" * 256, "b" * 255 + " ")}, "several notes end at 256 characters"),
    ({"notes": notes_of("Social:\\nSmokes.", "Never smoker.")}, "line breaks are written as \\n"),
    ({"notes": notes_of("{\\rtf1 Smokes.}", "Never smoker.")}, "RTF or HTML in 2 of the notes"),
]


@pytest.mark.parametrize(("tables", "warning"), DOUBTS, ids=[warning for _, warning in DOUBTS])
def test_a_doubt_is_pointed_out_before_any_call(desk, tables, warning):
    scored = desk.score("--dry-run", **tables)
    assert scored.status == 0
    assert warning in scored.said


def test_a_birth_date_is_not_taken_for_the_visit(desk):
    scored = desk.score(notes=headed(NOTES, "id", "age", "sex", "birth_date", "text"))
    assert "warning" not in scored.said
    assert scored.records[0]["inputs"]["encounter_date"] is None


def test_a_mapping_that_replaces_the_keys_own_column_is_pointed_out(desk):
    both = changed(KEY, guess=["never"] * 4)
    said = desk.score("--column=smoking_status=guess", key=both, predictions=both).said
    assert 'the right answers are in "guess", not in smoking_status' in said


def visits(rows):
    return changed(rows, patient_id=["A", "A", "B", "B"], note_id=["n1", "n2", "n3", "n4"])


def score_visits(desk, *options, **audit):
    return desk.score(
        *options, notes=visits(NOTES), key=changed(visits(KEY), **audit), predictions=visits(KEY)
    )


def test_several_notes_are_clustered_by_patient(desk):
    scored = score_visits(desk)
    assert scored.column("patient_id") == ["n1", "n2", "n3", "n4"]
    assert scored.column("person") == ["A", "A", "B", "B"]
    assert (scored.right(), scored.summary["clusters"]["count"]) == (4, 2)


def test_patients_outrank_format_families_that_would_split_them(desk):
    families = {"format_family": ["soap", "letter", "dictated", "soap"]}
    assert score_visits(desk, **families).summary["clusters"]["count"] == 2
    asked = score_visits(desk, "--cluster-by=format_family", **families)
    assert asked.summary["clusters"]["count"] == 3
    assert "splits a patient's notes" in asked.said


@pytest.mark.parametrize(("column", "count"), [("clinic site", 2), ("none", 4), ("MRN", 4)])
def test_cluster_by(desk, column, count):
    key = changed(KEY, **{"Clinic Site": ["north", "north", "south", "south"]})
    assert desk.score(f"--cluster-by={column}", key=key).summary["clusters"]["count"] == count


def test_a_note_given_to_two_patients_is_refused(desk):
    key = changed(visits(KEY), patient_id=["A", "B", "B", "B"])
    assert 'key, row 3: patient_id "B" conflicts with notes' in desk.refusal(notes=visits(NOTES), key=key)


def test_a_sample_is_seeded_grows_by_adding_and_ignores_row_order(desk):
    notes = [["id", "text"], *([f"p{number}", "Never smoker."] for number in range(40))]
    key = [["id", "status"], *([row[0], "never"] for row in notes[1:])]

    def chosen(*options, notes=notes):
        return set(desk.score(*options, notes=notes, key=key, predictions=key).column("patient_id"))

    five = chosen("--sample=5")
    assert len(five) == 5
    assert five == chosen("--sample=5", notes=[notes[0], *reversed(notes[1:])])
    assert five < chosen("--sample=10")
    assert five != chosen("--sample=5", "--seed=1")
    assert len(chosen("--sample=99")) == 40
    assert chosen("--limit=2") == {"p0", "p1"}


def test_limit_and_sample_count_patients_and_keep_all_of_their_notes(tmp_path):
    project = Project(tmp_path)
    ids = [[f"N{visit}{person}", person] for visit in (1, 2) for person in "abc"]
    project.table(
        "data/model_inputs.csv", ["note_id", "patient_id", "text"], [[*each, "Smokes."] for each in ids]
    )
    project.table(
        "data/patient_profiles.csv", ["note_id", "smoking_status"], [[each[0], "current"] for each in ids]
    )
    for out, option in enumerate(("--limit=2", "--sample=2")):
        project.command("run", option, f"--out={out}")
        assert project.summary(str(out))["dataset"]["notes"] == 4
