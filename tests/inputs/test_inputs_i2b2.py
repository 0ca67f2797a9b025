"""`--dataset` on a folder of i2b2 cardiac risk files."""

from datetime import date
from pathlib import Path

import pytest
from support.i2b2_files import fact, tag, xml
from support.smoking import READ
from support.their_files import save

from smoking_eval import bundled
from smoking_eval.extraction.dataset import load_notes


def write(name, *statuses, text="\n\nRecord date: 2134-05-06\n\nQuit smoking 10 years ago."):
    save(f"gold/{name}.xml", xml([fact(), *(tag("SMOKER", status=status) for status in statuses)], text))


def test_tags_become_statuses_and_notes_are_clustered_by_patient(desk):
    for record, status in enumerate(["current", "PAST", "ever", "never", "unknown"], 1):
        write(f"100-0{record}", status, status)
    write("101-01", text="Seen for a cough.")
    scored = desk.run("--dataset=gold")
    statuses = ["current", "former", "unknown", "never", "unknown", "unknown"]
    assert scored.column("key") == [{"smoking_status": status} for status in statuses]
    assert scored.records[2]["audit"] == {"i2b2_status": "ever"}
    assert [inputs["encounter_date"] for inputs in scored.column("inputs")[4:]] == ["2134-05-06", None]
    assert (scored.right(), scored.summary["clusters"]["count"]) == (2, 2)
    assert "no SMOKER tag are scored as unknown (1 of 6)" in scored.said
    assert "ever are scored as unknown (1 of 6)" in scored.said


def test_saved_predictions_go_by_document(desk):
    write("100-01", "past")
    write("100-02", "current")
    for column in ("note_id", "patient_id"):
        saved = save("p.csv", [[column, "smoking_status"], ["100-01", "past"], ["100-02", "never"]])
        assert desk.run("--dataset=gold", f"--provider=file:{saved}").right() == 1


def test_every_bad_file_is_named_unless_the_run_is_private(desk):
    write("710-01", "current", "never")
    write("710-02", "often")
    write("710-03", "past", text=" ")
    write("710-04", "past")
    write("710-04copy", "past")
    write("710", "past")
    save("gold/710-05.xml", "<root>")
    scored = desk.run("--dataset=gold")
    assert scored.status == 4
    for problem in (
        "710-01.xml: the SMOKER tags disagree (current and never)",
        '710-02.xml: the SMOKER status "often" is not one of',
        "710-03.xml: TEXT is empty",
        "710-04copy.xml: another file has the same patient and record",
        "710-05.xml: malformed XML",
        "710.xml: bad file name",
    ):
        assert problem in scored.said
    private = desk.run("--dataset=gold", "--private").said
    assert "6 problems" in private
    assert "710" not in private


def test_untagged_files_are_notes_but_no_key(desk):
    write("100-01")
    assert "no file has a SMOKER tag" in desk.run("--dataset=gold").said
    (row,) = load_notes(Path("gold"), READ)
    assert (row.id, row.patient_id, row.encounter_date) == ("100-01", "100", date(2134, 5, 6))


@pytest.mark.parametrize("options", [[], ["--private"]])
def test_the_bundled_example_runs(desk, options):
    scored = desk.run(f"--dataset={bundled.DATA / 'i2b2_example/cr/gold'}", *options)
    assert (scored.status, len(scored.records), scored.summary["clusters"]["count"]) == (0, 4, 3)
