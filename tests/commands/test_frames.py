"""pandas and Spark give what the commands give."""

import importlib.util
import json
import os
import shutil
import sys

import pandas as pd
import pytest
from support.projects import ROOT

import smoking_eval
from smoking_eval.cli import main

AS_OF = "2026-01-01"


@pytest.fixture(scope="module")
def charts(tmp_path_factory):
    """Notes of several patients, and what the commands make of them."""
    folder = tmp_path_factory.mktemp("charts")
    assert main(["generate", "--timelines", "--patients=25", f"--out={folder / 'made'}"]) == 0
    tables = {path.stem: pd.read_csv(path, dtype=str) for path in (folder / "made").glob("*.csv")}
    notes = next(table for table in tables.values() if "progress_note" in table)
    notes.to_csv(folder / "notes.csv", index=False)
    written = {}
    for command in (["extract"], ["screen", f"--as-of={AS_OF}"]):
        out = folder / f"{command[0]}.jsonl"
        assert main([*command, str(folder / "notes.csv"), f"--out={out}"]) == 0
        written[command[0]] = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
    return notes, written


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def test_a_frame_gets_the_rows_of_extract_under_its_own_index(charts):
    notes, written = charts
    notes = notes.assign(encounter_date=pd.to_datetime(notes["encounter_date"])).iloc[::-1]
    found = smoking_eval.extract_frame(notes)
    assert found.index.equals(notes.index)
    assert records(found) == [{**row, "error": None} for row in written["extract"][::-1]]


def test_a_bad_row_of_a_frame_has_an_error_and_costs_no_other():
    notes = pd.DataFrame({"body": ["Smokes 1 ppd for 30 years.", None, "Smoker."], "age": [60, None, 900]})
    found = smoking_eval.extract_frame(notes, columns={"progress_note": "body"})
    assert found["error"].notna().tolist() == found["needs_review"].tolist() == [False, True, True]
    assert (found["uspstf2021"][0], found["age"][0]) == ("eligible", 60)
    assert list(smoking_eval.extract_frame(notes[:0], columns={"progress_note": "body"})) == list(found)


@pytest.mark.parametrize(
    ("columns", "cause"), [(["patient_id"], "no column of notes"), (["note_id", "line", "text"], "in lines")]
)
def test_a_frame_that_is_no_table_of_whole_notes_is_refused(columns, cause):
    with pytest.raises(smoking_eval.InputError, match=cause):
        smoking_eval.extract_frame(pd.DataFrame(columns=columns))


def test_a_frame_can_be_answered_by_another_provider(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "saved.csv").write_text("patient_id,smoking_status\nb,never\na,former\n", "utf-8")
    notes = pd.DataFrame({"patient_id": ["a", "b"], "text": ["Seen.", "Seen again."]})
    found = smoking_eval.extract_frame(notes, provider="file:saved.csv")
    assert found["smoking_status"].tolist() == ["former", "never"]


def test_a_loaded_run_gives_its_summary_s_accuracy():
    folder = ROOT / "results" / "published" / "smollm2"
    run = smoking_eval.load_run(str(folder))
    model = run[run["provider"] == "smollm2"]
    assert len(model) == 50
    assert 0 < model["right_smoking_status"].mean() < 1
    assert model["right_smoking_status"].equals(model["smoking_status"] == model["expected_smoking_status"])


@pytest.fixture
def spark(monkeypatch, tmp_path):
    for name, found in (("pyspark", importlib.util.find_spec("pyspark")), ("Java", shutil.which("java"))):
        if not found:
            (pytest.fail if os.environ.get("SMOKING_EVAL_NEEDS_SPARK") else pytest.skip)(f"needs {name}")
    from pyspark.sql import SparkSession

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.master("local[2]")
    for name, value in {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "40",
    }.items():
        builder = builder.config(name, value)
    with builder.getOrCreate() as session:
        yield session


def test_spark_equals_the_serial_result(spark, charts):
    notes, written = charts
    rows = [tuple(row.values()) for row in records(notes)]
    df = spark.createDataFrame(rows, ", ".join(f"{name} string" for name in notes)).repartition(2)
    extracted = {row.note_id: row.asDict() for row in smoking_eval.spark.extract(df).collect()}
    assert extracted == {row["note_id"]: {**row, "error": None} for row in written["extract"]}
    listed = [row.asDict() for row in smoking_eval.spark.screen(df, AS_OF).collect()]
    assert json.loads(json.dumps(listed, default=str)) == written["screen"]
