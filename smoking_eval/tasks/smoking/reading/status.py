"""Weighs everything that a note says of the patient into one status."""

from collections import defaultdict
from collections.abc import Iterator

from smoking_eval.tasks.smoking.reading.clauses import NAMES
from smoking_eval.tasks.smoking.reading.facts import (
    HINT,
    LIKELY,
    PLAIN,
    STRONG,
    Claim,
    Fact,
    Measure,
    Step,
    Vote,
)
from smoking_eval.tasks.smoking.reading.setting import Setting
from smoking_eval.tasks.smoking.reading.tags import tag_set

_Cast = tuple[Vote, Fact]  # a vote, and the fact that it comes from
_STOPPED = ("former", "never", "denied", "not_now", "tried")
_OF_A_HABIT = tag_set("RATE COUNT HABIT YES DEPENDENCE CODE REPORTS")
_OF_THE_PAST = tag_set("DURATION TOTAL POINT WAS START")
_STALE = 0.17  # a plain statement that is stale weighs less than a hint that is not
_FRESH = 1.1
_REPEATS = (1, 0.2, 0.1, 0.05)  # what the first, second and later votes for one status count for


def _votes(facts: list[Fact], steps: list[Step]) -> Iterator[_Cast]:
    standing = {id(fact) for fact in steps}
    goes_on: set[int] = set()  # passages that tell of more smoking after the fact in hand
    for fact in reversed(facts):
        if fact.kind == "vote":
            yield fact.value, fact
        elif fact.kind == "restart" and id(fact) in standing:
            sure = fact.point or "CURRENT" in fact.clause.tags
            told = "RESTART" in fact.clause.tags
            yield ("current", PLAIN + 0.7 if sure else PLAIN - 0.6 if told else LIKELY + 0.1), fact
        elif fact.kind == "end" and id(fact) in standing:
            yield ("former", 0.5 if fact.clause.passage in goes_on else STRONG + 0.1), fact
        elif fact.kind == "quit" and id(fact) in standing:
            vague = "WORD" in fact.clause.tags and fact.clause.tags.isdisjoint(
                {"PRONOUN", "PATIENT", "AFTER", "WHEN"}
            )
            weight = PLAIN - (0.1 if fact.value else 1 if vague else 0.3)
            yield ("former", HINT if fact.clause.guessed else weight), fact
        if fact.kind in ("change", "restart", "next", "start"):
            goes_on.add(fact.clause.passage)


def _may_be_another_product(fact: Fact) -> bool:
    """Whether a vote speaks only of "tobacco", which beside "never smoked" means chew or cigars."""
    tokens = fact.clause.label + fact.clause.tokens
    return "RATE" not in fact.clause.tags and not any("smok" in t.text or "cig" in t.text for t in tokens)


def _in_its_tense(votes: list[_Cast], setting: Setting) -> list[_Cast]:
    """ "He smoked" is of the visit in a note that is all in the past tense, unless it tells of stopping."""
    claims = {claim for (claim, _), _ in votes}
    goes_on = "past" in claims and claims.isdisjoint(_STOPPED) and setting.is_narrated
    meant: Claim = "current" if goes_on else "former"
    return [((meant if claim == "past" else claim, weight), fact) for (claim, weight), fact in votes]


def _scores(votes: list[_Cast]) -> defaultdict[str, float]:
    weights = defaultdict(list)
    never = any(
        vote == ("never", PLAIN) and not (fact.clause.stale or fact.clause.label) for vote, fact in votes
    )
    for (status, weight), fact in votes:
        if never and status == "current" and _may_be_another_product(fact):
            weight = min(weight, LIKELY)
        weights[status].append(weight * (_STALE if fact.clause.stale else _FRESH if fact.clause.fresh else 1))
    scores: defaultdict[str, float] = defaultdict(float)
    for status, found in weights.items():
        found.sort(reverse=True)
        scores[status] = sum(w * share for w, share in zip(found, _REPEATS, strict=False) if w > found[0] / 2)
    return scores


def _never_smoked(score: dict[str, float], measures: set[str], steps: list[Step]) -> bool:
    smoker = max(score["current"], score["former"])
    quits = [
        fact
        for fact in steps
        if fact.kind == "quit" and fact.point and not (fact.clause.stale or fact.clause.guessed)
    ]
    dated = any("QUIT" in fact.clause.tags or "POINT" in fact.clause.tags for fact in quits)
    only_tried = score["tried"] and not dated and len(measures) < 2 and score["current"] < PLAIN
    if only_tried and "total" not in measures and (score["never"] or score["former"] < PLAIN):
        return True
    if (
        "total" in measures
        or len(measures) > 1
        or (measures and smoker >= STRONG)
        or (dated and score["former"] >= STRONG)
    ):
        # Figures outweigh "never", except that one who only tried smoking may say when that ended.
        return bool(score["tried"] and score["never"] and not measures)
    return score["never"] > smoker and score["never"] >= score["unknown"]


def _status(score: dict[str, float], facts: list[Fact], steps: list[Step]) -> str:
    figures = [
        fact for fact in facts if isinstance(fact, Measure) and fact.kind != "factor" and fact.value.high > 0
    ]
    # Old figures count against a "never" that is just as old.
    all_old = 0 < score["never"] < HINT and all(fact.clause.stale for fact in facts)
    measures: set[str] = {fact.kind for fact in figures if all_old or not fact.clause.stale}
    if _never_smoked(score, measures, steps):
        return "never"
    current, former = score["current"], score["former"]
    not_now = max(score["denied"], score["not_now"])
    if former <= HINT and not any(fact.clause.tags & NAMES for fact in facts):
        former = 0  # "he was a miner but quit in 2010"
    if not_now > current and not_now >= min(score["unknown"], STRONG):
        if former >= 0.9 or measures or score["history"] or (score["not_now"] and former):
            return "former"
        return "never" if score["denied"] else "unknown"
    smoker = max(current, former)
    if smoker > score["unknown"] or smoker >= LIKELY or (smoker >= 1 and measures):
        return "current" if current >= former else "former"
    if score["listed"] and not (score["unknown"] or score["history"] or "total" in measures):
        return "current"
    no_pack_years = any(fact.kind == "total" and fact.value.high == 0 for fact in facts)
    return "never" if no_pack_years and not measures else "unknown"


def _is_contested(status: str, votes: list[_Cast]) -> bool:
    """Whether this visit's text plainly gives another status, and not as an earlier stage of the history."""
    plain = {vote[0] for vote, fact in votes if vote[1] >= STRONG and not fact.clause.stale}
    if status == "never":
        told = {claim for (claim, weight), fact in votes if weight >= HINT and not fact.clause.stale}
        return not told.isdisjoint({"current", "former", "past", "history"}) and "tried" not in told
    if "never" in plain:
        return True
    stated = {v[0] for v, fact in votes if v[1] >= PLAIN and fact.kind == "vote" and not fact.clause.stale}
    if status == "former":
        return "current" in stated
    relapsed = any(fact.kind == "restart" for _, fact in votes)
    quit = "former" in stated or any(fact.kind == "quit" and not fact.clause.stale for _, fact in votes)
    return status == "current" and (not plain.isdisjoint({"denied", "not_now"}) or (quit and not relapsed))


def _is_stated(vote: Vote, fact: Fact) -> bool:
    (claim, weight), tags, text = vote, fact.clause.tags, fact.clause.sentence.text
    if claim == "former":
        # "Quitting" and "tobacco-free", with no time, may be a wish or a never smoker's state.
        verbs = [token.text for token in fact.clause.tokens if token.tag in ("QUIT", "ABSTINENT")]
        loose = verbs and all(verb.endswith("ing") or "free" in verb for verb in verbs)
        return weight >= LIKELY and not (loose and tags.isdisjoint({"POINT", "DURATION", "SINCE", "FORMER"}))
    if claim != "current" or weight >= LIKELY - 0.1:
        return weight >= LIKELY - 0.1
    # A habit with no word of the past: "Tobacco: 1 ppd", "Nicotine dependence".
    as_history = "history of" in text or ("DEPENDENCE" in tags and "history" in text)
    return not (tags.isdisjoint(_OF_A_HABIT) or tags & _OF_THE_PAST or as_history)


def _is_inferred(status: str, votes: list[_Cast]) -> bool:
    """Whether the status rests only on hints, tense or "history of", with no clause that states it."""
    if status == "unknown":
        hints = ("history", "not_now", "current", "former", "past")
        return any(claim in hints and "TOTAL" not in fact.clause.tags for (claim, _), fact in votes)
    backing = {
        "current": ("current",),
        "former": ("former", "not_now"),
        "never": ("never", "denied", "tried"),
    }
    return not any(vote[0] in backing[status] and _is_stated(vote, fact) for vote, fact in votes)


def decide(facts: list[Fact], steps: list[Step], setting: Setting) -> tuple[str, bool, bool]:
    """The status, whether it is only inferred, and whether it is contested.

    `steps` are the quits and restarts that still stand.
    """
    votes = list(_votes(facts, steps))
    status = _status(_scores(_in_its_tense(votes, setting)), facts, steps)
    return status, _is_inferred(status, votes), _is_contested(status, votes)
