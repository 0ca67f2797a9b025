"""Amends pytest's JUnit XML, so that a CI page fails on gates and real failures and not on wrong cases."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from smoking_eval.errors import StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import printable
from smoking_eval.plugin.outcome import Outcome


class JUnit:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    # After pytest has written the file: only now is it known whether the gates applied.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        written = session.config.getoption("xmlpath", None)
        if not written or not self._outcome.conclusions:
            return
        path = Path(os.path.expandvars(written)).expanduser()
        root = ElementTree.parse(path).getroot()
        for suite in root.iter("testsuite"):
            self._excuse_wrong(suite)
            self._add_gates(suite)
            suite.set("tests", str(len(suite.findall("testcase"))))
            suite.set("failures", str(len(suite.findall("testcase/failure"))))
            suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
        try:
            write_atomic(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
        except StorageError as error:
            pytest.exit(printable(str(error)), pytest.ExitCode.TESTS_FAILED)

    def _excuse_wrong(self, suite: ElementTree.Element) -> None:
        excused = {
            ((report.head_line or "").rpartition("[")[2], str(report.longrepr))
            for report in filter(self._outcome.excuses, self._outcome.wrong)
        }
        for case in suite.findall("testcase[failure]"):
            for failure in case.findall("failure"):
                if (case.get("name", "").rpartition("[")[2], failure.text) in excused:
                    failure.tag = "skipped"
                    failure.set("type", "smoking-eval.wrong")

    def _add_gates(self, suite: ElementTree.Element) -> None:
        for evaluated, conclusion in self._outcome.conclusions:
            checks = [(f"gate[{gate.name}]", gate.passed, str(gate)) for gate in conclusion.gates]
            if not conclusion.finished:
                checks.append(("finished", False, "the run is unfinished"))
            for name, passed, message in checks:
                case = ElementTree.SubElement(
                    suite, "testcase", classname=f"gates.{evaluated.name}", name=printable(name), time="0"
                )
                if passed:
                    ElementTree.SubElement(case, "system-out").text = printable(message)
                else:
                    ElementTree.SubElement(case, "failure", message=printable(message))
