"""Writes the patient's own smoking history as it is given at the visit: the evidence for the key."""

from smoking_eval.tasks.smoking.cohort import figures
from smoking_eval.tasks.smoking.cohort.facts import Exposure, History, Period, Person, Quantity, Quit
from smoking_eval.tasks.smoking.cohort.history import OTHER_PRODUCTS
from smoking_eval.tasks.smoking.cohort.makeup import FORM_VOICES
from smoking_eval.tasks.smoking.cohort.phrasebook import Writer, capital, sentence, stopped

_LONGEST_JOINED_SENTENCE = 130


def tell(writer: Writer, person: Person, history: History) -> list[str]:
    """Sentences, or lines in the voices of forms."""
    if history.status == "current":
        clauses = _current(writer, person, history)
    elif history.quit:
        clauses = _former(writer, person, history, history.quit)
    else:
        clauses = _not_a_known_smoker(writer, history)
    if history.stale:
        clauses[0] = writer.say("today", account=clauses[0])
    return finish(writer, clauses)


def finish(writer: Writer, clauses: list[str]) -> list[str]:
    if writer.voice in FORM_VOICES:
        return [capital(clause) for clause in clauses]
    sentences = clauses[:1]
    for clause in clauses[1:]:
        both = sentences[-1] + clause
        rambles = writer.voice == "prose" and (" and " in both or ";" in both)
        if len(both) < _LONGEST_JOINED_SENTENCE and not rambles and writer.dice.chance(0.55):
            sentences[-1] = writer.say("joined", first=sentences[-1], second=clause)
        else:
            sentences.append(clause)
    return [stopped(text) if writer.voice == "shorthand" else sentence(text) for text in sentences]


def _not_a_known_smoker(writer: Writer, history: History) -> list[str]:
    products = [name for name in history.distractors if name in OTHER_PRODUCTS]
    match history.scenario:
        case "not_mentioned":
            return []
        case "other_products_only":
            return [writer.say(name) for name in products]
        case "total_only" if history.exposure.total:
            return [writer.say("total_only", total=figures.quantity(writer, history.exposure.total))]
        case "never_stated" if products:
            # Beside another product, a plain "never used tobacco" would contradict the note.
            return [writer.say("never_cigarettes")]
        case "never_stated":
            return [writer.say("never_stated", "never_cigarettes")]
    return [writer.say(history.scenario)]


def _current(writer: Writer, person: Person, history: History) -> list[str]:
    exposure = history.exposure
    amounts = _amounts(writer, person, history, "now")
    if history.relapse:
        return [
            writer.say("relapsed", stopped=history.relapse.stopped, resumed=history.relapse.resumed),
            *amounts,
        ]
    if history.scenario == "rate_only" and writer.voice != "fields" and writer.dice.chance(0.5):
        return amounts
    if history.scenario in ("no_amount", "duration_only", "stated_upper_bound") and writer.dice.chance(0.4):
        return [writer.say("some_days"), *amounts]
    if not exposure.periods and not exposure.lone_rate and writer.dice.chance(0.12):
        return [writer.say("cutting_down"), *amounts]
    if "future_quit_date" in history.distractors:
        return [writer.say("current"), *amounts]
    return [writer.say("current", "current_unwilling"), *amounts]


def _former(writer: Writer, person: Person, history: History, quit: Quit) -> list[str]:
    amounts = _amounts(writer, person, history, "past")
    if quit.form == "quit_undated":
        unknown_date = [writer.say("quit_undated")] if writer.dice.chance(0.4) else []
        return [writer.say("former"), *amounts, *unknown_date]
    when = _when(writer, person, quit)
    # A form's date box holds "03/2015", where a sentence needs "in 03/2015".
    values = {"when": when, "bare": when.removeprefix("in ").removeprefix("on ").removeprefix("back in ")}
    if history.relapse:
        earlier = writer.say("earlier_quit", stopped=history.relapse.stopped, resumed=history.relapse.resumed)
        quits = [earlier, writer.say("last_quit", **values)]
        return [writer.say("former"), *amounts, *(quits if writer.voice != "fields" else reversed(quits))]
    if writer.voice != "fields" and writer.dice.chance(0.3):
        return [writer.say("former_and_quit", **values), *amounts]
    ended = writer.say("quit", **values)
    return [writer.say("former"), *([ended, *amounts] if writer.dice.chance(0.45) else [*amounts, ended])]


def _when(writer: Writer, person: Person, quit: Quit) -> str:
    count = figures.number(writer, quit.count)
    match quit.form:
        case "quit_season":
            return writer.say(quit.form, season=writer.say(f"season_{quit.day.month}"), year=quit.day.year)
        case "quit_holiday":
            return writer.say(quit.form, holiday=writer.say(f"holiday_{quit.day.month}"), year=quit.day.year)
        case "quit_span_ago":
            return writer.say(quit.form, low=quit.count, high=quit.count + quit.spread)
        case "quit_at_event":
            return writer.say("quit_after_event" if quit.count else "quit_at_event", n=count)
        case "quit_vague":
            long_ago = person.visit.year - quit.day.year >= 20 and quit.day.year < 2000
            names = ("quit_vague", "quit_long_ago") if long_ago else ("quit_vague",)
            age = quit.day.year - person.born.year
            return writer.say(*names, decade=quit.day.year // 10 * 10, age_decade=age // 10 * 10)
        case "quit_year" | "quit_month" | "quit_day":
            return figures.calendar(writer, quit.form, quit.day)
    return writer.say(quit.form, n=count)


def _amounts(writer: Writer, person: Person, history: History, tense: str) -> list[str]:
    exposure = history.exposure
    if history.scenario == "vague_amount":
        return [writer.say(f"vague_{tense}")]
    clauses = []
    if exposure.periods:
        clauses += _periods(writer, person, exposure, tense)
    if exposure.lone_years:
        clauses.append(writer.say(f"duration_{tense}", years=figures.quantity(writer, exposure.lone_years)))
    if exposure.lone_rate:
        name = f"latest_rate_{tense}" if exposure.total else f"rate_{tense}"
        clauses.append(writer.say(name, rate=figures.rate(writer, exposure.lone_rate)))
    if exposure.total:
        clauses.append(_total(writer, exposure.total, overriding=exposure.lone_rate is not None))
    return clauses


def _total(writer: Writer, total: Quantity, overriding: bool) -> str:
    if overriding:
        names = ["overriding_total"]
    else:
        names = ["total_any", "total_exact"] if total.kind == "exact" else ["total_any"]
    return writer.say(*names, total=figures.quantity(writer, total))


def _periods(writer: Writer, person: Person, exposure: Exposure, tense: str) -> list[str]:
    periods, frame = exposure.periods, exposure.frame
    first, last = periods[0], periods[-1]
    if len(periods) == 1:
        values = _period_values(writer, person, first, frame)
        if writer.voice == "fields" and frame == "durations" and writer.dice.chance(0.6):
            return [writer.say("rate_box", **values), writer.say("years_box", **values)]
        return [writer.say(f"steady_{frame}_{tense}", **values)]
    pause = first.ended - periods[1].began
    if pause and frame != "durations" and writer.dice.chance(0.5):
        whole = _period_values(
            writer, person, Period(first.rate, first.years, first.began, last.ended), frame
        )
        span = writer.say(f"{'open' if tense == 'now' else 'closed'}_{frame}", **whole)
        return [writer.say(f"with_pause_{tense}", span=span, pause=pause)]
    spans = [
        writer.say(
            f"{'open' if period is last and tense == 'now' else 'closed'}_{frame}",
            **_period_values(writer, person, period, frame),
        )
        for period in periods
    ]
    if pause:
        return [writer.say(f"paused_{tense}", before=spans[0], after=spans[1], pause=pause)]
    return [writer.say(f"changed_{tense}", before=", then ".join(spans[:-1]), after=spans[-1])]


def _period_values(writer: Writer, person: Person, period: Period, frame: str) -> dict[str, str]:
    at_visit = person.age if frame == "ages" else person.visit.year
    return {
        "rate": figures.rate(writer, period.rate),
        "years": figures.quantity(writer, period.years),
        "start": str(at_visit - period.began),
        "end": str(at_visit - period.ended),
    }
