"""Says why a person should check a reading, and how sure each field is."""

from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import combinations, pairwise, takewhile

from smoking_eval.run.records import Values
from smoking_eval.tasks.smoking import eligibility
from smoking_eval.tasks.smoking.reading.amounts import Amount
from smoking_eval.tasks.smoking.reading.clauses import NAMES, Clause, tags_of
from smoking_eval.tasks.smoking.reading.facts import Fact, History, Measure, point_of
from smoking_eval.tasks.smoking.reading.setting import Setting
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import Anchor


class Reason(Enum):
    CONFLICT = "statements conflict"
    INFERRED = "status is inferred"
    NOT_UNDERSTOOD = "a smoking sentence or a number in it was not understood"
    TOTAL_DISAGREES = "a stated total disagrees with rate and years"
    COPIED = "copied text"
    SEVERAL_PATIENTS = "several patients"
    NEAR_LIMIT = "a value is too near a screening limit for its precision"


_GROUPS = ("smoking_status", "pack_years", "quit_date")  # how the names of their fields start
# How often the status, the pack-years and the quit date are right. docs/extraction.md gives the method.
_UNFLAGGED = (0.97, 0.99, 0.99)
_FLAGGED = {
    Reason.CONFLICT: (0.65, 0.85, 0.9),
    Reason.INFERRED: (0.75, 0.9, 0.98),
    Reason.NOT_UNDERSTOOD: (0.8, 0.85, 0.9),
    Reason.TOTAL_DISAGREES: (0.97, 0.85, 0.99),
    Reason.COPIED: (0.9, 0.9, 0.9),
    Reason.SEVERAL_PATIENTS: (0.7, 0.85, 0.9),
    Reason.NEAR_LIMIT: (0.97, 0.97, 0.97),
}
_AGREEMENT = 0.25  # the share by which two totals may differ and be one figure, rounded
_ROUGHNESS = 0.1  # the share by which "about" may be out
_NOT_YEARS_SMOKED = tag_set("QUIT ABSTINENT NEG OTHER INHALED RELATIVE")
_STOPPED = tag_set("QUIT FORMER ABSTINENT SMOKED NEG NO_LONGER")
_SET_ASIDE = tag_set("UNKNOWN BLANK PLAN IF GUIDELINE ATTEMPT")  # these explain why a clause gave nothing


def _differ(first: Amount, second: Amount) -> bool:
    low, high = sorted((first, second))
    is_open = low.kind == "lower_bound" or high.kind == "upper_bound"
    return not is_open and high.low - low.high > max(_AGREEMENT * high.low, 1)


def _figures_conflict(history: History) -> bool:
    totals = {f.value for f in history.facts if f.kind == "total" and not f.clause.stale}
    summed = history.stated and abs(2 * history.stated.middle - sum(t.middle for t in totals)) < 1
    if not summed and any(_differ(*pair) for pair in combinations(list(totals)[:8], 2)):
        return True
    told = [step.point for step in history.steps if step.kind == "quit" and not step.clause.stale]
    years = [when.day.year for when in told if when and when.day and "bound" not in when.kind]
    return history.status == "former" and max(years, default=0) - min(years, default=0) > 1


def _rests_on_copied_text(history: History) -> bool:
    """Whether the status, the pack-years or the quit date has no source but a copied or outdated entry."""
    sources: list[Sequence[Fact]] = [
        history.facts,
        [fact for fact in history.facts if isinstance(fact, Measure) and history.pack_years],
        [step for step in history.steps if step.point and history.quit_at],
    ]
    return any(facts and all(fact.clause.stale for fact in facts) for facts in sources)


def _has_unread_figure(history: History, clauses: list[Clause]) -> bool:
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


def _has_unread_sentence(history: History, clauses: list[Clause]) -> bool:
    """Whether a clause gave nothing while the status is open, or affirms smoking beside a denial."""
    if history.status == "unknown":
        heard = {fact.clause.sentence for fact in history.facts}
        return any(
            (clause.doubtful or (clause.ours and clause.tokens and clause.sentence not in heard))
            and clause.tags & NAMES
            and clause.tags.isdisjoint({"UNKNOWN", "BLANK", "IF"})
            for clause in clauses
        )
    votes = [f for f in history.facts if f.kind == "vote" and f.value[0] == history.status == "current"]
    return bool(votes) and all(_follows_denial(fact.clause) for fact in votes)


def _is_near_limit(history: History, values: Values, anchor: Anchor) -> bool:
    """Whether a screening decision differs between the ends of what an inexact value may mean."""
    year = anchor.visit.year if anchor.visit else None
    age = eligibility.YOUNGEST if anchor.age is None else anchor.age
    if history.pack_years is None:
        return False
    ends = []
    for side in (-1, 1):
        moved = dict(values)
        if (amount := history.pack_years).kind in ("approximate", "range"):
            rough = amount.middle * (1 + side * _ROUGHNESS)
            moved["pack_years"] = rough if amount.kind == "approximate" else amount[side > 0]
            moved["pack_years_lower"] = moved["pack_years_upper"] = None
        if (when := history.quit_at) and when.day and when.day.month is None:
            slack = when.spread + (when.kind != "exact")
            # A quit in the limit's own year may fall on either side of it.
            moved["quit_date"] = str(when.day.year + side * round(slack) - (side < 0 and not slack))
        ends.append(eligibility.decide(moved, age, year))
    return ends[0] != ends[1]


def reasons(history: History, values: Values, clauses: list[Clause], setting: Setting) -> Iterator[Reason]:
    if history.contested or _figures_conflict(history):
        yield Reason.CONFLICT
    if history.inferred:
        yield Reason.INFERRED
    if history.status != "never" and (
        _has_unread_sentence(history, clauses) or _has_unread_figure(history, clauses)
    ):
        yield Reason.NOT_UNDERSTOOD
    if history.stated and history.calculated and _differ(history.stated, history.calculated):
        yield Reason.TOTAL_DISAGREES
    if _rests_on_copied_text(history):
        yield Reason.COPIED
    if any(clause.tags & NAMES for clause in clauses) and setting.has_several_patients:
        yield Reason.SEVERAL_PATIENTS
    if _is_near_limit(history, values, setting.anchor):
        yield Reason.NEAR_LIMIT


def confidence(values: Values, found: list[Reason]) -> dict[str, float]:
    """Each field's chance of being right: the least that any of the reasons leaves it."""
    least = map(min, zip(_UNFLAGGED, *(_FLAGGED[reason] for reason in found), strict=True))
    groups = zip(_GROUPS, least, strict=True)
    return {field: chance for group, chance in groups for field in values if field.startswith(group)}
