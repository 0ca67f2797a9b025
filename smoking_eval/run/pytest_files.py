"""pytest's own settings files, whose `addopts` may hold our options, a budget or --private among them."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import iniconfig

from smoking_eval.errors import InputError
from smoking_eval.files.structured import parse_toml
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
            options = _toml_section(file, text, _SECTIONS.get(file.name, "tool.pytest")).get("addopts", "")
        else:
            options = iniconfig.IniConfig(file, text).get(_SECTIONS.get(file.name, "pytest"), "addopts") or ""
        return tuple(map(str, options) if isinstance(options, list) else shlex.split(str(options)))
    except (ValueError, iniconfig.ParseError) as error:
        raise InputError(f"{file}: cannot read pytest's addopts: {error}") from None


def _toml_section(file: Path, text: str, title: str) -> Any:
    section: Any = parse_toml(text, str(file))
    for name in title.split("."):
        section = section.get(name, {})
    return section.get("ini_options", section)


def skim(file: Path) -> str:
    """A team's file, to look for a mark in. One that cannot be read has none."""
    try:
        return file.read_text("utf-8", "replace")
    except OSError:
        return ""
