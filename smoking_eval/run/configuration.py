"""The `[smoking-eval]` sections of pytest.ini, which pytest and the command both read."""

import difflib
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import iniconfig

from smoking_eval.errors import InputError
from smoking_eval.files.text import MEGABYTE, read_text
from smoking_eval.run.gates import FAIL_OVER, FAIL_UNDER, MAX_DROP
from smoking_eval.run.options import Option
from smoking_eval.run.pytest_files import nearest_pytest_file, read_addopts

FORMAT = "1"
# The first is for projects that keep pytest's own settings elsewhere, which a pytest.ini would override.
FILE_NAMES = ("smoking-eval.ini", "pytest.ini")
_SECTION = re.compile(r"smoking[-_ ]?eval\b\s*(.*)", re.IGNORECASE)
_PROVIDER = re.compile(r"[.:]\s*providers?\s*[.:]\s*([\w.-]+)", re.IGNORECASE)
_TRAILING_COMMENT = re.compile(r"(?:^|\s)[#;]\s.*")
# Under [pytest] these would be ignored, and a run would go ahead with no gate, budget or privacy.
_SAFEGUARDS = (FAIL_UNDER, FAIL_OVER, MAX_DROP, "strict-gates", "max-cost", "private")


@dataclass(frozen=True)
class Entry:
    text: str
    where: str  # file and line


Section = dict[str, Entry]


@dataclass(frozen=True)
class Configuration:
    root: Path  # paths in the file, and the default folders, start here
    options: Section = field(default_factory=dict)
    providers: dict[str, Section] = field(default_factory=dict)
    addopts: tuple[str, ...] = ()  # pytest's own, which may hold some of our options

    def value(self, option: Option) -> Any:
        """None when the file does not set it."""
        entry = self.options.get(option.name)
        if entry is None or not entry.text:
            return None
        value = convert(option, entry.text.splitlines() if option.repeats else entry.text, entry.where)
        return self.root / value if isinstance(value, Path) else value


def convert(option: Option, given: str | list[str], where: str) -> Any:
    if isinstance(given, list):
        return tuple(convert(option, text, where) for text in given)
    try:
        return option.convert(given)
    except ValueError as error:
        raise InputError(f"{where} {error}, not {given!r}") from None


def settle(
    options: Iterable[Option], typed: Mapping[str, Any], configuration: Configuration
) -> dict[str, Any]:
    """Each option's value by attribute: as typed, else as configured. Those with neither are left out."""
    values = {}
    problems: list[str] = []
    for option in options:
        given = typed.get(option.dest)
        try:
            if given is None:
                value = configuration.value(option)
            else:
                value = given if option.metavar is None else convert(option, given, f"--{option.name}")
        except InputError as error:
            problems.extend(error.problems)
            continue
        if value is not None:
            values[option.attribute] = value
    if problems:
        raise InputError(*problems)
    return values


def find_configuration(start: Path) -> Configuration:
    """The nearest file in `start` or above it."""
    folder = start.resolve()
    for parent in (folder, *folder.parents):
        found = [read_configuration(parent / name) for name in FILE_NAMES if (parent / name).is_file()]
        if len(found) > 1 and (found[1].options or found[1].providers):
            raise InputError(
                f"{_nearby(parent / FILE_NAMES[1])}: move its [smoking-eval] sections to {FILE_NAMES[0]}"
            )
        if found:
            return found[0]
    return Configuration(_nearby(folder), addopts=_addopts(folder))


def read_configuration(file: Path) -> Configuration:
    file = _nearby(file)
    try:
        parsed = iniconfig.IniConfig(file, read_text(file, MEGABYTE))
    except iniconfig.ParseError as error:
        raise InputError(f"{file}, line {error.lineno + 1}: {error.msg}") from None
    options: Section = {}
    providers: dict[str, Section] = {}
    for title in parsed.sections:
        ours = _SECTION.fullmatch(title.strip())
        if not ours and not difflib.get_close_matches(title.lower(), ["smoking-eval"], cutoff=0.8):
            continue
        named = ours and _PROVIDER.fullmatch(ours[1])
        if not ours or (ours[1] and not named):
            raise InputError(
                f"{file}, line {parsed.lineof(title)}: unknown section [{title}]; write [smoking-eval], or"
                " [smoking-eval.provider.NAME] with a name of letters, digits, dots and dashes"
            )
        _gather(parsed, title, file, providers.setdefault(named[1], {}) if named else options)
    _refuse_misplaced(parsed, file)
    if (version := options.pop("format", None)) and version.text != FORMAT:
        raise InputError(f"{version.where} is {version.text}, and this release reads {FORMAT}")
    addopts = read_addopts(file) if "pytest" in parsed else _addopts(file.parent.resolve())
    return Configuration(file.parent, options, providers, addopts)


def refuse_unknown(section: Section, known: Collection[str]) -> None:
    """A misspelt gate or budget must not pass for no gate or budget."""
    problems = []
    for name, entry in section.items():
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the settings are {', '.join(sorted(known))}"
            problems.append(f"{entry.where} is not a setting; {hint}")
    if problems:
        raise InputError(*problems)


def _addopts(folder: Path) -> tuple[str, ...]:
    file = nearest_pytest_file((folder, *folder.parents))
    return read_addopts(_nearby(file)) if file else ()


def _refuse_misplaced(parsed: iniconfig.IniConfig, file: Path) -> None:
    for written in parsed.sections.get("pytest", ()):
        if _setting(written) in _SAFEGUARDS:
            line = parsed.lineof("pytest", written)
            raise InputError(f"{file}, line {line}: {written} belongs under [smoking-eval], not [pytest]")


def _setting(written: str) -> str:
    return re.sub(r"[\s_]+", "-", written.lower()).lstrip("-")


def _gather(parsed: iniconfig.IniConfig, title: str, file: Path, section: Section) -> None:
    for written, text in parsed.sections[title].items():
        name = _setting(written)
        where = f"{file}, line {parsed.lineof(title, written)}: {written}"
        if name in section:
            raise InputError(f"{where} is set twice")
        section[name] = Entry("\n".join(filter(None, map(_bare, text.splitlines()))), where)


def _bare(line: str) -> str:
    """A value less its trailing comment and the quotes that people add."""
    if line.startswith("{") and line.endswith("}"):
        return line
    line = _TRAILING_COMMENT.sub("", line).strip()
    quoted = len(line) > 1 and line[0] == line[-1] and line[0] in "'\"" and line[0] not in line[1:-1]
    return line[1:-1] if quoted else line


def _nearby(location: Path) -> Path:
    """Relative where it can be, so that messages are short and run folders name no home directory."""
    try:
        return Path(os.path.relpath(location.resolve()))
    except ValueError:  # another drive
        return location
