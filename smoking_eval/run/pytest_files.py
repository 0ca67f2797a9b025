"""pytest's own settings files, whose `addopts` may hold our options, a budget or --private among them."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import iniconfig

from smoking_eval.errors import InputError
from smoking_eval.files.text import MEGABYTE, read_text

# In the order that pytest tries them, each with its section. The first four count even when empty.
_SECTIONS = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


def pytest_file(folder: Path) -> Path | None:
    """The file from which pytest would take its settings in this very folder."""
    for name, section in _SECTIONS.items():
        file = folder / name
        if file.is_file() and ("pytest" in name or f"[{section}" in skim(file)):
            return file
    return None


def nearest_pytest_file(folders: Iterable[Path]) -> Path | None:
    return next(filter(None, map(pytest_file, folders)), None)


def read_addopts(file: Path) -> tuple[str, ...]:
    text = read_text(file, MEGABYTE)
    try:
        if file.suffix == ".toml":
            options = _toml_section(text, _SECTIONS.get(file.name, "tool.pytest")).get("addopts", "")
        else:
            options = iniconfig.IniConfig(file, text).get(_SECTIONS.get(file.name, "pytest"), "addopts") or ""
        return tuple(map(str, options) if isinstance(options, list) else shlex.split(str(options)))
    except (ValueError, RecursionError, iniconfig.ParseError) as error:
        raise InputError(f"{file}: cannot read pytest's addopts: {error}") from None


def _toml_section(text: str, title: str) -> Any:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    section = tomllib.loads(text)
    for name in title.split("."):
        section = section.get(name, {})
    return section.get("ini_options", section)


def skim(file: Path) -> str:
    """A team's file, to look for a mark in. One that cannot be read has none."""
    try:
        return file.read_text("utf-8", "replace")
    except OSError:
        return ""
