import csv
import json
import sys

import pytest
from msgspec.structs import replace

import smoking_eval
from smoking_eval.cli import main
from smoking_eval.tasks.smoking import task

NOTES = (
    "patient_id,note,smoking_status\nA,Never smoker.,never\nB,Current smoker.,current\nC,Ex-smoker.,current\n"
)
TEAM = """
def says_current(note):
    return {"smoking_status": "current"}

def flags(note):
    return {"smoking_status": "current", "review_reasons": [f"saw {note}"] if "Never" in note else []}

def fails(note):
    raise RuntimeError
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "notes.csv").write_text(NOTES)
    (tmp_path / "flagging_team.py").write_text(TEAM)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("flagging_team", None)


@pytest.fixture
def unsure_of_former(monkeypatch):
    read = task.read_note

    def flagging(note):
        reading = read(note)
        unsure = reading.values["smoking_status"] == "former"
        return replace(
            reading,
            review_reasons=("of the note", "of the reader") if unsure else (),
            reader_reasons=("of the reader",),
            confidence={"smoking_status": 0.5 if unsure else 0.9},
        )

    monkeypatch.setattr(task, "read_note", flagging)


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def extracted(*options):
    main(["extract", "notes.csv", "--out=found.csv", *options])
    rows = table("found.csv")
    assert list(rows[0])[-2:] == ["needs_review", "review_reasons"]
    return [(row["needs_review"], row["review_reasons"]) for row in rows]


def run(folder, *options):
    main(["run", "--notes=notes.csv", "--gold=notes.csv", "--out=out", *options])
    return json.loads((folder / "out/summary.json").read_text("utf-8"))["providers"]


def test_rules_gives_all_its_reasons(unsure_of_former):
    assert extracted() == [("false", ""), ("false", ""), ("true", "of the note; of the reader")]
    assert smoking_eval.extract("Ex-smoker.")["needs_review"] is True


def test_another_provider_gets_the_notes_reasons_and_any_disagreement(unsure_of_former):
    differs = "differs from the rule-based reading"
    assert extracted("--provider=python:flagging_team:says_current") == [
        ("true", differs),
        ("false", ""),
        ("true", f"of the note; {differs}"),
    ]


def test_a_note_with_no_answer_needs_review():
    assert set(extracted("--provider=python:flagging_team:fails")) == {("true", "no usable answer")}


def test_private_keeps_a_teams_own_reasons_out(folder):
    options = "--provider=python:flagging_team:flags", "--private"
    assert extracted(*options)[0][1].startswith("flagged by the provider")
    [provider] = run(folder, *options).values()
    assert provider["review"]["reasons"] == {"flagged by the provider": 1}


def test_reports_say_what_the_flags_catch(folder, capsys):
    [provider] = run(folder, "--provider=python:flagging_team:flags").values()
    shares = [provider["review"][name] for name in ("flagged", "accuracy_of_rest", "errors_flagged")]
    assert [(each["correct"], each["total"]) for each in shares] == [(1, 3), (2, 2), (1, 1)]
    pages = [(folder / "out" / name).read_text("utf-8") for name in ("report.md", "report.html")]
    assert all("1 of 3 notes flagged" in " ".join(text.split()) for text in [capsys.readouterr().out, *pages])


def test_saved_predictions_keep_their_flags(folder, unsure_of_former):
    rules = run(folder)["rules"]
    assert rules["calibration"]["answers"] == 3
    assert "Calibration" in (folder / "out/report.md").read_text("utf-8")
    (folder / "out/predictions.csv").rename("saved.csv")
    (folder / "out").rename("first")
    assert run(folder, "--provider=file:saved.csv")["file:saved.csv"]["review"] == rules["review"]


def test_a_provider_with_no_flags_has_no_review_figures(folder):
    [provider] = run(folder, "--provider=python:flagging_team:says_current").values()
    assert provider["review"] is None
    assert {row["needs_review"] for row in table("out/predictions.csv")} == {""}
