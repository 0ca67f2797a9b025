"""The names of the events to which a quit may be tied."""

from collections.abc import Iterator

from smoking_eval.tasks.smoking.reading.lexicon import Token, word_lists

NAMES = word_lists("events.txt")
GENERAL = frozenset(NAMES.pop("general"))
RELATED = {event: group.split(" / ") for group in NAMES.pop("related") for event in group.split(" / ")}
CHILDREN = frozenset(NAMES.pop("any child"))
LASTING = frozenset(NAMES.pop("lasting"))
_EVENT_OF = {name: heading for heading, names in NAMES.items() for name in names}


def named_events(tokens: list[Token]) -> Iterator[tuple[int, str]]:
    """Each known event, with the position at which its name starts."""
    for i, token in enumerate(tokens):
        pair = " ".join(each.text for each in tokens[i : i + 2])
        for name in {pair, token.text}:
            if name in _EVENT_OF:
                yield i, _EVENT_OF[name]
