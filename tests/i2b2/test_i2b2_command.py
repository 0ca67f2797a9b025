"""The command's arguments, reports and gates."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.i2b2_files import EXAMPLE, Corpus, drug, fact, span, xml

RULE = "-" * 75
SAMPLE = Path(__file__).parent.parent / "samples" / "i2b2_report_1.json"


@pytest.fixture
def corpus(tmp_path, capsys):
    return Corpus(tmp_path, capsys)


def example(track):
    return track, EXAMPLE / track / "system", EXAMPLE / track / "gold"


def padded(*lines):
    return "".join(f"{line:<75}\n" for line in lines)


HEADING = padded("                         Measure                       Micro (Primary)", RULE)
DOCUMENT = padded(
    "100-01                   Precision                     0.5",
    "[3(1)2]                  Recall                        0.3333",
    "                         F1                            0.4",
    RULE,
)
SUMMARY = padded(
    " (1)                     Measure        Macro (SD)     Micro (Primary)",
    RULE,
    "Total                    Precision      0.5 (0.0)      0.5",
    "                         Recall         0.3333 (0.0)   0.3333",
    "                         F1             0.4            0.4",
)


def test_the_official_layout(corpus):
    corpus.add([fact(), drug("a"), drug("b")], [fact(), drug("c")])
    assert corpus.run("cr") == (0, f"{SUMMARY}\n\n", "")
    assert corpus.run("cr", "-v").out == f"Report for :\n{HEADING}{DOCUMENT}{SUMMARY}\n\n"
    files = corpus.system / "100-01.xml", corpus.gold / "100-01.xml"
    assert corpus.command("cr", *files).out == f"Report for :\n{HEADING}{DOCUMENT}"


def test_phi_prints_every_section_in_the_official_order(corpus):
    report = corpus.command(*example("phi")).out
    titles = [line.partition(" (4)")[0] for line in report.splitlines() if "Measure" in line]
    assert ", ".join(titles) == (
        "Token, Strict, Relaxed, HIPAA Token, HIPAA Strict, HIPAA Relaxed, Binary Token, Binary Strict, "
        "Binary HIPAA Token, Binary HIPAA Strict, CONTACT Token, CONTACT Strict, NAME Token, NAME Strict, "
        "DATE Token, DATE Strict, AGE Token, AGE Strict, PROFESSION Token, PROFESSION Strict, ID Token, "
        "ID Strict, OTHER Token, OTHER Strict, LOCATION Token, LOCATION Strict"
    )


def test_flags_stand_anywhere(corpus):
    track, system, gold = example("cr")
    first = corpus.command("-v", "--filter", "CAD", track, system, gold)
    assert first.status == 0
    assert corpus.command(track, system, "--filter", "CAD", gold, "-v") == first
    assert corpus.command(track, f"{system}/", f"{gold}/", "-v", "--filter", "CAD") == first


def test_a_suffix_names_a_system(corpus):
    corpus.add([span("AGE", 13, 15)], None)
    corpus.write("system/100-01good.xml", xml([span("AGE", 13, 15)]))
    corpus.write("system/100-01bad.xml", xml([]))
    ran = corpus.score("phi")
    assert (ran.counts("Strict", "good"), ran.counts("Strict", "bad")) == ((1, 0, 0), (0, 0, 1))
    assert "\ngood: Strict (1)         Measure" in corpus.run("phi").out


def test_folders_are_one_system_unless_they_repeat_a_document(corpus, monkeypatch):
    monkeypatch.chdir(corpus.folder)
    corpus.add([fact()], None).add([fact()], None, "100-02")
    for path in ("a/100-01.xml", "b/100-02.xml", "c/100-01.xml", "old/a/100-01.xml"):
        corpus.write(path, xml([] if path[0] == "c" else [fact()]))
    assert corpus.command("cr", "--json", "a", "b", "gold").counts("Total") == (2, 0, 0)
    ran = corpus.command("cr", "--json", "a", "c", "gold")
    assert (ran.counts("Total", "a"), ran.counts("Total", "c")) == ((1, 0, 1), (0, 0, 2))
    assert list(corpus.command("cr", "--json", "a", "old/a", "gold").systems) == ["a", "old/a"]


def rows(table):
    return [" ".join(line.split()) for line in table.splitlines()]


def test_extras_follow_the_official_report(corpus):
    official = corpus.command(*example("cr")).out
    report = corpus.command(*example("cr"), "--errors", "--by-tag").out
    assert report.startswith(official)
    assert {
        "SMOKER 3 1 1 0.7500 0.7500 0.7500",
        "SMOKER/ever 0 0 1 0.0000 0.0000 0.0000",
        "901-01 false negative OBESE/bmi during dct BMI is 33",
        "901-01 false positive CAD/event before dct heart attack at 49",
    } <= set(rows(report))
    assert report.count(" false ") == 5


def test_the_table_keeps_text_as_text(corpus):
    corpus.add([span("LOCATION/ZIP", 0, 5)], [span("AGE", 6, 11)], text="01999 a\n\x9b\u202eb")
    assert rows(corpus.run("phi", "--errors").out)[-3:-1] == [
        "100-01 false negative LOCATION/ZIP 0-5 01999",
        r"100-01 false positive AGE/AGE 6-11 a \x9b\u202eb",
    ]


def test_json_keeps_format_1(corpus):
    report = json.loads(corpus.command(*example("cr"), "--json", "-v", "--errors", "--fail-under=f1=0.9").out)
    sample = json.loads(SAMPLE.read_text(encoding="utf-8"))

    def rounded(value):
        return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 9))

    assert rounded({**report, "version": sample["version"]}) == rounded(sample)


def test_json_holds_note_text_only_with_errors(corpus):
    assert "Caspar" not in corpus.command(*example("phi"), "--json", "-v").out
    assert "Caspar" in corpus.command(*example("phi"), "--json", "--errors").out


@pytest.mark.parametrize(
    ("track", "gate", "status"),
    [
        ("cr", "recall=0.947", 0),  # 36 of 38
        ("cr", "micro_recall=94.8%", 1),
        ("cr", "recall=0.945", 0),
        ("cr", "macro_recall=0.945", 1),
        ("phi", "precision=0.88", 0),  # 22 of 25, exactly
        ("phi", "strict_precision=0.881", 1),
        ("phi", "relaxed_precision=0.92", 0),
        ("phi", "binary_hipaa_token_macro_recall=1", 1),
        ("phi", "other_strict_f1=0", 1),  # no tags behind it
    ],
)
def test_gates_set_the_status_and_leave_the_report_alone(corpus, track, gate, status):
    ran = corpus.command(*example(track), "--fail-under", gate)
    assert (ran.status, ran.out) == (status, corpus.command(*example(track)).out)
    assert ("GATE FAILED" if status else "gate passed") in ran.err


def test_a_gate_holds_every_system_or_the_one_named(corpus):
    corpus.add([fact()], None).write("system/100-01good.xml", xml([fact()]))
    corpus.write("system/100-01bad.xml", xml([]))
    assert corpus.run("cr", "--fail-under=good/f1=1").status == 0
    ran = corpus.run("cr", "--fail-under=f1=1")
    assert ran.status == 1
    assert "GATE FAILED: bad/f1 is 0" in ran.err


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--fail-under=strict_f1=0.9", "unknown metric"),
        ("--fail-under=f1=90", "from 0 to 1"),
        ("--fail-under=f1", "METRIC=VALUE"),
        ("--fail-under=other/f1=0.9", "no system is named"),
        ("--filter=,", "is empty"),
    ],
)
def test_bad_usage(corpus, flag, cause):
    ran = corpus.command(*example("cr"), flag)
    assert (ran.status, ran.out) == (4, "")
    assert cause in ran.err


def test_as_a_process():
    command = [sys.executable, "-m", "smoking_eval", "i2b2", *example("cr"), "--fail-under=f1=0.99"]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert (ran.returncode, ran.stderr) == (1, "GATE FAILED: f1 is 0.935065 (needs at least 0.99)\n")
    assert ran.stdout.startswith(" (4)  ")
