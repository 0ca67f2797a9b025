"""Reads the patient's clauses into facts: what they say of status, amounts, and starts and stops."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from smoking_eval.suites.smoking.reading.amounts import exactly
from smoking_eval.suites.smoking.reading.clauses import ABOUT_SMOKING, CHANGES, LINKS, Clause
from smoking_eval.suites.smoking.reading.cues import Said, interpret
from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.times import Anchor, Point

_LIFETIME_TRIAL = 5  # packs: the policy's 100 cigarettes


class Fact(NamedTuple):
    """One step of a history.

    kind     value
    total    Amount of pack-years           rate     Amount of packs a day
    years    Amount of years smoked         factor   the change of rate, as a multiplier
    start    Point                          end      Point at which a period ended
    quit     Point, Link or None            restart  Point or None
    change   Point or None                  next     None: another period follows
    break    Duration, between periods      idle     Duration: a break, or the time since the last quit
    later    Duration from the last step    vote     (status, weight)
    """

    kind: str
    value: Any
    clause: Clause


class Link(NamedTuple):
    """A quit dated by something else: "2 years after his stroke", "that year"."""

    tokens: list[Token]  # what names the event; empty for the time last spoken of
    offset: float = 0
    unit: float = 365


@dataclass
class _Reader:
    """Gives each time and amount of a sentence the role that the cue before it implies."""

    anchor: Anchor
    facts: list[Fact] = field(default_factory=list)
    open_cue: int | None = None  # the position in `facts` of a start, stop or change that lacks its time
    loose: Point | None = None  # a time that came before its cue: "In 2010, he quit"
    role: str = ""

    def add(self, kind: str, value: Any, clause: Clause) -> None:
        self.facts.append(Fact(kind, value, clause))

    def cue(self, kind: str, clause: Clause) -> None:
        self.role, self.open_cue = kind, len(self.facts)
        self.add(kind, None, clause)
        if self.loose:
            self.date_cue(self.loose, clause)
            self.loose = None

    def date_cue(self, when: Point | Link, clause: Clause) -> None:
        if self.open_cue is None:
            self.add(self.role, when, clause)
        else:
            self.facts[self.open_cue] = self.facts[self.open_cue]._replace(value=when)
            self.open_cue = None

    def point(self, when: Point, before: list[str], said: Said, clause: Clause) -> None:
        preposition = next(
            (
                tag
                for tag in reversed(before[-3:])
                if tag in ("SINCE", "FROM", "TO", "UNTIL", "BEFORE", "AFTER")
            ),
            "",
        )
        if "POINT" in before[-2:] and before[-1] == "DASH":
            preposition = "TO"
        cued = not CHANGES.isdisjoint(before) or said.stopped
        if self.anchor.is_future(when):
            if self.role == "quit" and self.open_cue is not None:
                self.facts[self.open_cue] = Fact("vote", ("current", 1.4), clause)
                self.open_cue = None
        elif preposition == "FROM" and self.role == "quit" and cued:
            self.date_cue(when, clause)
            self.role = "paused"
        elif preposition in ("TO", "UNTIL") and (
            self.role == "paused" or (self.role == "quit" and cued and "QUIT" not in before[-2:])
        ):
            self.cue("restart", clause)
            self.date_cue(when, clause)
        elif preposition in ("TO", "UNTIL") and "QUIT" not in before[-2:]:
            self.add("end", when, clause)
            self.role, self.open_cue = "end", None
        elif (
            preposition in ("SINCE", "FROM")
            and not (cued and self.open_cue is not None)
            and not (said.stopped and self.role == "quit")
        ):
            self.add("start", when, clause)
            self.role, self.open_cue = "start", None
        elif self.open_cue is not None or (
            self.role == "quit"
            and (cued or clause.tags <= {"POINT", "IN", "AT", "WHEN", "PRONOUN", "WAS", "HEDGE"})
        ):
            self.date_cue(when, clause)
        elif (
            "FORMER" in clause.tags
            and "SMOKER" in clause.tags
            and when.form != "age"
            and "WORD" not in clause.tags
        ):
            self.add("quit", when, clause)
        else:
            self.loose = when

    def duration(self, tokens: list[Token], i: int, said: Said, clause: Clause) -> None:
        length = tokens[i].value
        before = [token.tag for token in tokens[:i]]
        after = [token.tag for token in tokens[i + 1 : i + 4]]
        if after[:1] == ["LATER"] or (after[:1] == ["AFTER"] and self.role != "quit"):
            self.add("later", length, clause)
            if self.role == "quit" and self.open_cue is not None and "QUIT" in before:
                self.date_cue(Link([], length.number.middle, length.unit), clause)
            return
        if "EXCEPT" in before or "BREAK" in after[:2] or ("BREAK" in before and "RATE" not in before):
            self.add("break", length, clause)
        elif (
            "LASTED" in before
            or after[:1] == ["ABSTINENT"]
            or (self.role == "quit" and self._times_the_quit(before, after, said))
        ):
            self.add("idle", length, clause)
        elif self.role == "restart" and before[-1:] == ["AFTER"]:
            self.facts.insert(self.open_cue or len(self.facts), Fact("break", length, clause))
            self.open_cue = None
        elif (
            ("WORD" in before[-2:] and ABOUT_SMOKING.isdisjoint(before))
            or after[:1] == ["WORD"]
            or after[:2] == ["HISTORY", "WORD"]
        ):
            return
        elif "RECENT" in before[-2:] and self.role in ("restart", "change") and self.open_cue is not None:
            self.date_cue(self.anchor.before_visit(*length), clause)
            self.add("years", length.years, clause)
        else:
            if "ANOTHER" in before[-2:]:
                clause.tags.add("THEN")
            self.add("years", length.years, clause)
            if "RECENT" in before[-2:]:
                self.add("start", self.anchor.before_visit(*length), clause)

    @staticmethod
    def _times_the_quit(before: list[str], after: list[str], said: Said) -> bool:
        """ "quit for 5 years" and "has not smoked in 5 years", as against "quit after 30 years"."""
        if said.stopped:
            return True
        if "QUIT" not in before or ABOUT_SMOKING.intersection(after) or "HISTORY" in after:
            return False
        since_cue = before[len(before) - before[::-1].index("QUIT") :]
        return {"AFTER", "SMOKED", "RATE"}.isdisjoint(since_cue)

    def link(self, tokens: list[Token], i: int, clause: Clause) -> bool:
        """Ties the open quit to an event, if the words from `i` name one."""
        rest = tokens[i + 1 :]
        tags = [token.tag for token in rest]
        if (
            tags[:1] == ["POINT"]
            or tags[:2] in (["HEDGE", "POINT"], ["PRONOUN", "POINT"])
            or tags[:3] == ["PRONOUN", "WAS", "POINT"]
        ):
            return False
        if {"WORD", "RELATIVE", "BORN"}.isdisjoint(tags) or not {
            "RATE",
            "TOTAL",
            "SMOKING",
            "QUIT",
        }.isdisjoint(tags[:3]):
            return False
        offset, unit = 0.0, 365.0
        if i and tokens[i - 1].tag == "DURATION" and tokens[i].tag in ("AFTER", "BEFORE"):
            length = tokens[i - 1].value
            offset, unit = length.number.middle * (1 if tokens[i].tag == "AFTER" else -1), length.unit
        self.date_cue(Link(rest, offset, unit), clause)
        return True

    def amount(self, tokens: list[Token], i: int, said: Said, clause: Clause) -> None:
        token = tokens[i]
        if token.tag == "TOTAL":
            self.add("total", token.value, clause)
        elif token.tag == "QUANTITY" and (
            (clause.tags & {"EVER", "TOTAL_WORD", "EXPERIMENT", "ATTEMPT"} and "DURATION" not in clause.tags)
            or token.value.high >= _LIFETIME_TRIAL
        ):
            if token.value.middle < _LIFETIME_TRIAL or (
                token.value.kind == "upper_bound" and token.value.high == _LIFETIME_TRIAL
            ):
                self.add("vote", ("tried", 3), clause)
        elif token.value.high > 0:
            if i and tokens[i - 1].tag == "FROM" and self.role == "change" and self.open_cue is not None:
                # "cut down from 2 packs" names the rate before the change.
                self.facts.insert(self.open_cue, Fact("rate", token.value, clause))
                self.open_cue += 1
            else:
                self.add("rate", token.value, clause)

    def read(self, clause: Clause, said: Said) -> None:
        tokens = said.tokens
        if clause.opener in ("THEN", "EARLIER"):
            self.add("next", None, clause)
        if clause.opener in ("THEN", "EARLIER", "STOP", "BUT") or (
            not said.stopped and not clause.tags.isdisjoint({"SMOKED", "SMOKES", "HAS_SMOKED"})
        ):
            self.role, self.open_cue = "", None
        if said.stopped:
            self.cue("quit", clause)
        for i, token in enumerate(tokens):
            waiting = self.role == "quit" and self.open_cue is not None
            if waiting and token.tag in LINKS and self.link(tokens, i, clause):
                return
            if not (waiting and self.dates_quit(tokens, i, clause)):
                self.take(tokens, i, said, clause)

    def dates_quit(self, tokens: list[Token], i: int, clause: Clause) -> bool:
        token = tokens[i]
        if token.tag in ("THAT_TIME", "NEXT_YEAR"):
            self.date_cue(Link([], float(token.tag == "NEXT_YEAR")), clause)
        elif token.text == "today" and i and tokens[i - 1].tag in ("QUIT", "SMOKING"):
            self.date_cue(self.anchor.before_visit(exactly(0), 1, "today"), clause)
        is_offset = token.tag == "DURATION" and any(
            t.tag in ("AFTER", "BEFORE") for t in tokens[i + 1 : i + 2]
        )
        return is_offset and any(t.tag == "QUIT" for t in tokens[:i])

    def take(self, tokens: list[Token], i: int, said: Said, clause: Clause) -> None:
        token = tokens[i]
        tag = token.tag
        if tag in CHANGES and not (said.stopped and tag == "QUIT"):
            self.cue(tag.lower(), clause)
        elif tag == "POINT":
            self.point(token.value, [t.tag for t in tokens[:i]], said, clause)
        elif tag == "DURATION":
            self.duration(tokens, i, said, clause)
        elif tag in ("TOTAL", "RATE", "QUANTITY", "COUNT"):
            self.amount(tokens, i, said, clause)
        elif tag == "FACTOR":
            self.add("factor", exactly(token.value), clause)
        elif tag == "THEN":
            self.add("next", None, clause)


def read_facts(sentences: list[list[Clause]], anchor: Anchor) -> list[Fact]:
    reader = _Reader(anchor)
    for clauses in sentences:
        reader.role, reader.open_cue, reader.loose = "", None, None
        for clause in clauses:
            if clause.ours:
                said = interpret(clause)
                reader.facts += [Fact("vote", vote, clause) for vote in said.votes]
                reader.read(clause, said)
            elif clause.tokens and clause.opener != "WITH":
                reader.open_cue = None
                reader.role = ""
    return reader.facts
