"""A team's project in a temporary folder, with pytest or the command run there as a subprocess."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SENTENCE = "Smokes 1 pack a day, with a {} pack-year history, says Zebulon."
GOLD_COLUMNS = ["patient_id", "smoking_status", "pack_years", "quit_date", "site"]


class Project:
    """`rules` gets every field right but the pack-years of the first `wrong` patients."""

    def __init__(self, folder, patients=10, wrong=2, settings=""):
        self.folder = folder
        self.env = {"PYTEST_ADDOPTS": "-p no:hypothesispytest -p no:anyio", "COLUMNS": "120"}
        self.write("conftest.py", 'pytest_plugins = ["smoking_eval.plugin"]\n')
        self.write("cases/test_smoking.py", (ROOT / "cases/test_smoking.py").read_text("utf-8"))
        self.configure(settings)
        numbers = range(1, patients + 1)
        self.table(
            "data/model_inputs.csv",
            ["patient_id", "age", "sex", "encounter_date", "progress_note"],
            [[f"P{n}", 60, "female", "2020-06-15", SENTENCE.format(20 + n)] for n in numbers],
        )
        self.key("data/patient_profiles.csv", patients, wrong)

    def configure(self, settings):
        self.write("pytest.ini", f"[pytest]\n[smoking-eval]\ndataset = data\nno-plots = true\n{settings}\n")

    def key(self, name, patients, wrong):
        rows = [[f"P{n}", "current", 5 if n <= wrong else 20 + n, "", n % 3] for n in range(1, patients + 1)]
        self.table(name, GOLD_COLUMNS, rows)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def table(self, name, header, rows):
        with self.write(name, "").open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([header, *rows])

    def start(self, module, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            **{
                "cwd": self.folder,
                "env": {**os.environ, **self.env},
                "stdin": subprocess.PIPE,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.PIPE,
                "encoding": "utf-8",
                **options,
            },
        )

    def pytest(self, *arguments, **options):
        return finish(self.start("pytest", *arguments, **options))

    def command(self, *arguments, stdin=""):
        return finish(self.start("smoking_eval", *arguments), stdin)

    def summary(self, out="out"):
        return json.loads((self.folder / out / "summary.json").read_text("utf-8"))


def finish(process, stdin=""):
    try:
        stdout, stderr = process.communicate(stdin, timeout=300)
    finally:
        process.kill()
    done = subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
    done.output = stdout + stderr
    done.last_line = stdout.strip().rpartition("\n")[2]
    assert "INTERNALERROR" not in done.output, done.output
    assert "Traceback (most recent call last)" not in stderr, done.output
    return done


def numbers(summary, *, latency=True):
    """What must not depend on the way in, the workers or replay. Only a recorded latency is repeatable."""
    kept = {name: value for name, value in summary.items() if name != "execution"}
    kept["providers"] = {
        spec: {name: value for name, value in each.items() if latency or name != "latency_s"}
        for spec, each in summary["providers"].items()
    }
    return kept
