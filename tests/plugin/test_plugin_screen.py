"""What a whole run prints fits one screen."""

import re

import pytest
from support.projects import Project


@pytest.mark.parametrize(
    ("options", "mark"), [([], "F"), (["--fail-under=complete=0.1"], "w"), (["-n2"], "F")]
)
def test_many_wrong_cases_take_one_row_of_marks_and_fifty_lines(tmp_path, options, mark):
    lines = Project(tmp_path, patients=60, wrong=30).pytest(*options).stdout.splitlines()
    (row,) = (line for line in lines if re.search(r"\[ *\d+%\]$", line))
    marks = row.split()[-2]
    assert (len(marks), set(marks)) == (40, {".", mark})
    assert len(lines) <= 50
    assert list(filter(None, lines))[-3].startswith(
        "Verdict: rules gets all three fields right in 50.0% of notes"
    )


def test_a_teams_own_tests_keep_a_mark_each_and_v_gives_the_rest(tmp_path):
    project = Project(tmp_path, patients=20, wrong=12)
    project.write("cases/test_own.py", "".join(f"def test_{n}():\n    pass\n" for n in range(45)))
    assert f"cases/test_own.py {'.' * 45} " in project.pytest().stdout
    verbose = project.pytest("-v").stdout
    assert verbose.count("candidates: ") == 12
    assert "ACS 2023 sensitivity" in verbose
