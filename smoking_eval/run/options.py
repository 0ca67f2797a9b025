"""Options, declared once for pytest, the command line and the configuration file."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from smoking_eval.run.gates import FAIL_OVER, FAIL_UNDER

DEFAULT_WORKERS = 12
MOST_WORKERS = 256
# The headings of --help, and the options under each, in whichever command has them.
JOBS = {
    "choose the notes and the task": "task dataset notes gold history limit sample seed margin labelled-only",
    "read your files": "column date-order encoding codes patients",
    "choose the providers": "provider openai-model typesafe-model policy method trials",
    "score": "tolerance date-precision cluster-by per-patient as-of",
    "gate CI": "fail-under fail-over max-drop baseline strict-gates",
    "control calls and cost": "dry-run show-request max-cost pricing batch workers call-timeout record-mode"
    " cassettes env-file",
    "write the results": "out to format force no-plots private verbose json",
}
JOB_OF = {f"--{name}": job for job, names in JOBS.items() for name in names.split()}


@dataclass(frozen=True)
class Option:
    name: str
    metavar: str | None  # None for a flag
    help: str
    convert: Callable[[str], Any] = str  # raises ValueError, saying what the value must be
    repeats: bool = False

    @property
    def attribute(self) -> str:
        return self.name.replace("-", "_")

    @property
    def dest(self) -> str:
        """Prefixed, as pytest keeps every plugin's options in one namespace."""
        return f"smoking_{self.attribute}"


def declare(add: Callable[..., object], options: Iterable[Option]) -> None:
    """`add` is argparse's `add_argument` or pytest's `addoption`. Values stay text until they are settled."""
    for option in options:
        if option.metavar is None:
            shape = {"action": "store_true"}
        else:
            shape = {"action": "append" if option.repeats else "store", "metavar": option.metavar}
        add(f"--{option.name}", dest=option.dest, default=None, help=option.help.replace("%", "%%"), **shape)


def repeated(arguments: Sequence[str], dests: Mapping[str, str]) -> Iterator[str]:
    """A warning for each value that a later one overrides. `dests` holds the flags that take one value."""
    given: dict[str, str] = {}
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        flag, equals, value = argument.partition("=")
        if flag in dests:
            value = value if equals else following
            if given.get(dests[flag], value) != value:
                yield f"warning: {flag} is given more than once, and only the last value is used"
            given[dests[flag]] = value


def path(text: str) -> Path:
    if not text.strip():
        raise ValueError("must name a file or folder")
    # The shell leaves a ~ after `=` alone.
    return Path(text).expanduser() if re.match(r"~([/\\]|$)", text) else Path(text)


def whole(least: int, most: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", text.strip()) or not least <= int(text) <= most:
            raise ValueError(f"must be a whole number from {least} to {most:,}")
        return int(text)

    return convert


def amount(text: str) -> float:
    try:
        number = float(text.strip().removeprefix("$"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError("must be a number of 0 or more, such as 2.5")
    return number


def day(text: str) -> date:
    try:
        if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", text.strip()):
            return date.fromisoformat(text.strip())
    except ValueError:
        pass
    raise ValueError("must be a date, written YYYY-MM-DD")


def seconds(text: str) -> float:
    if not 0 < amount(text) <= 86_400:
        raise ValueError("must be more than 0 seconds and at most a day")
    return amount(text)


def one_of(*choices: str) -> Callable[[str], str]:
    def convert(text: str) -> str:
        if text.strip().lower() not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return text.strip().lower()

    return convert


def yes_or_no(text: str) -> bool:
    return one_of("true", "yes", "on", "1", "false", "no", "off", "0")(text) in ("true", "yes", "on", "1")


STRICT_GATES = Option(
    "strict-gates",
    None,
    "for CI: typed gates add to the configured ones, and the run fails if a gate on one of its providers"
    " cannot be judged, or if none is",
    yes_or_no,
)
GATE_OPTIONS = (
    Option(
        FAIL_UNDER, "[SPEC/]METRIC=V", "gate: fail below V, as in complete=0.97 or complete=97%", repeats=True
    ),
    Option(FAIL_OVER, "[SPEC/]METRIC=V", "gate: fail above V, as in usd=5 or latency_p95=2", repeats=True),
)
SEED = Option("seed", "S", "seed of the sample (default 0)", whole(0, 2**53))
# Under pytest, pytest-recording declares this one.
RECORD_MODE = Option(
    "record-mode",
    "MODE",
    "once (default): replay, and call for the rest; none: never call; new_episodes: also call where"
    " stale; all or rewrite: call again for everything",
    one_of("once", "none", "new_episodes", "all", "rewrite"),
)
CALL_OPTIONS = (
    Option("cassettes", "DIR", "where replies are recorded (default cases/cassettes)", path),
    Option(
        "workers",
        "N",
        f"concurrent requests per provider (default {DEFAULT_WORKERS}); in extract and screen, also cores",
        whole(1, MOST_WORKERS),
    ),
    Option("max-cost", "USD", "start no call whose worst case would take the run past this", amount),
    Option("pricing", "FILE", "prices to lay over the bundled ones", path),
    Option("env-file", "FILE", "file of keys and addresses (default .env, if there is one)", path),
    Option("call-timeout", "SECONDS", "limit on one whole call (default 120; 600 for compatible)", seconds),
    Option("batch", None, "buy what is missing through OpenAI's or Anthropic's batch API", yes_or_no),
    Option("dry-run", None, "check the inputs and estimate the cost, with no key and no call", yes_or_no),
)
