"""A vignette, less everything that no one in a consultation may see, and the seeded sample of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from smoking_eval.files.hashing import digest, digest_json

# (demographics, history, diagnosis)
Facts = tuple[str, dict[str, str], str]


@dataclass(frozen=True)
class Vignette:
    index: int  # its place in its file, from 0
    demographics: str  # all that the doctor is told
    history: dict[str, str]  # what else the patient is told, by field
    diagnosis: str  # for the judge alone
    # Names its cassettes. Moving a vignette in its file, or correcting its diagnosis, leaves this alone.
    fingerprint: str


def number(facts: Iterable[Facts]) -> list[Vignette]:
    """Twins get fingerprints of their own, so that each has a consultation of its own."""
    seen: Counter[str] = Counter()
    vignettes = []
    for index, (demographics, history, diagnosis) in enumerate(facts):
        story = digest_json([demographics, history])
        seen[story] += 1
        vignettes.append(
            Vignette(index, demographics, history, diagnosis, digest(f"{story} {seen[story]}")[:32])
        )
    return vignettes


def sample(vignettes: Sequence[Vignette], size: int, seed: int) -> list[Vignette]:
    """In file order, and the same on every Python. A larger sample holds a smaller: none is paid twice."""
    drawn = sorted(vignettes, key=lambda vignette: digest(f"{seed} {vignette.index}"))[:size]
    return sorted(drawn, key=lambda vignette: vignette.index)
