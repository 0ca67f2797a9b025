"""Candidates for a note that was only partly understood. They rest on its figures, not on their roles."""

from collections.abc import Iterator
from itertools import combinations, groupby, pairwise, product

from smoking_eval.tasks.smoking.reading.amounts import Amount, total
from smoking_eval.tasks.smoking.reading.clauses import Clause, tags_of
from smoking_eval.tasks.smoking.reading.event_names import named_events
from smoking_eval.tasks.smoking.reading.events import Events, shifted
from smoking_eval.tasks.smoking.reading.facts import Link
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.pack_years import Sum, Term
from smoking_eval.tasks.smoking.reading.relatives import birth_of
from smoking_eval.tasks.smoking.reading.result import Candidate
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.times import YEAR, Anchor, Point, years_between

_MOST_RATES, _MOST_FIGURES = 4, 6
_MOST_PACKS, _YOUNGEST, _OLDEST = 3, 8, 90
_ELSEWHERE = frozenset({"OTHER", "INHALED", "AID", "GUIDELINE", "PLAN"})


def _bare_numbers(tokens: list[Token]) -> list[Amount]:
    """Those with no unit, known or unknown."""
    pairs = pairwise([*tokens, Token("")])
    return [t.value for t, unit in pairs if t.tag == "AMOUNT" and unit.tag not in ("WORD", "OLD", "SLASH")]


def _figures(clauses: list[Clause], anchor: Anchor) -> tuple[list[Amount], list[Amount], list[Point]]:
    """The rates, lengths in years and times of these clauses, in order. A bare number may be any of them."""
    rates, lengths, points = [], [], []
    for clause in clauses:
        tokens = clause.label + clause.tokens
        bare = _bare_numbers(tokens) if clause.ours and "WORD" not in clause.tags else []
        for token in tokens:
            if token.tag in ("RATE", "COUNT") and clause.ours:
                rates.append(token.value)
            elif (
                token.tag == "DURATION" and token.value.unit >= YEAR and (clause.ours or "FOR" in clause.tags)
            ):
                lengths.append(token.value.years)
            elif token.tag == "POINT":
                points.append(token.value)
            elif token.tag == "AMOUNT" and token.value in bare and 0 < token.value.high < _OLDEST:
                if token.value.high > _MOST_PACKS:
                    lengths.append(token.value)
                    points += [anchor.at_age(token.value)] if token.value.low >= _YOUNGEST else []
                elif rates and token is tokens[0] and clause.opener:
                    rates.append(token.value)
    changed = [next(same) for _, same in groupby(rates, key=lambda rate: rate.middle)]
    return changed[:_MOST_RATES], lengths[:_MOST_FIGURES], points[:_MOST_FIGURES]


def _pairings(rates: list[Amount], lengths: list[Amount], spans: list[Amount]) -> Iterator[tuple[Term, ...]]:
    for count in range(min(len(rates), len(lengths)), 1, -1):
        yield from (tuple(zip(rates, some, strict=False)) for some in combinations(lengths, count))
    if len(rates) == 1:
        yield from (((rates[0], years),) for years in lengths + spans)
        yield from (((rates[0], total(some)),) for count in (2, 3) for some in combinations(lengths, count))
        return
    for whole, part in product(lengths + spans[:1], lengths):  # the other rate fills the rest of the time
        if part.high < whole.low:
            yield (rates[0], part), (rates[1], whole.minus(part))
            yield (rates[0], whole.minus(part)), (rates[1], part)


def guess_pack_years(
    clauses: list[Clause], calculated: Sum | None, ends: list[Point], anchor: Anchor
) -> Iterator[Candidate]:
    """Other sums, where the calculation left out one of the patient's rates or found none."""
    told = {clause.sentence.start for clause in clauses if clause.ours and not clause.stale}
    near = [c for c in clauses if c.sentence.start in told and (c.ours or c.tags.isdisjoint(_ELSEWHERE))]
    rates, lengths, points = _figures(near, anchor)
    terms = calculated.terms if calculated else ()
    unused = [years for years in lengths if not any(years.same_as(used) for _, used in terms)]
    all_rates = all(any(rate.same_as(used) for used, _ in terms) for rate in rates)
    if not rates or (all_rates and (len(terms) > 1 or len(unused) < 2)):
        return
    spans = [years for start in points for end in (*ends, *points) if (years := years_between(start, end))]
    for found in map(Sum, _pairings(rates, lengths, [years for years in spans if years.low > 0])):
        yield Candidate(found.amount.rounded[1], str(found))


def _quit_times(tokens: list[Token], events: Events) -> Iterator[Point | None]:
    anchor = events.anchor
    lengths = [
        token.value
        for i, token in enumerate(tokens)
        if token.tag == "DURATION" and tags_of(tokens[max(i - 2, 0) : i + 3]).isdisjoint({"RATE", "HISTORY"})
    ]
    numbers = [number for number in _bare_numbers(tokens) if 0 < number.high < _OLDEST][:_MOST_FIGURES]
    if "RELATIVE" in tags_of(tokens) and (birth := birth_of(tokens, anchor)):
        ages = [t.value.age for t in tokens if t.tag == "POINT" and t.value.age] + [n.middle for n in numbers]
        yield from (shifted(birth, Link([], age), anchor) for age in (0, *ages))
    if "QUIT" not in tags_of(tokens):
        return
    yield from (anchor.at_age(number) for number in numbers if number.low >= _YOUNGEST)
    yield from (anchor.before_visit(*length) for length in lengths if "FOR" not in tags_of(tokens))
    if any(named_events(tokens)) or any(token.tag in ("ANOTHER", "LATER") for token in tokens):
        offsets = [Link([], length.number.middle, length.unit) for length in lengths[:1]]
        for link, point in product((*offsets, Link([])), events.all_dates()[:_MOST_FIGURES]):
            yield shifted(point, link, anchor)


def guess_quit_dates(sentences: list[Sentence], events: Events) -> Iterator[Candidate]:
    """What the figures and events in these sentences would mean, if they dated the quit."""
    for sentence in sentences:
        for point in _quit_times(events.tokens(sentence), events):
            if point and point.day and not events.anchor.is_future(point):
                yield Candidate(str(point.day), point.derivation)
