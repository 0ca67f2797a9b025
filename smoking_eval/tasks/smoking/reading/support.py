"""How firmly a status is held: the clauses that back it, and the ways in which they can be weak."""

from smoking_eval.tasks.smoking.reading.clauses import NAMES, OTHER_SUBSTANCES, Clause
from smoking_eval.tasks.smoking.reading.facts import LIKELY, History
from smoking_eval.tasks.smoking.reading.tags import tag_set

_CLAIMS = {"current": ("current",), "former": ("former",), "never": ("never", "denied", "tried")}
_STEPS = {"current": ("restart",), "former": ("quit", "end")}
_OF_AN_EVENT = tag_set("PRONOUN PATIENT AGO FORMER IS VAGUE POINT DURATION SINCE SMOKER REPORTS")
_UP_TO_NOW = tag_set("IS RECENT NEG CURRENT ABSTINENT FORMER SINCE")
_OF_NOW = tag_set("CURRENT SMOKES HAS_SMOKED")


def backing(history: History) -> list[Clause]:
    claims, steps = _CLAIMS.get(history.status, ()), _STEPS.get(history.status, ())
    return [f.clause for f in history.facts if f.kind in steps or (f.kind == "vote" and f.value[0] in claims)]


def _words_before_smoking(clause: Clause) -> int:
    tags = [token.tag for token in clause.tokens]
    return tags[: next((i for i, tag in enumerate(tags) if tag in NAMES), 0)].count("WORD")


def _is_weak(clause: Clause, history: History) -> bool:
    tags = clause.tags
    if history.status == "never":
        return False
    if _words_before_smoking(clause) > 1:  # they may deny it, or make it a general remark
        return True
    if history.status == "current":
        of_a_product = bool(tags & OTHER_SUBSTANCES) and tags.isdisjoint({"CIGARETTE", "RATE", "TOTAL", "OR"})
        return of_a_product or (bool(tags & {"WAS", "SMOKED"}) and "POINT" in tags and "SINCE" not in tags)
    if tags >= {"QUIT", "FOR", "DURATION"} and tags.isdisjoint(_UP_TO_NOW | {"POINT", "RATE"}):
        return True  # "quit for a month" may be a break
    # A bare "quit smoking" may be advice.
    return "QUIT" in tags and not (history.quit_at or clause.label) and tags.isdisjoint(_OF_AN_EVENT)


def rests_on_weak_cues(history: History, clauses: list[Clause]) -> bool:
    """`clauses` are those that back the status."""
    return bool(clauses) and all(_is_weak(clause, history) for clause in clauses)


def _is_of_now(clause: Clause) -> bool:
    return not clause.tags.isdisjoint(_OF_NOW) or clause.tags >= {"IS", "RATE"}


def may_still_smoke(history: History) -> bool:
    """Whether a former smoker is also said to smoke, after the last quit or beside one that has no date."""
    if history.status != "former":
        return False
    last_quit = max((i for i, fact in enumerate(history.facts) if fact.kind == "quit"), default=0)
    return any(
        (i > last_quit and _is_of_now(fact.clause)) or (fact.value[1] >= LIKELY and not history.quit_at)
        for i, fact in enumerate(history.facts)
        if fact.kind == "vote" and fact.value[0] == "current" and not fact.clause.stale
    )
