"""Each provider's score by kind of difficulty, where the answer key tags its notes so."""

from smoking_eval.extraction.report.headline import Row
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.formats import percent

COLUMN = "difficulty"
_MOST_KINDS = 12


def by_difficulty(summary: Summary) -> list[Row]:
    """A row a kind, and a column a provider. The full reports have every audit column, with intervals."""
    scores = [provider.subgroups.get(COLUMN, {}) for provider in summary.providers.values()]
    kinds = [kind for kind in scores[0] if all(kind in each for each in scores)]
    if len(kinds) > _MOST_KINDS:
        return []
    return [
        [kind, *(f"{percent(each[kind].value)} of {each[kind].total:,}" for each in scores)] for kind in kinds
    ]
