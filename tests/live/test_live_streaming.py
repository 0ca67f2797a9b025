"""`extract` and `screen` as a stream: chunks, processes, the checkpoint and skipped notes."""

import csv
import json
import os
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.live_project import number_of, wait_until

from smoking_eval.extraction import extract, pipeline
from smoking_eval.extraction.notes import Note
from smoking_eval.files.checkpoint import open_checkpoint
from smoking_eval.tasks.smoking.rules import Rules
from smoking_eval.tasks.smoking.task import SMOKING

EXTRACT = ("extract", "notes.csv", "--out=out.csv")
SCREEN = ("screen", "notes.csv", "--out=out.csv", "--as-of=2021-01-01")
OUT, CHECKPOINT = Path("out.csv"), Path("out.csv.checkpoint")
either_command = pytest.mark.parametrize("command", [EXTRACT, SCREEN], ids=["extract", "screen"])


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(pipeline, "CHUNK", 2)
    monkeypatch.setattr(extract, "_FORESEEN_AT_ONCE", 3)


def rows():
    return list(csv.DictReader(OUT.read_text("utf-8-sig").splitlines()))


def interrupt_at(monkeypatch, patient):
    """Returns the patients that `rules` answers from now on."""
    answered, stops, answer = [], [patient], Rules.answer

    def counted(self, questions, trial):
        if questions.note.patient_id in stops:
            stops.clear()
            raise KeyboardInterrupt
        answered.append(questions.note.patient_id)
        return answer(self, questions, trial)

    monkeypatch.setattr(Rules, "answer", counted)
    return answered


@either_command
def test_several_processes_write_what_one_does(project, monkeypatch, command):
    project.notes(30, "Former smoker, {n} pack-years, quit in 2010.")
    assert project.command(*command, "--workers=1").status == 0
    alone = OUT.read_bytes()
    monkeypatch.setattr(pipeline, "pool_size", lambda wanted: 2)
    answered_here = interrupt_at(monkeypatch, None)
    assert project.command(*command, "--force").status == 0
    assert (OUT.read_bytes(), len(rows()), answered_here) == (alone, 30, [])


@either_command
def test_the_same_command_goes_on_after_an_interrupt(project, monkeypatch, command):
    project.notes(7, "Former smoker, {n} pack-years, quit in 2010.")
    project.command(*command)
    whole = OUT.read_bytes()
    OUT.unlink()
    before = set(Path().iterdir())
    answered = interrupt_at(monkeypatch, "MRN0005")
    assert project.command(*command).status == 2
    assert set(Path().iterdir()) - before == {CHECKPOINT}
    assert "Resumed: 4 notes" in project.command(*command).text
    assert (OUT.read_bytes(), len(answered)) == (whole, 7)
    assert set(Path().iterdir()) - before == {OUT}


def test_a_checkpoint_serves_no_other_notes_or_options(project, monkeypatch):
    project.notes(7)
    interrupt_at(monkeypatch, "MRN0007")
    project.command(*EXTRACT)
    kept = CHECKPOINT.read_bytes()
    assert "Resumed" not in project.command(*EXTRACT, "--private").text
    assert "MRN" not in OUT.read_text("utf-8")
    CHECKPOINT.write_bytes(kept)
    project.notes(3, "Never smoker.")
    project.command(*EXTRACT, "--force")
    assert [row["smoking_status"] for row in rows()] == ["never"] * 3


def test_a_checkpoint_that_is_in_use_or_damaged_is_named_and_left(project):
    with open_checkpoint(OUT):
        assert "locked" in project.command(*EXTRACT).text
    CHECKPOINT.write_text("my own notes, " * 20, "utf-8")
    result = project.command(*EXTRACT)
    assert (result.status, CHECKPOINT.exists(), "delete it" in result.text) == (4, True, True)


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="Linux, two cores")
def test_a_kill_ends_the_workers_and_keeps_the_work(project):
    project.notes(4000, "Room {n}.")
    command = [sys.executable, "-m", "smoking_eval", *EXTRACT, "--workers=2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: CHECKPOINT.exists() and CHECKPOINT.stat().st_size > 300_000)
        process.send_signal(signal.SIGKILL)
        process.communicate(timeout=30)  # the workers hold the pipe open for as long as they live
    assert not OUT.exists()
    again = subprocess.run(command, capture_output=True, text=True)
    assert (again.returncode, "Resumed" in again.stderr) == (0, True)
    assert [row["patient_id"] for row in rows()] == [f"MRN{n:04}" for n in range(1, 4001)]
    assert list(Path().glob("*out.csv*")) == [OUT]


def test_a_model_is_forecast_for_all_notes_and_few_are_held(project, server, monkeypatch):
    project.notes(40)
    held, most = weakref.WeakSet(), []

    class Counted(extract.Questions):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            held.add(self)
            most.append(len(held))

    monkeypatch.setattr(extract, "Questions", Counted)
    command = (*EXTRACT, "--provider=openai", "--workers=1")
    assert "0 calls recorded, 40 needed" in project.command(*command, "--dry-run").text
    assert (server.requests, CHECKPOINT.exists()) == ([], False)
    assert project.command(*command).status == 0
    assert [row["patient_id"] for row in rows()] == [f"MRN{n:04}" for n in range(1, 41)]
    assert (len(server.requests), max(most) < 12) == (40, True)


def test_only_relevant_notes_are_sent_and_the_others_say_so(project, server):
    notes = ["1,60,Room 1. Knee pain.", "2,60,Room 2. Smokes.", "3,30,Room 3. Smokes."]
    project.write("notes.csv", "patient_id,age,text,encounter_date\n" + ",2020-01-01\n".join([*notes, ""]))
    options = ("--provider=openai", "--only-relevant", "--force")
    assert "skipped 2 of 3 notes" in project.command(*SCREEN, *options).text
    assert list(map(number_of, server.requests)) == [2]
    assert [row["patient_id"] for row in rows() if "not sent" in row["quotes"]] == ["3"]
    assert "skipped 1 of 3 notes" in project.command(*EXTRACT, *options).text
    assert [bool(row["skipped"]) for row in rows()] == [True, False, False]
    assert (rows()[0]["smoking_status"], len(server.requests)) == ("unknown", 2)
    assert "has no effect" in project.command(*EXTRACT, *options[1:]).text


@pytest.mark.parametrize(
    "text", ["TOB: neg", "40py", "1ppd", "Z87.891", "on Chantix", "fumador", "sm<b>ok</b>er", "Dad smokes"]
)
def test_any_word_of_tobacco_may_matter(text):
    assert SMOKING.may_matter(Note(f"Seen in October for therapy. {text}"))
    assert not SMOKING.may_matter(Note("Seen in October for therapy."))


def test_parquet_holds_the_rows_with_their_types(project):
    project.command("extract", "notes.csv", "--out=out.parquet")
    lines = project.command("extract", "notes.csv", "--format=jsonl").out.splitlines()
    assert pq.read_table("out.parquet").to_pylist() == list(map(json.loads, lines))
    assert len(lines) == 4


def test_a_history_too_large_to_read_at_once_is_read_in_parts(project):
    lines = (f"H{n},2020-01-01,current,{n},{'x' * 20_000}\n" for n in range(1, 61))
    project.write(
        "history.csv", "patient_id,encounter_date,smoking_status,pack_years,remark\n" + "".join(lines)
    )
    assert project.command(*SCREEN, "--history=history.csv").status == 0
    totals = {row["patient_id"]: row["pack_years"] for row in rows() if row["patient_id"][0] == "H"}
    assert totals == {f"H{n}": str(n) for n in range(1, 61)}
