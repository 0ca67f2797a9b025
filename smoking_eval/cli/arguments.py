"""What the commands share: options, configuration and messages."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from smoking_eval.cli.parser import Parser
from smoking_eval.errors import InputError
from smoking_eval.files.plain import printable
from smoking_eval.run.configuration import find_configuration, read_configuration
from smoking_eval.run.current import enter_run
from smoking_eval.run.options import Option, declare, path
from smoking_eval.run.settings import CallSettings


def parse_run(
    parser: Parser, options: Sequence[Option], argv: Sequence[str]
) -> tuple[dict[str, Any], CallSettings]:
    """Declare `options` on `parser`; return what was typed, by dest, and how to call."""
    declare(parser.add_argument, options)
    parser.add_argument(
        "--config", metavar="FILE", type=path, help="settings file (default: the nearest pytest.ini)"
    )
    file = parser.parse_args(argv).config
    configuration = read_configuration(file) if file else find_configuration(Path())
    # pytest puts its `addopts` before the arguments, so those that are ours count here too.
    ours = Parser(prog=parser.prog, add_help=False)
    declare(ours.add_argument, options)
    earlier: argparse.Namespace = ours.parse_known_args(configuration.addopts)[0]
    typed = vars(parser.parse_args(argv, earlier))
    calls = CallSettings.of(typed, configuration)
    enter_run(lambda: calls)
    return typed, calls


def check_out(out: Path, inputs: Mapping[str, Path | None], *, force: bool) -> None:
    """Refuse an --out file that cannot be used, before anything is paid for."""
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a file")
    nearest = next(parent for parent in out.absolute().parents if parent.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"--out {out}: cannot write in {nearest}")
    for name, source in inputs.items():
        if out.exists() and source and out.resolve() == source.resolve():
            raise InputError(f"--out {out} would overwrite the {name}")
    if out.exists() and not force:
        raise InputError(f"{out} exists and may hold corrections; choose another --out, or add --force")


def say(line: str) -> None:
    """On standard error, so that standard output holds the result alone."""
    over_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(over_progress_bar + printable(line), file=sys.stderr, flush=True)
