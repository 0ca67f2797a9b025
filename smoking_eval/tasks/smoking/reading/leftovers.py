"""What a reading left unused near its smoking words. Most wrong readings leave something."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from smoking_eval.tasks.smoking.reading.clauses import NAMES, Clause, tags_of
from smoking_eval.tasks.smoking.reading.facts import History, point_of
from smoking_eval.tasks.smoking.reading.tags import tag_set

_NOT_YEARS_SMOKED = tag_set("QUIT ABSTINENT NEG OTHER INHALED RELATIVE")
_STOPPED = tag_set("QUIT FORMER ABSTINENT SMOKED NEG NO_LONGER")
_SET_ASIDE = tag_set("UNKNOWN BLANK PLAN IF GUIDELINE ATTEMPT")  # these explain why a clause gave nothing
_ELSEWHERE = tag_set("OTHER INHALED RELATIVE FAMILY SECTION")
_TIMES = tag_set("POINT DURATION UNTIL SINCE AGO")
_TIES = tag_set("UNTIL AFTER WHEN BEFORE SINCE")
_TURNS = tag_set("QUIT RESTART ABSTINENT NO_LONGER AID")
_CONTRASTS = ("but", "however", "though", "although", "yet")


def has_unread_figure(history: History, clauses: list[Clause]) -> bool:
    """Whether a value is missing although the patient's clauses hold something that may give it."""
    live = [clause for clause in clauses if not clause.stale and clause.tags.isdisjoint(_SET_ASIDE)]
    kinds = {f.kind for f in history.facts if not f.clause.stale and (f.kind != "start" or f.value)}
    if history.pack_years is None:
        if any(_has_loose_number(*pair) for pair in pairwise([*live[:1], *live])):
            return True
        rated = {fact.clause.sentence for fact in history.facts if fact.kind == "rate"}
        timed = any(
            c.tags & {"DURATION", "SINCE"} and c.sentence in rated and c.tags.isdisjoint(_NOT_YEARS_SMOKED)
            for c in live
            if c.ours or _is_short(c)
        )
        if "rate" in kinds and (timed or kinds & {"years", "start"}):
            return True
    if history.status != "former" or history.quit_at:
        return False
    taken = {id(point_of(fact)) for fact in history.facts}
    sentences = {clause.sentence for clause in live if clause.ours and clause.tags & _STOPPED}
    for before, clause in pairwise([*live[:1], *live]):
        if clause.sentence in sentences and (clause.ours or (before.ours and _is_short(clause))):
            if any(token.tag == "POINT" and id(token.value) not in taken for token in clause.tokens):
                return True
            # "An ex-smoker of 30 years" gives the years of smoking, or the years since.
            says_stopped = clause.ours and ("QUIT" in clause.tags or clause.tags >= {"FORMER", "SMOKER"})
            has_length = "DURATION" in clause.tags and "AFTER" not in clause.tags and "rate" not in kinds
            if (says_stopped and has_length) or clause.tags >= {"QUIT", "AMOUNT"}:
                return True
    return False


def _has_loose_number(before: Clause, clause: Clause) -> bool:
    """Whether a number with no known unit follows a smoking word, or stands in brackets after one."""
    tags = [token.tag for token in clause.label + clause.tokens]
    if "AMOUNT" not in tags:
        return False
    if clause.opener == "OPEN" and before.ours and tags_of(before.tokens[-1:]) & NAMES:
        return True
    return clause.ours and not NAMES.isdisjoint(tags[: tags.index("AMOUNT") + 3])


def _is_short(clause: Clause) -> bool:
    """Whether a clause has too little of its own to be surely about something else."""
    return sum(token.tag in ("WORD", "OTHER", "INHALED", "RELATIVE") for token in clause.tokens) < 2


def _follows_denial(clause: Clause) -> bool:
    return "NEG" in takewhile(lambda tag: tag not in NAMES, (token.tag for token in clause.tokens))


def _may_be_ours(clause: Clause) -> bool:
    """Whether a clause that was given to another person or product does not name them, or is a denial."""
    return clause.doubtful or (bool(clause.tags & {"NEG", "NEVER"}) and "RELATIVE" not in clause.tags)


def has_unread_sentence(history: History, clauses: list[Clause]) -> bool:
    """Whether a clause gave nothing while the status is open, or affirms smoking beside a denial."""
    if history.status == "unknown":
        heard = {fact.clause.sentence for fact in history.facts}
        told = [clause for clause in clauses if clause.tags.isdisjoint({"UNKNOWN", "BLANK", "IF"})]
        if history.pack_years and any(clause.tags & _TURNS for clause in told):
            return True  # talk of quitting suggests a status
        return any(
            clause.tokens and clause.sentence not in heard if clause.ours else _may_be_ours(clause)
            for clause in told
            if clause.tags & NAMES
        )
    votes = [f for f in history.facts if f.kind == "vote" and f.value[0] == history.status == "current"]
    return bool(votes) and all(_follows_denial(fact.clause) for fact in votes)


def unused_clauses(history: History, clauses: list[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Each clause that gave nothing for no known reason, after one in its sentence or the last that did."""
    heard = {id(fact.clause) for fact in history.facts if fact.kind != "next"}
    last, sentence, sentences = None, None, 0
    for clause in clauses:
        sentences += clause.sentence is not sentence
        sentence = clause.sentence
        if id(clause) in heard and not clause.stale:
            last, sentences = clause, 0
        elif last is None or not clause.tags:
            continue
        elif sentences > 1 or clause.passage != last.passage or _is_explained(clause):
            last = None
        else:
            yield last, clause


def _is_explained(clause: Clause) -> bool:
    elsewhere = not (clause.ours or clause.tags.isdisjoint(_ELSEWHERE))
    return bool(elsewhere or clause.stale or clause.planned or clause.label or clause.tags & _SET_ASIDE)


def may_change_the_reading(history: History, before: Clause, clause: Clause) -> bool:
    """Whether an unused clause has a "but", or a turn or time that the history has room for."""
    together = clause.sentence is before.sentence
    if clause.opening in _CONTRASTS and together:
        return not (history.quit_at and "NEG" in clause.tags)
    if history.quit_at:
        return "RESTART" in clause.tags or any(token.value == "RESTART" for token in clause.tokens)
    if clause.tags & _TURNS or any(token.value == "QUIT" for token in clause.tokens):
        return clause.tags & _TURNS != {"AID"} or bool(clause.tags & _TIMES) or history.status == "unknown"
    if clause.ours and clause.tags & NAMES:
        return clause.unknown_words > 0
    if not clause.unknown_words:  # "She used to.", "since 2019"
        return bool(clause.tags & _TIMES) or "FORMER" in clause.tags
    if clause.opener == "WITH" or not (clause.tags & _TIMES and _is_short(clause)):
        return False  # "with 3 weeks of cough"
    # In another sentence, it takes a step by the patient: "Two years ago he repented."
    is_step = (
        "PRONOUN" in clause.tags and not clause.opener and clause.tags.isdisjoint({"WAS", "IS", "HISTORY"})
    )
    return together or (is_step and history.status != "never")


def has_unread_quit(history: History, clauses: list[Clause]) -> bool:
    """Whether a quit has no date though its clause ties it to something, or has words that are not known."""
    if history.status != "former" or history.quit_at:
        return False
    live = (clause for clause in clauses if clause.ours and not clause.stale and not clause.tags & _SET_ASIDE)
    return any((c.tags & _STOPPED and c.tags & _TIES) or ("QUIT" in c.tags and c.unknown_words) for c in live)
