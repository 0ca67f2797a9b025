"""Rules that give a clause its vote on status from its tags alone. The first rule that fits decides."""

from typing import NamedTuple

from smoking_eval.tasks.smoking.reading.facts import HINT, LIKELY, PLAIN, STRONG, Vote
from smoking_eval.tasks.smoking.reading.tags import tag_set


class Rule(NamedTuple):
    needs: tuple[frozenset[str], ...]  # a tag from each of these
    unless: frozenset[str]
    vote: Vote | None


def _rule(needs: str, vote: Vote | None, unless: str = "") -> Rule:
    """`needs` lists tags that must all be there; A|B is either."""
    return Rule(tuple(tag_set(each.replace("|", " ")) for each in needs.split()), tag_set(unless), vote)


def first_vote(rules: tuple[Rule, ...], tags: set[str]) -> Vote | None:
    for needs, unless, vote in rules:
        if not any(map(tags.isdisjoint, needs)) and unless.isdisjoint(tags):
            return vote
    return None


_ANOTHER_TIME = "WHEN|AGO|UNTIL|BEFORE|POINT|FORMER|IN"

# For a clause that names smoking and states no status.
IMPLIED = (
    _rule("HAS_SMOKED", ("current", LIKELY + 0.2)),
    _rule("RECENT RATE|QUANTITY", ("current", LIKELY + 0.2), unless="SMOKED"),
    _rule(f"SMOKED {_ANOTHER_TIME}", ("former", LIKELY - 0.2), unless="SINCE RECENT"),  # "smoked in college"
    _rule(f"WAS SMOKER|RATE {_ANOTHER_TIME}", ("former", LIKELY - 0.2), unless="SINCE RECENT"),
    _rule("SMOKED", ("past", LIKELY - 0.2)),
    _rule("WAS SMOKER", ("past", LIKELY - 0.2)),
    _rule("WAS RATE", ("past", LIKELY - 0.2), unless="HISTORY"),
    _rule("SMOKER", ("current", LIKELY)),
    _rule("YES", ("current", 1.1), unless="HISTORY TOTAL EVER"),
    _rule("FORMER HISTORY", ("former", LIKELY)),
    _rule("HISTORY", ("history", HINT)),
    _rule("YES EVER", ("history", HINT)),
    _rule("REPORTS SMOKING RATE", ("current", LIKELY + 0.1), unless="DURATION POINT START"),
    _rule("RATE SINCE POINT", ("current", LIKELY - 0.1), unless="START"),
    _rule("START RATE|COUNT|HABIT|SINCE|CHANGE", ("current", HINT)),
    _rule("CHANGE IS RATE|COUNT|QUANTITY", ("current", PLAIN), unless="WAS FOR POINT"),  # "has cut down to"
    _rule("RATE|COUNT|HABIT|SINCE|CHANGE", ("current", 1.0)),
    _rule("DEPENDENCE", ("current", HINT)),
)

# For a clause whose negation reaches its smoking word.
DENIED = (
    _rule("NEVER|EVER RATE", None),  # "never more than a pack a day"
    _rule("NEVER|EVER", ("never", PLAIN)),
    _rule("CURRENT", ("not_now", STRONG), unless="FORMER"),
    _rule("HISTORY|FORMER", ("never", 2.5)),
    _rule("", ("denied", STRONG)),
)

# For a negated clause that goes on about smoking without naming it: "not currently", "never".
DENIED_UNNAMED = (
    _rule("WORD", None),
    _rule("NO_LONGER", ("former", LIKELY)),
    _rule("CURRENT", ("not_now", STRONG)),
    _rule("NEVER|EVER", ("never", LIKELY)),
)
