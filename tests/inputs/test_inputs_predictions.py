"""`file:PATH`: which row answers which note, and what counts as no answer."""

import shutil

import pytest
from support.their_files import KEY, NOTES, as_jsonl, changed, save

FAILED = ["002", None, None, None, "timeout"]
WITH_ERRORS = changed(KEY, error=[None] * 4)


@pytest.mark.parametrize("rows", [[*KEY[:2], *KEY[3:]], [*WITH_ERRORS[:2], FAILED, *WITH_ERRORS[3:]]])
def test_an_absent_or_failed_row_is_wrong_even_where_the_key_is_null(desk, rows):
    scored = desk.score(predictions=rows)
    assert scored.column("outcome") == ["ok", "missing", "ok", "ok"]
    assert scored.right("quit_date") == 3


def test_a_retry_may_follow_a_failure(desk):
    assert desk.score(predictions=as_jsonl([WITH_ERRORS[0], FAILED, *WITH_ERRORS[1:]])).right() == 4


def test_a_field_that_is_not_supplied_is_not_null(desk):
    key = [["id", "quit_date"], *([row[0], None] for row in KEY[1:])]
    lines = '{"id": "001", "pack_years": 5, "quit_date": null}\n{"id": "002", "pack_years": 5}\n'
    assert desk.score(key=key, predictions=lines).right() == 1


def test_cost_and_latency_are_carried_over(desk):
    rows = changed(KEY, cost_usd=["$0.25"] * 4, latency_s=[1, 2, 3, 4], prompt_tokens=["1,520"] * 4)
    first = desk.score(predictions=rows).records[0]
    assert (first["usd"], first["latency_s"], first["usage"]["input"]) == (0.25, 1, 1520)


def test_a_runs_own_predictions_can_be_scored_again(desk):
    first = desk.run(f"--notes={save('notes', NOTES)}", f"--gold={save('key', KEY)}")
    shutil.copy("out/predictions.csv", "saved.csv")
    again = desk.run("--notes=notes", "--gold=key", "--provider=file:saved.csv")
    assert again.column("prediction") == first.column("prediction")


def test_answers_beside_predictions_are_never_scored_against_themselves(desk):
    both = changed(KEY, pred_smoking_status=["former", "former", "former", "former"])
    scored = desk.score(key=both, predictions=both)
    assert (scored.right("smoking_status"), scored.right("pack_years")) == (2, 0)
    both = changed(KEY, gold_status=["former", "former", "former", "former"])
    scored = desk.score(key=both, predictions=both)
    assert (scored.right(), scored.summary["dataset"]["fields"]) == (2, ["smoking_status"])


def numbered(rows, patients):
    """Notes and patients both counted from 1, as a database numbers them."""
    return changed(rows, note_id=[1, 2, 3, 4], patient_id=patients)


def test_predictions_by_patient_find_that_patients_only_note(desk):
    tables = {"notes": numbered(NOTES, [4, 3, 2, 1]), "key": numbered(KEY, [4, 3, 2, 1])}
    assert desk.score(**tables, predictions=changed(KEY, patient_id=[4, 3, 2, 1])).right() == 4
    assert desk.score(**tables, predictions=tables["key"]).right() == 4


def test_predictions_by_patient_cannot_answer_several_notes(desk):
    tables = {"notes": numbered(NOTES, [1, 1, 2, 2]), "key": numbered(KEY, [1, 1, 2, 2])}
    assert "no note_id column" in desk.refusal(**tables, predictions=KEY[:3])


def test_a_spare_note_id_is_not_taken_for_the_patient(desk):
    notes, key = numbered(NOTES, [4, 3, 2, 1]), changed(KEY, patient_id=[4, 3, 2, 1])
    assert desk.score(notes=notes, key=key, predictions=numbered(KEY, [4, 3, 2, 1])).right() == 4


def test_a_bare_id_that_could_be_either_is_refused(desk):
    key = changed(KEY, patient_id=None, id=[1, 2, 3, 4])
    assert "equally well" in desk.refusal(notes=numbered(NOTES, [4, 3, 2, 1]), key=key)
