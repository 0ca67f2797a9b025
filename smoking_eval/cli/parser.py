"""An argument parser whose errors exit like any other bad input."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from smoking_eval.errors import InputError
from smoking_eval.run.options import JOB_OF, JOBS, repeated


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        self._jobs: dict[str, Any] = {}
        # An abbreviation that works today would break when a later release adds a similar flag.
        super().__init__(allow_abbrev=False, **settings)
        self._warned: set[str] = set()
        self._jobs = {job: self.add_argument_group(job) for job in JOBS}

    def add_argument(self, *names: str, **settings: Any) -> Any:
        """Under its job's heading, where it has one."""
        return self._jobs.get(JOB_OF.get(names[-1], ""), super()).add_argument(*names, **settings)

    def parse_args(self, args: Sequence[str], namespace: Any = None) -> Any:  # type: ignore[override]
        parsed = super().parse_args(args, namespace)
        single = [action for action in self._actions if isinstance(action, argparse._StoreAction)]
        for warning in repeated(args, {flag: each.dest for each in single for flag in each.option_strings}):
            if warning not in self._warned:
                self._warned.add(warning)
                print(warning, file=sys.stderr)
        return parsed

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")
