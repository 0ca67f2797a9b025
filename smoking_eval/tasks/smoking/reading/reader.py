"""From a note to its reading."""

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.reading import pack_years, review
from smoking_eval.tasks.smoking.reading.answer import ten_fields
from smoking_eval.tasks.smoking.reading.candidates import near_smoking, shortlist
from smoking_eval.tasks.smoking.reading.clauses import ABOUT_SMOKING, Clause
from smoking_eval.tasks.smoking.reading.date_options import date_options
from smoking_eval.tasks.smoking.reading.events import Events
from smoking_eval.tasks.smoking.reading.facts import Fact, History, Link
from smoking_eval.tasks.smoking.reading.guesses import guess_pack_years, guess_quit_dates
from smoking_eval.tasks.smoking.reading.mentions import find_triggers, read_clauses
from smoking_eval.tasks.smoking.reading.pack_year_options import pack_year_options
from smoking_eval.tasks.smoking.reading.parsing import parse
from smoking_eval.tasks.smoking.reading.periods import build_accounts, last_rate
from smoking_eval.tasks.smoking.reading.preparing import prepare
from smoking_eval.tasks.smoking.reading.result import Reading
from smoking_eval.tasks.smoking.reading.roles import read_facts
from smoking_eval.tasks.smoking.reading.second_look import open_sentences, second_look
from smoking_eval.tasks.smoking.reading.sentences import Sentence, simplify, split
from smoking_eval.tasks.smoking.reading.setting import Setting
from smoking_eval.tasks.smoking.reading.status import decide
from smoking_eval.tasks.smoking.reading.steps import date_quits, final_quit, standing
from smoking_eval.tasks.smoking.reading.times import Anchor
from smoking_eval.tasks.smoking.reading.totals import chosen_total

_MENTIONS = ABOUT_SMOKING | {"INHALED"}


def _evidence(status: str, facts: list[Fact], read: list[list[Clause]]) -> set[Sentence]:
    sentences = {fact.clause.sentence for fact in facts if fact.kind != "next"}
    if status == "unknown":  # show what was set aside
        sentences |= {c.sentence for clauses in read for c in clauses if not c.tags.isdisjoint(_MENTIONS)}
    return sentences


def read_note(note: Note) -> Reading:
    """Reads one note. It uses nothing but its argument, and accepts any text."""
    prepared = prepare(note.readable)
    simple = simplify(prepared.text)
    anchor = Anchor(note, simple, parse)
    if not (triggers := find_triggers(simple)):
        values = ten_fields("unknown", None, None, None)
        sure = review.confidence(values)
        return Reading(values, (), (), (), False, confidence=sure, age=anchor.age, visit=anchor.visit_date)
    sentences = split(simple, prepared.text)
    setting = Setting(anchor)
    events = Events(sentences, anchor)
    read = list(read_clauses(sentences, triggers, setting))
    clauses = [clause for each in read for clause in each]
    told = read_facts(read, anchor)
    facts, meanings = date_quits(told, events)
    steps = standing(facts)
    status, inferred, contested = decide(facts, steps, setting)
    quit_at = final_quit(steps) if status == "former" else None
    unclear = []
    if status == "former" and quit_at is None:
        unclear = open_sentences(clauses, facts, events)
        if found := second_look(unclear, clauses, facts, events):
            quit_at, meanings, unclear = found[0][0], meanings + found, []

    last = anchor.now if status == "current" else quit_at
    accounts, gaps = build_accounts(facts), pack_years.find_gaps(facts, status == "current")
    summed = pack_years.calculate(accounts, last, gaps)
    calculated = summed and pack_years.within_lifetime(summed, anchor.age)
    total = chosen_total(facts, calculated, any(not account.stale for account in accounts))

    ends = [end for end in (last, anchor.now) if end]
    sums = [calculated, summed, *pack_years.alternatives(accounts, ends, gaps)]
    undated = status == "former" and quit_at is None
    tokens = near_smoking(read, widely=False)
    quits = [quit_at, *(fact.point for fact in facts if fact.kind == "quit"), *(when for when, _ in meanings)]
    unresolved = [f.value for f in told if quit_at is None and isinstance(f.value, Link)]
    around = near_smoking(read, widely=True) if undated else tokens

    evidence = _evidence(status, facts, read) | {sentence for when, sentence in meanings if when is quit_at}
    amounts, amounts_cut = shortlist(
        pack_year_options(total, [each for each in sums if each], tokens, ends),
        () if total or status == "never" else guess_pack_years(clauses, calculated, ends, anchor),
    )
    dates, dates_cut = shortlist(
        date_options([when for when in quits if when], around, unresolved, events),
        guess_quit_dates(unclear, events),
    )
    rate = None if status == "never" else last_rate(accounts)
    history = History(
        facts, steps, status, inferred, contested, total, calculated.amount if calculated else None, quit_at
    )
    values = ten_fields(status, total, history.calculated, quit_at)
    reasons, confidence = review.review(history, values, clauses, setting)
    return Reading(
        values,
        amounts,
        dates,
        prepared.sources((sentence.start, sentence.end) for sentence in evidence),
        amounts_cut or dates_cut,
        age=anchor.age,
        visit=anchor.visit_date,
        review_reasons=tuple(reason.value for reason in reasons),
        reader_reasons=tuple(reason.value for reason in reasons if reason is review.Reason.NOT_UNDERSTOOD),
        confidence=confidence,
        packs_per_day=rate.middle if rate else None,
    )
