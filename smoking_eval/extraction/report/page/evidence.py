"""A note cut at the edges of its evidence. Offsets stay here, as JavaScript counts characters otherwise."""

import itertools
from collections.abc import Mapping, Sequence

from smoking_eval.files.plain import printable


def quotes(audit: Mapping[str, str]) -> list[str]:
    """The passages in the answer key's `evidence` column."""
    return [printable(quote) for part in audit.get("evidence", "").split(" | ") if (quote := part.strip())]


def cut_at(text: str, read: Sequence[tuple[int, int]]) -> list[str]:
    """The whole text in pieces, of which the second, fourth and so on were read."""
    edges = [0]
    for start, end in sorted(read):
        if len(edges) > 1 and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += (start, end)
    pieces = (text[start:end] for start, end in itertools.pairwise([*edges, len(text)]))
    return [printable(piece.replace("\r\n", "\n")) for piece in pieces]
