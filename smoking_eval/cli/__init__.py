"""The `smoking-eval` command. Each command is a module with `main(argv) -> int`, imported only when run."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError, StorageError
from smoking_eval.files.plain import printable
from smoking_eval.run.tuning import tuned
from smoking_eval.version import __version__

COMMANDS = {
    "run": "score providers on a dataset, and apply gates",
    "report": "check a run folder and write its reports again",
    "compare": "show what was fixed and what broke between two runs",
    "extract": "extract the fields from notes, with no answer key",
    "screen": "write a lung cancer screening work list, with a row a patient",
    "label": "write a page on which an abstractor builds an answer key",
    "agree": "measure two abstractors' agreement, and settle their differences",
    "cassettes": "list what is recorded, or prune what is no longer used",
    "init": "write a small working pytest project",
    "generate": "write a fictional cohort and its answer key",
    "i2b2": "score i2b2 2014 cardiac risk or de-identification files",
    "symptomcheck": "run or show SymptomCheck consultations",
}
# The first command under each heading of --help.
_HEADINGS = {
    "run": "compare models and gate CI",
    "extract": "use a provider on your notes",
    "label": "build an answer key",
    "cassettes": "set up and maintain a project",
    "i2b2": "other benchmarks",
}


def main(argv: Sequence[str] | None = None) -> int:
    """With `argv` the process is the caller's, and is left as it was."""
    with ExitStack() as restore:
        if isinstance(sys.stdout, io.TextIOWrapper):
            restore.callback(sys.stdout.reconfigure, errors=sys.stdout.errors)
            # A legacy Windows code page cannot print every character of a note.
            sys.stdout.reconfigure(errors="backslashreplace")
        if argv is not None:
            return _run(argv)
        try:
            with tuned(then_exit=True):
                return _run(sys.argv[1:])
        except BrokenPipeError:
            # The reader (`| head`) has gone; Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return Exit.FAILED


def _run(arguments: Sequence[str]) -> int:
    try:
        command = _parser().parse_args(arguments[:1]).command
        from smoking_eval.run.current import run_scope  # not needed for --help

        with run_scope():
            status = int(importlib.import_module(f"{__name__}.{command}").main(arguments[1:]))
        sys.stdout.flush()
    except (InputError, StorageError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return Exit.BAD_INPUT if isinstance(error, InputError) else Exit.FAILED
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return Exit.INTERRUPTED
    return status


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval",
        description="Accuracy, cost and latency of extracting smoking history, or your own fields.",
        epilog="\n".join(
            (f"\n{_HEADINGS[name]}:\n" if name in _HEADINGS else "") + f"  {name:<14}{purpose}"
            for name, purpose in COMMANDS.items()
        ).lstrip()
        + "\n\n`smoking-eval COMMAND --help` gives a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"smoking-eval {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the commands below")
    return parser
