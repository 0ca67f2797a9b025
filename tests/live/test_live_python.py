"""`python:module:callable`."""

import pytest

SPEC = "python:pipeline:extract"
PRELUDE = """
import asyncio, collections, dataclasses, datetime, decimal, sys, threading, time
RIGHT = {"smoking_status": "former", "pack_years": 20, "quit_date": "2010"}
"""


def run(project, source, *arguments):
    project.write("pipeline.py", PRELUDE + source)
    return project.run(f"--provider={SPEC}", *arguments)


def correct(project, metric="complete"):
    return project.scores(SPEC)["metrics"][metric]["correct"]


@pytest.mark.parametrize(
    "source",
    [
        "def extract(note): return RIGHT if type(note) is str and note.endswith('2010.') else {}",
        "async def extract(note): return RIGHT",
        "def extract(note): return collections.namedtuple('R', RIGHT)(**RIGHT)",
        "R = dataclasses.make_dataclass('R', [*RIGHT, 'lock'])\n"
        "def extract(note): return R(**RIGHT, lock=threading.Lock())",
        "class extract:\n def __init__(self, note): pass\n def model_dump(self): return RIGHT",
        "def extract(note):\n"
        " return {'Smoking Status': 'Former', 'pack_years': decimal.Decimal('20.0'), 'quit_date': 2010}",
        "def extract(note, age, *, encounter_date):\n"
        " return RIGHT if (age, encounter_date) == (61, datetime.date(2020, 6, 15)) else {}",
        "def extract(note, **inputs):\n"
        " return RIGHT if set(inputs) == {'age', 'sex', 'encounter_date'} else {}",
    ],
)
def test_the_ways_to_write_an_extractor(project, source):
    assert run(project, source).status == 0
    assert correct(project) == 4


def test_it_may_return_only_some_fields(project):
    assert run(project, "def extract(note): return {'smoking_status': 'former'}").status == 0
    assert (correct(project, "smoking_status"), correct(project, "pack_years")) == (4, 0)


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("raise ValueError('no section')", "ValueError: no section (pipeline.py, line 5)"),
        ("sys.exit(3)", "SystemExit: 3"),
        ("raise asyncio.CancelledError", "CancelledError"),
        ("return extract(note)", "RecursionError"),
        ("return type('R', (), {'model_dump': lambda self: 1 / 0})()", "ZeroDivisionError"),
    ],
)
def test_an_exception_is_a_missing_prediction_and_is_shown(project, statement, shown):
    result = run(project, f"def extract(note):\n if 'Room 2' in note: {statement}\n return RIGHT")
    assert (result.status, project.scores(SPEC)["missing"], correct(project)) == (1, 1, 3)
    assert f"MRN0002 ({shown}" in result.text


def test_private_runs_hide_an_exception_s_message(project):
    result = run(project, "def extract(note): raise ValueError(note)", "--private")
    assert "ValueError" in result.text
    assert "Room" not in result.text + project.written()


@pytest.mark.parametrize(
    ("returned", "error"),
    [
        ("None", "returned NoneType"),
        ("'former'", "returned str"),
        ("[RIGHT]", "returned list"),
        ("{'tobacco': 'former'}", "none of the fields"),
        ("{'smoking_status': 'sometimes'}", "smoking_status is not current"),
        ("{'pack_years': -1}", "pack_years is negative"),
        ("{'pack_years': float('inf')}", "pack_years "),
        ("{'pack_years': True}", "pack_years "),
        ("{'pack_years': [20]}", "pack_years is a collection"),
    ],
)
def test_an_odd_return_value_is_a_wrong_answer(project, returned, error):
    assert run(project, f"def extract(note): return {returned}", "--limit=1").status == 0
    (record,) = project.records()
    assert record["outcome"] == "invalid"
    assert error in record["error"]


def test_a_slow_function_is_timed_and_stays_on_one_thread(project):
    source = """
threads = set()
def extract(note):
    threads.add(threading.get_ident())
    time.sleep(0.05)
    return RIGHT if len(threads) == 1 else {}
"""
    run(project, source)
    assert correct(project) == 4
    assert project.scores(SPEC)["latency_s"]["median"] >= 0.045


def test_workers_run_it_side_by_side(project):
    source = "everyone = threading.Barrier(4)\ndef extract(note):\n everyone.wait(30)\n return RIGHT"
    run(project, source, "--workers=4")
    assert correct(project) == 4


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        ("", "python:pipeline", "write python:MODULE:CALLABLE"),
        ("", "python:pipeline.py:extract", "write python:MODULE:CALLABLE"),
        ("", "python:absent_module:extract", "No module named 'absent_module'"),
        ("", SPEC, "has no attribute 'extract'"),
        ("extract = 3", SPEC, "is not callable"),
        ("def extract(:", SPEC, "SyntaxError"),
        ("raise SystemExit(0)", SPEC, "SystemExit"),
        ("def extract(note, patient_id): pass", SPEC, "must take the note's text first"),
    ],
)
def test_code_that_cannot_run_is_refused_before_any_call(project, server, source, spec, message):
    project.write("pipeline.py", source)
    result = project.run("--provider=openai", f"--provider={spec}")
    assert (result.status, server.requests) == (4, [])
    assert message in result.err
