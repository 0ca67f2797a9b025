"""The rows that wait for no call: replay, ten times the notes, and --help."""

import re
import sys
from collections.abc import Iterator

from benchmarks.processes import Timing, expect, middle
from benchmarks.project import COMMAND, FIELDS, MODEL, PYTEST, RULES, Project
from benchmarks.table import Row, ratio_row, verdict

MOST_OF_EMPTY = {PYTEST: 1.25, COMMAND: 0.25}
SCALE = 10
MOST_GROWTH = 11
MOST_MEGABYTES = 400

_WORK = {MODEL: "replay", RULES: "`rules`"}
# iniconfig is a few hundred lines. `org` is Jython's, which `copy` and `pickle` try to import.
_LIGHT = {"smoking_eval", "iniconfig", "org"}


def replay(project: Project, notes: int, rounds: int) -> Iterator[Row]:
    cases = notes * FIELDS
    runs: dict[tuple[str, str], list[Timing]] = {
        (entry, each): [] for entry in MOST_OF_EMPTY for each in _WORK
    }
    empties = []
    project.empty_cases(1)  # leaves the bytecode that an installation has
    # In turns, so that a slow spell of the machine falls on all alike.
    for _ in range(rounds):
        empties.append(project.empty_cases(cases))
        for (entry, provider), timings in runs.items():
            timings.append(project.offline(entry, notes, provider))
    empty = middle(empties)
    yield Row(f"{cases:,} empty pytest cases", empty)
    for (entry, provider), timings in runs.items():
        most = MOST_OF_EMPTY[entry] if provider == MODEL else None
        yield ratio_row(f"`{entry}`, {_WORK[provider]}", middle(timings), empty.wall_s, "empty", most)


def scale(project: Project, notes: int, rounds: int) -> Iterator[Row]:
    many = notes * SCALE
    peaks = [project.live(COMMAND, many, 0.0)[0].megabytes]
    for entry, provider in ((COMMAND, MODEL), (COMMAND, RULES), (PYTEST, MODEL)):
        # The long run goes between the short ones.
        few = [project.offline(entry, notes, provider) for _ in range(rounds // 2)]
        timing = project.offline(entry, many, provider)
        few += [project.offline(entry, notes, provider) for _ in range(rounds - len(few))]
        work = f"`{entry}`, {_WORK[provider]}, {many:,} notes"
        yield ratio_row(work, timing, middle(few).wall_s, f"{notes:,} notes", MOST_GROWTH)
        if entry == COMMAND:
            peaks.append(timing.megabytes)
    for providers, peak in (("", max(peaks)), (", two models", project.two_models(many).megabytes)):
        work = f"`{COMMAND}`, memory, {many:,} notes{providers}"
        yield Row(work, None, f"{peak:.0f} MB", f"under {MOST_MEGABYTES}", verdict(peak < MOST_MEGABYTES))


def help_pages(project: Project, rounds: int) -> Iterator[Row]:
    """A library counts as heavy unless it is listed as light, so that a new dependency cannot slip in."""
    bare = _libraries(project.python("-X", "importtime", "-c", "pass"))
    for words in (["--help"], ["run", "--help"]):
        traced = project.python("-X", "importtime", "-m", "smoking_eval", *words)
        expect("usage shown", "usage: smoking-eval" in traced.output, True)
        libraries = _libraries(traced)
        expect("imports traced", "smoking_eval" in libraries, True)
        heavy = sorted(libraries - bare - sys.stdlib_module_names - _LIGHT)
        timing = middle([project.python("-m", "smoking_eval", *words) for _ in range(rounds)])
        measured = f"heavy imports: {', '.join(heavy) or 'none'}"
        yield Row(f"`smoking-eval {' '.join(words)}`", timing, measured, "none", verdict(not heavy))


def _libraries(traced: Timing) -> set[str]:
    return set(re.findall(r"^import time: +\d+ \| +\d+ \| +(\w+)", traced.output, re.MULTILINE))
