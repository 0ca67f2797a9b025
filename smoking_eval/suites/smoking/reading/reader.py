"""From a note to its reading."""

from smoking_eval.suites.smoking.fields import Values, precision_of
from smoking_eval.suites.smoking.patients import Note
from smoking_eval.suites.smoking.reading import candidates, pack_years
from smoking_eval.suites.smoking.reading.amounts import Amount, exactly
from smoking_eval.suites.smoking.reading.clauses import ABOUT_SMOKING
from smoking_eval.suites.smoking.reading.events import Events
from smoking_eval.suites.smoking.reading.mentions import read_clauses
from smoking_eval.suites.smoking.reading.periods import build_accounts
from smoking_eval.suites.smoking.reading.quantities import parse
from smoking_eval.suites.smoking.reading.result import Reading
from smoking_eval.suites.smoking.reading.roles import read_facts
from smoking_eval.suites.smoking.reading.sentences import simplify, split
from smoking_eval.suites.smoking.reading.status import decide
from smoking_eval.suites.smoking.reading.steps import date_quits, final_quit, standing, with_restarts
from smoking_eval.suites.smoking.reading.times import Anchor, Point


def _pack_year_values(amount: Amount | None, basis: str) -> Values:
    kind = amount.kind if amount else "unknown"
    return {
        "pack_years": round(float(amount.middle), 2) if amount else None,
        "pack_years_lower": round(float(amount.low), 2)
        if amount and kind in ("range", "lower_bound")
        else None,
        "pack_years_upper": round(float(amount.high), 2)
        if amount and kind in ("range", "upper_bound")
        else None,
        "pack_years_kind": kind,
        "pack_years_basis": basis if amount else "not_documented",
    }


def _quit_values(status: str, quit_at: Point | None) -> Values:
    if quit_at is None or quit_at.day is None:
        absent = "not_applicable" if status in ("current", "never") else "not_documented"
        return {
            "quit_date": None,
            "quit_date_precision": None,
            "quit_date_basis": None,
            "quit_date_status": absent,
        }
    return {
        "quit_date": str(quit_at.day),
        "quit_date_precision": precision_of(str(quit_at.day)),
        "quit_date_basis": "stated" if quit_at.form == "date" else "relative",
        "quit_date_status": "documented",
    }


def read_note(note: Note) -> Reading:
    """Reads one note. It uses nothing but its argument, and accepts any text."""
    anchor = Anchor(note, simplify(note.text), parse)
    sentences = split(note.text)
    read = list(read_clauses(sentences, anchor))
    clauses = [clause for sentence in read for clause in sentence]
    facts = with_restarts(read_facts(read, anchor), anchor)
    facts, meanings = date_quits(facts, Events(sentences, anchor), anchor)
    steps = standing(facts)
    status = decide(facts, steps)
    quit_at = final_quit(steps) if status == "former" else None

    last = anchor.now if status == "current" else quit_at
    accounts, gaps = build_accounts(facts), pack_years.find_gaps(facts, status == "current")
    calculated = pack_years.calculate(accounts, last, gaps)
    guidelines = {clause.sentence.start for clause in clauses if "GUIDELINE" in clause.tags}
    total = pack_years.stated(facts, guidelines, stale=False)
    if total is None and not (calculated and any(not account.stale for account in accounts)):
        total = pack_years.stated(facts, guidelines, stale=True)
    if status == "never":
        pack_year_values = _pack_year_values(exactly(0), "never_smoker")
    elif total:
        pack_year_values = _pack_year_values(total, "stated")
    else:
        pack_year_values = _pack_year_values(calculated.amount if calculated else None, "calculated")

    ends = [end for end in (last, anchor.now) if end]
    sums = [calculated, pack_years.calculate(accounts, last, pack_years.Gaps())]
    sums += [pack_years.add_up(account.periods, end, gaps) for account in accounts[:6] for end in ends]
    tokens = candidates.near_smoking(read)
    quits = [quit_at] if quit_at else []
    quits += [fact.value for fact in facts if fact.kind == "quit" and fact.value] + [
        when for when, _ in meanings
    ]

    evidence = {fact.clause.sentence for fact in facts if fact.kind != "next"} | {
        s for when, s in meanings if when is quit_at
    }
    if status == "unknown":
        evidence |= {
            clause.sentence for clause in clauses if not clause.tags.isdisjoint(ABOUT_SMOKING | {"INHALED"})
        }
    return Reading(
        {"smoking_status": status, **pack_year_values, **_quit_values(status, quit_at)},
        candidates.pack_year_candidates(total, [found for found in sums if found], tokens, ends),
        candidates.quit_date_candidates(quits, tokens, anchor),
        tuple(sorted((sentence.start, sentence.end) for sentence in evidence)),
    )
