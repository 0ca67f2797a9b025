"""A user's folder with a small dataset, from which `smoking-eval` is run against the stand-in."""

import csv
import gzip
import json
import re
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from smoking_eval.cli import main

MODELS = ("openai", "typesafe", "anthropic", "openai-decisions", "compatible:local")
PATIENCE_S = 60


def number_of(request):
    """Which patient's note this is, from 1."""
    return int(re.search(r"Room (\d+)\.", request.document)[1])


def only_for(number, fault):
    return lambda request, _: fault if number_of(request) == number else None


def first(times, fault):
    return lambda _, arrival: fault if arrival <= times else None


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class Gate:
    """A fault that keeps requests in flight, unanswered, until it is opened."""

    def __init__(self):
        self.waiting = []
        self.open = threading.Event()

    def __call__(self, server, request):
        self.waiting.append(request)
        self.open.wait(PATIENCE_S)
        return server.answer(request)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def text(self):
        """Both streams, with lines unwrapped."""
        return " ".join(f"{self.out} {self.err}".split())


class Project:
    def __init__(self, folder, capsys):
        self.folder = folder
        self.processes = []
        self._capsys = capsys
        self._runs = 0
        self.out = None
        self.write("prices.json", json.dumps({"models": {"local": "free"}}))
        self.configure()
        self.notes(4)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def configure(self, text=""):
        options = "notes = notes.csv\ngold = gold.csv\npricing = prices.json\nno-plots = true"
        self.write("pytest.ini", f"[smoking-eval]\n{options}\n{text}\n")

    def notes(self, count, text="Room {n}. Former smoker, 20 pack-years, quit in 2010."):
        numbers = range(1, count + 1)
        self._table(
            "notes.csv",
            "patient_id age sex encounter_date progress_note",
            [(f"MRN{n:04}", 61, "female", "2020-06-15", text.format(n=n)) for n in numbers],
        )
        self._table(
            "gold.csv",
            "patient_id smoking_status pack_years quit_date reviewer_remark",
            [(f"MRN{n:04}", "former", 20, "2010", "audit-only-remark") for n in numbers],
        )

    def _table(self, name, header, rows):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([header.split(), *rows])

    def command(self, *arguments):
        self._capsys.readouterr()
        status = main(arguments)
        return Outcome(status, *self._capsys.readouterr())

    def run(self, *arguments):
        return self.command(*self._arguments(arguments))

    def start(self, *arguments, launch=("-m", "smoking_eval")):
        """The same run in a process of its own."""
        command = [sys.executable, *launch, *self._arguments(arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.processes.append(subprocess.Popen(command, text=True, **pipes))
        return self.processes[-1]

    def _arguments(self, arguments):
        """The provider is `openai`, and the run folder a new one, unless the arguments say."""
        given = dict(argument.partition("=")[::2] for argument in arguments)
        self._runs += 1
        self.out = Path(given.get("--out", f"run{self._runs}"))
        provider = [] if "--provider" in given else ["--provider=openai"]
        return ["run", f"--out={self.out}", *provider, *arguments]

    def summary(self):
        return json.loads((self.out / "summary.json").read_text(encoding="utf-8"))

    def scores(self, spec="openai"):
        return self.summary()["providers"][spec]

    def spending(self, spec="openai"):
        return self.summary()["execution"]["providers"][spec]

    def records(self):
        lines = gzip.decompress((self.out / "records.jsonl.gz").read_bytes()).splitlines()
        return [json.loads(line) for line in lines]

    def cassettes(self):
        return sorted(Path("cases/cassettes").glob("*/*.json"))

    def written(self):
        """The text of every file that runs have left."""
        files = [path for path in self.folder.glob("*/**/*") if path.is_file() and path.suffix != ".pyc"]
        contents = [(path.suffix, path.read_bytes()) for path in files]
        return b"\n".join(gzip.decompress(data) if end == ".gz" else data for end, data in contents).decode()
