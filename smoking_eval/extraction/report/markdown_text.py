"""Markdown in which users' text stays text, on GitHub too."""

import re
from collections.abc import Iterable, Sequence

from smoking_eval.files.plain import printable

# Only what would act is escaped, so that the source stays readable: `note_id` and `[90.1, 94.0]` are not.
_ACTIVE = re.compile(r"[\\`*<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|:(?=//|\w+:)|(?<=www)\.", re.I)


def escape(text: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", printable(" ".join(text.split())))
    # GitHub notifies `@name` even after a backslash.
    return escaped.replace("@", "@&#8203;")


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(escape(str(cell)) for cell in cells)} |"

    return "\n".join([line(heads), "|" + "---|" * len(heads), *map(line, rows)])


def bullets(lines: Iterable[str]) -> str:
    """Each line starts with our own words, so none can open a block."""
    return "\n".join(f"- {escape(line)}" for line in lines)


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text.strip())}\n{fence}"


def folded(label: str, blocks: Iterable[str]) -> str:
    """Blocks that open on a click."""
    return "\n\n".join([f"<details><summary>{label}</summary>", *blocks, "</details>"])
