"""Times the note reader: on the cohort, on growing hostile text, and from a cold start.

Every figure is a ratio of least CPU times within this run. Exits 1 on a miss.
"""

import csv
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.reading import read_note

ROUNDS = 5
COHORT = Path(__file__).parent.parent / "data" / "model_inputs.csv"
MOST_PASSES = 20  # the cost of a note, in plain Python passes over its characters: about 1 ms
GROWTH = 8
MOST_GROWTH = 1.5 * GROWTH
MOST_START = 12  # importing the reader and reading one note, in bare interpreter starts

HOSTILE = {
    "ordinary sentences": "Smoked 1 ppd for 20 years, then quit in 2010 after his stroke. ",
    "one endless sentence": "smoked 1 ppd for 2 years then ",
    "quits and restarts": "Quit smoking in 2001, restarted in 2003. ",
    "events to look up": "She quit smoking 2 years after her bypass. Bypass in 2011. ",
    "fields": "Tobacco: Packs/day: 1 Years: 2 Pack-years: ",
    "separate passages": "Smoked 1 ppd since 1980, quit for 2 years.\n\nNo cough. No fever.\n\n",
    "negated lists": "no tobacco, ",
    "hedges": "smokes about over nearly ",
    "digits": "ppd 1234567890",
    "brackets": "smoker ((([[[",
    "spaces": "ppd" + " " * 400,
    "empty lines": "\n",
    "placeholders": "Quit in [**2139**] at [**Hospital 12**] ___ ",
    "flattened forms": "Smoking status: Former  Types: Pipe Quit date: 2011 1. Gout ",
    "tables": "Status\tPacks/day\tYears\nFormer\t1\t20\n",
    "markup": "<p>Smokes&nbsp;1Â½ <b>ppd</b></p>",
    "no words": "a",
}
HOSTILE_LENGTH = 10_000
START = "from smoking_eval.tasks.smoking.reading.reader import Note, read_note; read_note(Note('Smoker.'))"


def least_seconds(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that other work on the machine disturbs them alike."""
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, taken in zip(jobs, seconds, strict=True):
            started = time.process_time()
            job()
            taken.append(time.process_time() - started)
    return [min(taken) for taken in seconds]


def cohort() -> list[Note]:
    with COHORT.open(encoding="utf-8", newline="") as file:
        return [
            Note(row["progress_note"], int(row["age"]), row["sex"], date.fromisoformat(row["encounter_date"]))
            for row in csv.DictReader(file)
        ]


def count_characters(notes: list[Note]) -> None:
    for note in notes:
        counts: dict[str, int] = {}
        for character in note.text:
            counts[character] = counts.get(character, 0) + 1


def growth(unit: str) -> tuple[float, float]:
    """How many times longer GROWTH times the text takes, and the longer text's seconds."""
    text = unit * (HOSTILE_LENGTH // len(unit))
    short, long = (Note(text * times, 65, "F", date(2024, 6, 15)) for times in (1, GROWTH))
    # The short text is read as often as makes the same length, so that the clock's step matters as little.
    many, one = least_seconds(lambda: [read_note(short) for _ in range(GROWTH)], lambda: read_note(long))
    return GROWTH * one / max(many, 1e-6), one


def process_seconds(code: str) -> float:
    report = "; import time; print(time.process_time())"
    runs = (
        subprocess.run([sys.executable, "-c", code + report], capture_output=True, check=True)
        for _ in range(ROUNDS)
    )
    return min(float(run.stdout) for run in runs)


def verdict(name: str, ratio: float, most: float, detail: str) -> bool:
    print(f"{name:<22}{ratio:5.1f} times (at most {most:g}), {detail}: {'ok' if ratio <= most else 'MISSED'}")
    return ratio <= most


def main() -> int:
    notes = cohort()
    reading, counting = least_seconds(
        lambda: [read_note(note) for note in notes], lambda: count_characters(notes)
    )
    met = verdict("cohort", reading / counting, MOST_PASSES, f"{1000 * reading / len(notes):.2f} ms a note")
    for name, unit in HOSTILE.items():
        ratio, seconds = growth(unit)
        met &= verdict(
            name, ratio, MOST_GROWTH, f"{seconds:.3f} s for {GROWTH * HOSTILE_LENGTH:,} characters"
        )
    start = process_seconds(START)
    met &= verdict("start", start / process_seconds("pass"), MOST_START, f"{1000 * start:.0f} ms")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
