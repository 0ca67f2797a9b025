"""The official script's own scores and layout."""

import json
import re

import pytest
from support.i2b2_files import Corpus

SUMMARY = re.compile(
    r"^(.*) \((\d+)\) *Measure +Macro \(SD\) +Micro \(Primary\) *\n-{75}\n"
    r"Total +Precision +(\S+) \((\S+)\) *(\S+) *\n +Recall +(\S+) \((\S+)\) *(\S+) *\n +F1 +(\S+) +(\S+) *$",
    re.MULTILINE,
)


@pytest.fixture
def command(reference_data, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(reference_data / "i2b2")
    return Corpus(tmp_path, capsys).command


def printed(report):
    sections = {}
    for name, *numbers in SUMMARY.findall(report):
        documents, p, p_sd, p_micro, r, r_sd, r_micro, f1, f1_micro = map(float, numbers)
        sections[name or "Total"] = {
            "documents": documents,
            "precision": {"macro": p, "sd": p_sd, "micro": p_micro},
            "recall": {"macro": r, "sd": r_sd, "micro": r_micro},
            "f1": {"macro": f1, "micro": f1_micro},
        }
    return sections


def test_every_case_matches_to_the_printed_digits(command, reference_data):
    cases = json.loads((reference_data / "i2b2" / "expected.json").read_text(encoding="utf-8"))
    assert len(cases) >= 16
    for case in cases:
        plain = case["args"][-1].startswith("plain")
        for flags in ([], ["--compat"]) if plain else ([],):
            ran = command(*case["args"], *flags)
            found = list(printed(ran.out).items())
            assert found[: len(case["sections"])] == list(case["sections"].items()), (case["args"], flags)
            assert (ran.status, bool(ran.err)) == (0, not plain)


def test_the_layout_matches_to_the_character(command, reference_data):
    layout = (reference_data / "i2b2" / "layout.txt").read_text(encoding="utf-8")
    verbose, single = re.split(r"(?:\A|\n)\$ .*\n", layout)[1:]
    assert command("cr", "plain/cr/system/100-01.xml", "plain/cr/gold/100-01.xml").out == single

    report = command("cr", "-v", "plain/cr/system/", "plain/cr/gold/").out
    documents, summary = verbose.split("...\n")
    heading, *blocks = documents.split("-" * 75 + "\n")
    assert report.startswith(heading)
    assert all(f"{'-' * 75}\n{block}" in report for block in blocks)
    assert report.endswith(f"{'-' * 75}\n{summary}")
