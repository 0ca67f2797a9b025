"""The variables that hold API keys and addresses."""

import io
import os
import re
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.files.text import MEGABYTE, read_text

_NAME = re.compile(r"[\w.-]+", re.ASCII)


def read_environment(env_file: Path | None, root: Path) -> dict[str, str]:
    """The env file beneath the process's own variables. Blank values count as unset."""
    file = env_file or (root / ".env" if (root / ".env").is_file() else None)
    sources = (_read_env_file(file) if file else {}, os.environ)
    return {name: value.strip() for source in sources for name, value in source.items() if value.strip()}


def _read_env_file(file: Path) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    text = read_text(file, MEGABYTE)
    problems = []
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and (binding.value is None or not _NAME.fullmatch(binding.key))):
            # The line itself is never quoted: it may hold an API key.
            written = binding.original.string
            line = binding.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            problems.append(f"{file}, line {line}: expected NAME=value")
    if problems:
        raise InputError(*problems)
    values = dotenv_values(stream=io.StringIO(text))
    return {
        **{name.upper(): value or "" for name, value in values.items()},
        **{n: v or "" for n, v in values.items()},
    }
