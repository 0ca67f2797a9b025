"""Other programs that send our requests and score ten fields. They need not have our package installed.

Each runs as `python -m benchmarks.rivals.NAME JOBS WORKERS SCRATCH`, and prints each field's right answers.
"""

import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Job = dict[str, Any]  # a line that benchmarks/jobs.py wrote


def arguments() -> tuple[list[Job], int, Path]:
    jobs, workers, scratch = sys.argv[1:]
    with open(jobs, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines], int(workers), Path(scratch)


def score(choices: Mapping[str, str], options: Mapping[str, Any], key: Mapping[str, Any]) -> dict[str, bool]:
    return {field: _matches(options[field][choices[field]], wanted) for field, wanted in key.items()}


def _matches(value: object, wanted: object) -> bool:
    if isinstance(value, float) and isinstance(wanted, float):
        return abs(value - wanted) <= 0.1 + 1e-9
    return value == wanted


def report(scores: Iterable[Mapping[str, Any]]) -> None:
    totals: dict[str, int] = {"notes": 0}
    for fields in scores:
        for name, right in {"notes": True, **fields}.items():
            totals[name] = totals.get(name, 0) + bool(right)
    print(json.dumps(totals))
