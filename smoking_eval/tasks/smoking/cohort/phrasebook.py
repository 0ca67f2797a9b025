"""Reads the wordings and layouts, and fills them in.

In a wording, `[a|b|]` is one of its alternatives, `{#2-9}` or `{#6.5-8.0}` is a number in that range, and
`{name}` is a given value or else one of the wordings of that name. `{Name}` starts with a capital, and
`{name:style}` sets out a list.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from configparser import ConfigParser
from functools import cache
from pathlib import Path

from smoking_eval.tasks.smoking.cohort.dice import Dice

Filling = str | int | list[str]

_FOLDER = Path(__file__).parent
_ALTERNATIVES = re.compile(r"\[([^\[\]|]*\|[^\[\]]*)\]")
_PLACEHOLDER = re.compile(r"\{(?:#([\d.]+)-([\d.]+)|(\w+)(?::(\w+))?)\}")
_STRAY_SPACE = re.compile(r"^ (?=\S)|(?<=\S) +(?= |$)")
_BEFORE_VOWEL_SOUND = re.compile(r" (?<=\b[Aa] )(?=(?:8\d?|11|18)\b|eight|eleven)")


@cache
def wordings(file: str) -> dict[str, dict[str, list[str]]]:
    """Section, then name, then one wording a line."""
    parser = ConfigParser(interpolation=None, delimiters=("=",))
    parser.read_string((_FOLDER / "wordings" / f"{file}.ini").read_text(encoding="utf-8"))
    return {
        section: {name: lines.strip().splitlines() for name, lines in parser[section].items()}
        for section in parser.sections()
    }


@cache
def layout(family: str) -> str:
    return (_FOLDER / "layouts" / f"{family}.txt").read_text(encoding="utf-8")


def table(name: str) -> dict[str, list[str]]:
    return wordings("tables")[name]


@cache
def _voice(voice: str) -> dict[str, list[str]]:
    """A voice's own wordings, over those that it borrows."""
    merged: dict[str, list[str]] = {}
    for file in reversed(table("voices")[voice][0].split()):
        for section in wordings(file).values():
            merged |= section
    return merged


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def stopped(text: str) -> str:
    return text if text.endswith((".", '."', "_", "*")) else text + "."


def sentence(text: str) -> str:
    return capital(stopped(text))


def _with_and(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


_STYLES: dict[str, Callable[[Sequence[str]], str]] = {
    "and": _with_and,
    "commas": ", ".join,
    "semicolons": "; ".join,
    "run": " ".join,
    "lines": "\n".join,
    "sentences": lambda items: " ".join(map(sentence, items)),
    "bullets": lambda items: "\n".join(f"- {capital(item)}" for item in items),
    "indented": lambda items: "\n".join(f"    {capital(item)}" for item in items),
    "nested": lambda items: "\n".join(f"  * {capital(item)}" for item in items),
    "numbered": lambda items: "\n".join(f"{n}. {sentence(item)}" for n, item in enumerate(items, 1)),
}


class Writer:
    """Writes in one voice about one patient."""

    def __init__(self, dice: Dice, voice: str, values: Mapping[str, Filling]) -> None:
        self.dice = dice
        self.voice = voice
        self._wordings = _voice(voice)
        self._values = values

    def say(self, *names: str, **values: Filling) -> str:
        """One wording from all those under `names`."""
        return self.fill(self.dice.pick([line for name in names for line in self._wordings[name]]), **values)

    def fill(self, template: str, **values: Filling) -> str:
        found = 1
        while found:
            template, found = _ALTERNATIVES.subn(lambda match: self.dice.pick(match[1].split("|")), template)
        if "{" not in template:
            return template
        text = _PLACEHOLDER.sub(lambda match: self._placeholder(match, values), template)
        return _BEFORE_VOWEL_SOUND.sub("n ", text)

    def page(self, template: str, **values: Filling) -> str:
        """Fill a layout, without the lines that have nothing to show."""
        lines = []
        for line in template.splitlines():
            names = [match[3] for match in _PLACEHOLDER.finditer(line)]
            if not names or any(values.get((name or "").lower(), True) for name in names):
                filled = self.fill(line, **values)
                # An empty value leaves a stray space; a list may start with an indent that it means.
                lines.append(_STRAY_SPACE.sub("", filled))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

    def _placeholder(self, match: re.Match[str], values: Mapping[str, Filling]) -> str:
        low, high, name, style = match.groups()
        if name is None:
            steps = self.dice.between(int(low.replace(".", "")), int(high.replace(".", "")))
            return f"{steps // 10}.{steps % 10}" if "." in low else str(steps)
        value = values.get(name.lower(), self._values.get(name.lower()))
        if value is None:
            value = self.say(name.lower(), **values)
        text = _STYLES[style](value) if isinstance(value, list) else str(value)
        return capital(text) if name[0].isupper() else text
