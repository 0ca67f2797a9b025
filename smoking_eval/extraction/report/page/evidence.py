"""A note cut at the edges of its evidence. Offsets stay here, as JavaScript counts characters otherwise."""

import itertools
import re
from collections.abc import Mapping, Sequence

from smoking_eval.files.plain import printable

Span = tuple[int, int]
# (text, marks): the sum of 1 if the task read it and 2 if the answer key quotes it
Part = tuple[str, int]


def quotes(audit: Mapping[str, str]) -> list[str]:
    """The passages in the key's `evidence` column."""
    return [quote for part in audit.get("evidence", "").split(" | ") if (quote := part.strip())]


def highlighted(text: str, quoted: Sequence[str], read: Sequence[Span]) -> tuple[list[Part], list[str]]:
    """The parts of the note, and the quotes that it does not hold."""
    found = {quote: _find(quote, text) for quote in quoted}
    steps = [(start, end, 0) for start, end in read] + [(*span, 1) for span in found.values() if span]
    edges = sorted(edge for start, end, kind in steps for edge in ((start, kind, 1), (end, kind, -1)))
    depth = [0, 0]
    parts = []
    for (start, kind, step), (end, _, _) in itertools.pairwise([(0, 0, 0), *edges, (len(text), 0, 0)]):
        depth[kind] += step
        if start < end:
            shown = printable(text[start:end].replace("\r\n", "\n"))
            parts.append((shown, (depth[0] > 0) + 2 * (depth[1] > 0)))
    return parts, [quote for quote, span in found.items() if not span]


def _find(quote: str, text: str) -> Span | None:
    if (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    # People retype a quote without its line breaks and capitals.
    match = re.search(r"\s+".join(map(re.escape, quote.split())), text, re.I)
    return match.span() if match else None
