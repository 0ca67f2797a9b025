"""Looks again for the time of a quit that its own clause left undated."""

from collections.abc import Iterator
from itertools import pairwise

from smoking_eval.tasks.smoking.reading.clauses import ABOUT_SMOKING, Clause, tags_of
from smoking_eval.tasks.smoking.reading.event_names import LASTING, named_events
from smoking_eval.tasks.smoking.reading.events import Events
from smoking_eval.tasks.smoking.reading.facts import Fact, Link, point_of
from smoking_eval.tasks.smoking.reading.lexicon import WORDS, Token
from smoking_eval.tasks.smoking.reading.links import PAST_EVENT, offset_link
from smoking_eval.tasks.smoking.reading.search import Meaning
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import Point

_MOST_SENTENCES = 8
_TIES = frozenset(WORDS["ties to an event"])
_NOT_KNOWN = tag_set("UNKNOWN EXTENT AGO BLANK")  # a leftover AGO is that of "years ago"
_BEFORE_TIE = ABOUT_SMOKING | tag_set("OPEN COMMA DASH COLON THIS WAS IS PRONOUN WHICH STOP")
_ONLY_A_TIME = tag_set("POINT IN AT WAS HEDGE PRONOUN PATIENT REPORTS")
_ASIDE = _BEFORE_TIE | tag_set("CLOSE WITH AID AND IN AT HEDGE REPORTS PATIENT RELATIVE")
# An unknown verb, said of a former smoker: "he shelved cigarettes in 2013".
_DONE_TO_CIGARETTES = ["WORD", "CIGARETTE", "IN", "POINT"]


def _event(tokens: list[Token]) -> list[Token]:
    """The tokens from the name of an event on, if they name one that happened at one time."""
    diagnosed = any(token.text.startswith(("diagnos", "dx")) for token in tokens)
    at = next((i for i, event in named_events(tokens) if diagnosed or event not in LASTING), None)
    if at is None or "HISTORY" in tags_of(tokens[:at]):
        return []
    return tokens[at - (at > 0 and tokens[at - 1].tag == "RELATIVE") :]


def _until_boundary(tokens: list[Token]) -> list[Token]:
    end = next((i for i, t in enumerate(tokens) if t.tag in ("COMMA", "STOP", "AND", "CLOSE")), len(tokens))
    return tokens[:end]


def _tied_after(rest: list[Token]) -> Link | None:
    """As in "quit while in hospital for her hip", "quit (this was just after his stroke)"."""
    for i, token in enumerate(rest):
        if token.text in _TIES or (token.tag in ("AFTER", "WHEN") and token.text not in PAST_EVENT):
            event = _event(_until_boundary(rest[i + 1 :]))
            return Link(event) if event else None
        if token.tag not in _BEFORE_TIE:
            break
    return None


def _tied_before(head: list[Token], last: bool) -> Link | None:
    """As in "her stroke scared her into quitting", "it took him 2 years after his stroke to quit"."""
    event = _event(head)
    lead = head[: len(head) - len(event)][-2:]
    if event and [token.tag for token in lead] == ["DURATION", "AFTER"]:
        return offset_link(lead[0].value, lead[1], event)
    return Link(event) if event and (last or any(token.value == "moved" for token in head)) else None


def _past_aside(rest: list[Token]) -> Point | None:
    """As in "quit (cold turkey, he says with pride) in 2010", "quit with the help of Chantix in 2010"."""
    depth = 0
    for token in rest:
        depth += (token.tag == "OPEN") - (token.tag == "CLOSE")
        if token.tag == "POINT" and depth <= 0:
            when: Point = token.value
            return when
        if token.tag not in _ASIDE and depth <= 0:
            break
    return None


def _readings(tokens: list[Token]) -> Iterator[Link | Point | None]:
    for i, token in enumerate(tokens):
        rest = tokens[i + 1 :]
        if token.tag == "QUIT":
            yield from (_tied_after(rest), _tied_before(tokens[:i], last=False), _past_aside(rest))
        elif token.tag == "UNTIL" and (event := _event(_until_boundary(rest))):
            yield Link(event)
        elif [each.tag for each in tokens[i - 1 : i + 3]] == _DONE_TO_CIGARETTES:
            yield tokens[i + 2].value
        elif token.tag == "SINCE" and not _until_boundary(rest) and "QUIT" not in tags_of(tokens):
            yield _tied_before(tokens[:i], last=True)  # "and has not smoked since"


def _after_doubt(clauses: list[Clause]) -> Iterator[Meaning]:
    """As in "she is unsure when she quit, but it was about 15 years ago"."""
    for doubt, clause in pairwise(clauses):
        asked = doubt.ours and doubt.tags >= {"QUIT", "UNKNOWN"} and doubt.sentence is clause.sentence
        if asked and not clause.stale and clause.tags <= _ONLY_A_TIME:
            yield from ((token.value, clause.sentence) for token in clause.tokens if token.tag == "POINT")


def open_sentences(clauses: list[Clause], facts: list[Fact], events: Events) -> list[Sentence]:
    """Those that may hide a quit's time: after the last restart, and not saying that it is unknown."""
    restart = max((fact.clause.sentence.start for fact in facts if fact.kind == "restart"), default=0)
    told = {c.sentence: None for c in clauses if c.ours and not c.stale and c.sentence.start >= restart}
    for clause in clauses:  # where something else is quit too, a loose time may belong to that
        if not clause.ours and any("QUIT" in (token.tag, token.value) for token in clause.tokens):
            told.pop(clause.sentence, None)
    return [s for s in list(told)[:_MOST_SENTENCES] if _NOT_KNOWN.isdisjoint(tags_of(events.tokens(s)))]


def second_look(
    sentences: list[Sentence], clauses: list[Clause], facts: list[Fact], events: Events
) -> list[Meaning]:
    """The dates that a former smoker's quit may have, the likeliest first."""
    taken = [when.day for when in map(point_of, facts) if when]
    for sentence in sentences:
        for found in filter(None, _readings(events.tokens(sentence))):
            meanings = events.resolve(found, sentence) if isinstance(found, Link) else [(found, sentence)]
            if free := [m for m in meanings if m[0].day not in taken and not events.anchor.is_future(m[0])]:
                return free
    return [found for found in _after_doubt(clauses) if not events.anchor.is_future(found[0])]
