"""What we use of pytest's internals works today, and a pytest without it still gives the same verdict."""

from types import SimpleNamespace

import pytest
from support.projects import Project

from smoking_eval.plugin import internals

GATED = ("--fail-under=complete=0.5", "--color=yes")
RED = "\x1b[31m"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, patients=4, wrong=1)


def test_our_cases_skip_pytest_recordings_unused_fixtures(project):
    shown = project.pytest("--setup-plan").stdout
    assert "smoking_case" in shown
    assert "vcr" not in shown


def test_a_case_keeps_its_fixtures_if_pytest_does_not_describe_them():
    item = SimpleNamespace(iter_markers=list, fixturenames=["vcr", "smoking_case"])
    internals.skip_unused_recording_fixtures(item)
    assert item.fixturenames == ["vcr", "smoking_case"]


def test_the_closing_line_turns_red_when_a_run_loses_its_gates(project):
    assert RED not in project.pytest(*GATED).last_line
    assert RED in project.pytest(*GATED, "-x").last_line


def test_a_reporter_without_the_private_parts_still_gets_whole_lines():
    reporter = SimpleNamespace(config=SimpleNamespace(get_terminal_writer=object))
    internals.recolour_closing_line(reporter)
    assert internals.is_mid_row(reporter)


def test_the_reporter_still_tells_where_its_line_stands(pytestconfig):
    assert hasattr(pytestconfig.pluginmanager.get_plugin("terminalreporter"), "currentfspath")
    assert hasattr(pytestconfig.get_terminal_writer(), "width_of_current_line")


def test_xdist_is_recognized_and_a_run_is_whole_even_if_it_is_not(project):
    project.write(
        "cases/conftest.py",
        "from smoking_eval.plugin import internals\n"
        "def pytest_terminal_summary(terminalreporter, config, real=internals.is_distributed):\n"
        "    terminalreporter.line(f'distributed: {real(config)}')\n"
        "internals.is_distributed = lambda config: False\n",
    )
    done = project.pytest("cases", "--fail-under=complete=0.5", "-n1")
    assert "distributed: True" in done.stdout
    assert (done.returncode, "gate passed" in done.stdout) == (0, True)
