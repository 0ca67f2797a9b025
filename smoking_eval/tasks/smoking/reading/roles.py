"""Turns clauses into facts, giving each time and amount the role that the cue before it implies."""

from msgspec import Struct, field
from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly
from smoking_eval.tasks.smoking.reading.clauses import CHANGES, LINKS, Clause
from smoking_eval.tasks.smoking.reading.cues import interpret
from smoking_eval.tasks.smoking.reading.facts import (
    LIKELY,
    PLAIN,
    Fact,
    Interval,
    Link,
    Measure,
    MeasureKind,
    Status,
    Step,
    StepKind,
)
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.links import PAST_EVENT, dates_the_event, read_link
from smoking_eval.tasks.smoking.reading.statements import Said
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import MONTH, Anchor, Point
from smoking_eval.tasks.smoking.reading.totals import is_threshold
from smoking_eval.tasks.smoking.reading.wording import (
    ends_at_event,
    is_daily,
    only_mentions_relapse,
    preposition_of,
    times_the_quit,
)

_LIFETIME_TRIAL = 5  # packs: the policy's 100 cigarettes
_BARE_TIME = tag_set("POINT IN AT WHEN PRONOUN WAS HEDGE")
_INTERRUPTIONS = tag_set("QUIT BREAK ATTEMPT ABSTINENT RESTART EXCEPT")
_STEP_OF: dict[str, StepKind] = {"QUIT": "quit", "START": "start", "RESTART": "restart", "CHANGE": "change"}
_VERBS = tag_set("SMOKED SMOKES HAS_SMOKED")


class _Reader(Struct):
    anchor: Anchor
    clause: Clause
    said: Said
    facts: list[Fact] = field(default_factory=list)
    role: StepKind | None = None  # the kind of the last step
    paused: bool = False  # the last step is the "from" of a break
    open_cue: int | None = None  # the position in `facts` of a start, stop or change that lacks its time
    unbroken: bool = False  # the sentence gives a rate, and no quit or break
    of_guideline: bool = False  # the sentence speaks of a screening rule
    loose: Point | None = None  # a time that came before its cue: "In 2010, he quit"

    @property
    def waiting(self) -> bool:
        """Whether a quit lacks its time."""
        return self.role == "quit" and self.open_cue is not None

    @property
    def follows_rate(self) -> bool:
        return next((fact.kind for fact in reversed(self.facts) if fact.kind != "vote"), "") == "rate"

    @property
    def tells_of_the_past(self) -> bool:
        return any(fact.kind == "vote" and fact.value[0] in ("past", "former") for fact in self.facts)

    def step(self, kind: StepKind, when: Point | Link | None = None) -> None:
        self.facts.append(Step(kind, when, self.clause))

    def measure(self, kind: MeasureKind, amount: Amount, before_cue: bool = False) -> None:
        fact = Measure(kind, amount, self.clause)
        if before_cue and self.open_cue is not None:
            self.facts.insert(self.open_cue, fact)
            self.open_cue += 1
        else:
            self.facts.append(fact)

    def total(self, amount: Amount) -> None:
        if not (self.of_guideline and is_threshold(amount, self.clause.tags)):
            self.measure("total", amount)

    def forget_cue(self) -> None:
        self.role, self.open_cue, self.paused = None, None, False

    def cue(self, kind: StepKind, when: Point | None = None) -> None:
        self.role, self.open_cue, self.paused = kind, len(self.facts), False
        self.step(kind)
        if dated := when or self.loose:
            self.date_cue(dated)
        self.loose = None

    def date_cue(self, when: Point | Link) -> None:
        if self.open_cue is not None and isinstance(cue := self.facts[self.open_cue], Step):
            self.facts[self.open_cue], self.open_cue = replace(cue, value=when), None
        elif self.role:
            self.step(self.role, when)

    def point(self, when: Point, before: list[str]) -> None:
        preposition, tags = preposition_of(before), self.clause.tags
        cued = not CHANGES.isdisjoint(before) or self.said.stopped
        quitting = self.role == "quit"
        ends = preposition in ("TO", "UNTIL")
        if self.anchor.is_future(when):
            if quitting and self.open_cue is not None:
                self.facts[self.open_cue] = Status("vote", ("current", LIKELY), self.clause)
                self.open_cue = None
        elif preposition == "FROM" and (tags & {"BREAK", "EXCEPT"} or (quitting and cued)):
            self.date_cue(when) if quitting else self.cue("quit", when)
            self.role, self.paused = None, True
        elif ends and (self.paused or (quitting and cued)):
            self.cue("restart", when)
        elif ends:
            if self.loose and "POINT" in before:  # "1973 until 2007"
                self.cue("start")
            self.cue("end", when)
        elif preposition == "SINCE" and before[-3:-1] == ["FORMER", "SMOKER"] and when.form != "age":
            self.cue("quit", when)
        elif preposition in ("SINCE", "FROM") and not (cued and (self.open_cue is not None or quitting)):
            self.cue("start", when)
        else:
            self.plain_point(when, cued)

    def plain_point(self, when: Point, cued: bool) -> None:
        """A time with no preposition that gives it a role of its own."""
        tags = self.clause.tags
        near = cued or tags <= _BARE_TIME
        last = self.facts[-1].value if self.facts else None
        if isinstance(last, Link) and last.tokens and near and not cued:
            last.tokens.append(Token("POINT", when))  # "a year after her stroke (2012)" dates the stroke
        elif (self.open_cue is not None and (near or self.role != "restart")) or (
            self.role == "quit" and near
        ):
            self.date_cue(when)
        elif self.role == "restart" and near and not cued and self.facts[-1].clause.opener == "OPEN":
            self.cue("quit", when)  # "quit in 2005 (restarted 2008) and again in 2016"
        elif tags >= {"FORMER", "SMOKER"} and when.form != "age" and "WORD" not in tags:
            self.step("quit", when)
        elif self.clause.opener == "OPEN" and near and last == ("former", PLAIN) and when.form == "date":
            self.step("end", when)  # "ex-smoker (2012)"
        elif self.clause.opener == "BUT" and near and "WAS" in tags and self.tells_of_the_past:
            self.step("end", when)  # "she smoked, but that was 30 years ago"
        elif "EXPERIMENT" not in tags:
            self.loose = when

    def duration(self, tokens: list[Token], i: int) -> None:
        length = tokens[i].value
        before = [token.tag for token in tokens[:i]]
        after = [token.tag for token in tokens[i + 1 : i + 4] if token != Token("SMOKING")]  # not a label's
        if after[:1] == ["LATER"] or (
            after[:1] == ["AFTER"] and self.role != "quit" and "FOR" not in before[-2:]
        ):
            self.facts.append(Interval("later", length, self.clause))
        elif "EXCEPT" in before or "BREAK" in after[:2] or ("BREAK" in before and "RATE" not in before):
            self.facts.append(Interval("break", length, self.clause))
        elif self.role == "restart" and before[-1:] == ["AFTER"]:
            self.facts.insert(self.open_cue or len(self.facts), Interval("break", length, self.clause))
            self.open_cue = None
        elif (
            self.said.stopped
            or (
                "LASTED" in before
                and "RATE" not in self.clause.tags
                and not self.follows_rate
                and not self.unbroken
            )
            or (self.role == "quit" and (self.waiting or "QUIT" in before) and times_the_quit(before, after))
        ):
            self.facts.append(Interval("idle", length, self.clause))
        elif length.unit < MONTH and "QUANTITY" in self.clause.tags:
            return
        elif after[:2] != ["HISTORY", "WORD"] and (
            "RATE" in before or after[:1] != ["WORD"] or "RATE" in after
        ):
            # In "rose from 1 ppd for 10 years to 2 ppd", the years too come before the change.
            earlier = self.role == "change" and before[-3:] == ["FROM", "RATE", "FOR"]
            self.measure("years", length.years, before_cue=earlier)
            if "ANOTHER" in before[-2:]:
                self.clause.tags.add("THEN")
            if "RECENT" in before[-2:] and self.role in ("restart", "change") and self.open_cue is not None:
                self.date_cue(self.anchor.before_visit(*length))

    def amount(self, tokens: list[Token], i: int) -> None:
        tag, packs, tags = tokens[i].tag, tokens[i].value, self.clause.tags
        in_all = tags & {"EVER", "TOTAL_WORD", "EXPERIMENT", "ATTEMPT"} and "DURATION" not in tags
        if tag == "TOTAL":
            self.total(packs)
        elif tag == "QUANTITY" and (in_all or packs.high >= _LIFETIME_TRIAL):
            if packs.middle < _LIFETIME_TRIAL or (
                packs.kind == "upper_bound" and packs.high == _LIFETIME_TRIAL
            ):
                self.facts.append(Status("vote", ("tried", PLAIN), self.clause))
        elif packs.high <= 0:
            return
        elif i and tokens[i - 1].tag == "FROM" and self.role == "change" and self.open_cue is not None:
            self.measure("rate", packs, before_cue=True)  # "cut down from 2 packs" names the earlier rate
        elif tag != "QUANTITY" or is_daily(tokens, tags):
            self.measure("rate", packs)

    def take(self, tokens: list[Token], i: int) -> None:
        token = tokens[i]
        if token.tag == "RESTART" and only_mentions_relapse(tokens, i):
            return
        if token.tag in CHANGES and not (self.said.stopped and token.tag == "QUIT"):
            self.cue(_STEP_OF[token.tag])
        elif token.tag == "POINT":
            self.point(token.value, [earlier.tag for earlier in tokens[:i]])
        elif token.tag == "DURATION":
            self.duration(tokens, i)
        elif token.tag in ("TOTAL", "RATE", "QUANTITY", "COUNT"):
            self.amount(tokens, i)
        elif token.tag == "FACTOR":
            self.measure("factor", exactly(token.value))
        elif token.tag == "THEN":
            self.step("next")

    def read(self, clause: Clause) -> None:
        self.clause, self.said = clause, interpret(clause)
        tokens = self.said.tokens
        self.facts += [Status("vote", vote, clause) for vote in self.said.votes]
        if clause.opener in ("THEN", "EARLIER"):
            self.step("next")
        dates_quit = self.role == "quit" and clause.tags - {"FOR"} <= _BARE_TIME | LINKS
        if (clause.opener in ("THEN", "EARLIER", "STOP", "BUT", "WHICH") and not dates_quit) or (
            not self.said.stopped and not clause.tags.isdisjoint(_VERBS)
        ):
            self.forget_cue()
        if self.said.stopped:
            self.cue("quit")
        for i in range(len(tokens)):
            if self.waiting and (link := read_link(tokens, i, self.anchor)):
                self.date_cue(link)
                for token in tokens[i:]:
                    if token.tag == "TOTAL":
                        self.total(token.value)
                return
            if tokens[i].tag == "UNTIL" and ends_at_event(tokens, i):
                self.cue("end")
                self.date_cue(Link(tokens[i + 1 :]))
                return
            self.take(tokens, i)


def _fronted_link(clause: Clause, anchor: Anchor) -> Link | None:
    """The link that opens "After his stroke, he quit" or "Two years later she quit"."""
    link = read_link(clause.tokens, 0, anchor) if clause.tokens else None
    return link if isinstance(link, Link) else None


def _read_sentence(clauses: list[Clause], reader: _Reader) -> None:
    tags = set().union(*(clause.tags for clause in clauses))
    reader.of_guideline = "GUIDELINE" in tags
    reader.unbroken = "RATE" in tags and tags.isdisjoint(_INTERRUPTIONS)
    for i, clause in enumerate(clauses):
        last = reader.facts[-1].value if reader.facts else None
        if clause.opener == "WITH" and isinstance(last, Link) and last.tokens:
            last.tokens.extend(clause.tokens)  # "when she was diagnosed with COPD"
        elif isinstance(last, Link) and last.tokens and dates_the_event(clause):
            last.tokens.extend(token for token in clause.tokens if token.tag == "POINT")
        ties = [token for token in clause.tokens[:2] if token.tag in LINKS and token.text not in PAST_EVENT]
        if clause.ours or (reader.waiting and ties):
            reader.read(clause)
        elif clause.tokens and clause.opener not in ("WITH", "OPEN"):
            reader.forget_cue()
        if reader.waiting and "QUIT" in clause.tags:
            before = [
                other for other in clauses[max(i - 2, 0) : i] if not other.ours or "LATER" in other.tags
            ]
            links = (_fronted_link(other, reader.anchor) for other in (clause, *before))
            if link := next(filter(None, links), None):
                reader.date_cue(link)


def read_facts(sentences: list[list[Clause]], anchor: Anchor) -> list[Fact]:
    readers: list[_Reader] = []
    for clauses in sentences:
        first = clauses[0]
        if not (readers and readers[-1].waiting) and not any(clause.ours for clause in clauses):
            continue
        # A sentence starts afresh, unless it only dates the quit before it: "That was in 2011."
        dates_quit = first.ours and "POINT" in first.tags and first.tags <= _BARE_TIME
        if not (dates_quit and readers and readers[-1].waiting):
            readers.append(_Reader(anchor, first, Said([], [])))
        _read_sentence(clauses, readers[-1])
    return [fact for reader in readers for fact in reader.facts]
