"""Assembles a progress note around the smoking history."""

import re
from dataclasses import dataclass
from datetime import timedelta

from smoking_eval.tasks.smoking.cohort import figures
from smoking_eval.tasks.smoking.cohort.clinic import describe_visit
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.facts import History, Person
from smoking_eval.tasks.smoking.cohort.history import OTHER_PRODUCTS
from smoking_eval.tasks.smoking.cohort.makeup import Slot
from smoking_eval.tasks.smoking.cohort.phrasebook import Filling, Writer, layout, table
from smoking_eval.tasks.smoking.cohort.telling import finish, tell

# A rare history has no wording with a word that we know how to misspell.
_MOST_RETELLINGS = 100


@dataclass(frozen=True)
class WrittenNote:
    text: str
    evidence: tuple[str, ...]
    misspelled: bool


def write_note(dice: Dice, slot: Slot, person: Person, history: History, context: str) -> WrittenNote:
    writer = _writer(dice, slot, person)
    account = tell(writer, person, history)
    misspelled = False
    for _ in range(_MOST_RETELLINGS if slot.misspelled else 0):
        if misspelled := _misspell(dice, account):
            break
        account = tell(writer, person, history)
    surgery = _surgery(writer, person, history)
    tobacco = account + _asides(writer, person, history)
    template = layout(slot.family)
    early = "{early_tobacco" in template and dice.chance(0.35)
    parts: dict[str, Filling] = {
        **describe_visit(writer, person, history, context),
        **_background(writer, person, history),
        "date": figures.calendar(writer, "full_date", person.visit),
        "dob": figures.calendar(writer, "full_date", person.born),
        "surgery": surgery,
        "early_tobacco": tobacco if early else [],
        "tobacco": [] if early else tobacco,
    }
    tied_to_surgery = history.quit and history.quit.form == "quit_at_event"
    evidence = tuple(account + surgery if tied_to_surgery else account)
    return WrittenNote(writer.page(template, **parts), evidence, misspelled)


def person_values(dice: Dice, person: Person) -> dict[str, Filling]:
    """The pronouns, age and surname that any wording may use."""
    words = {name: lines[0] for name, lines in table(person.sex).items()}
    return {**words, "age": person.age, "surname": dice.pick(table("people")["surnames"][0].split())}


def _writer(dice: Dice, slot: Slot, person: Person) -> Writer:
    voice = table("families")[slot.family][0]
    values = person_values(dice, person)
    values |= {
        "operation": dice.pick(table("people")["operations"]),
        "my": "my" if voice == "interview" else values["his"],
    }
    return Writer(dice, voice, values)


def _misspell(dice: Dice, account: list[str]) -> bool:
    """Misspell a word in each sentence that has a suitable one, and say whether any did."""
    slips = table("misspellings")
    before = list(account)
    for index, text in enumerate(before):
        if words := [match for match in re.finditer(r"[A-Za-z]+", text) if match[0].lower() in slips]:
            word = dice.pick(words)
            slip = dice.pick(slips[word[0].lower()][0].split())
            account[index] = text[: word.start() + 1] + slip[1:] + text[word.end() :]
    return account != before


def _surgery(writer: Writer, person: Person, history: History) -> list[str]:
    if history.quit and history.quit.form == "quit_at_event":
        year = history.quit.day.year - history.quit.count
    elif writer.dice.chance(0.55):
        year = person.visit.year - writer.dice.between(2, 28)
    else:
        return []
    return finish(writer, [writer.say("past_surgery", year=year)])


def _asides(writer: Writer, person: Person, history: History) -> list[str]:
    """Distractors that follow the account. None comes before it, where it could capture a pronoun."""
    clauses: list[str] = []
    for name in history.distractors:
        if name == "future_quit_date":
            target = person.visit + timedelta(writer.dice.between(7, 45))
            clauses.insert(0, writer.say(name, target=figures.calendar(writer, "full_date", target)))
        elif name == "secondhand" or (name in OTHER_PRODUCTS and history.scenario != "other_products_only"):
            clauses.append(writer.say(name))
    return [text for clause in clauses for text in finish(writer, [clause])]


def _background(writer: Writer, person: Person, history: History) -> dict[str, Filling]:
    dice, distractors = writer.dice, history.distractors
    year = person.visit.year - dice.between(2, 20)
    social = [writer.say("retired" if person.age > dice.between(61, 68) else "working")]
    if "secondhand" not in distractors:
        social.append(writer.say("household"))
    chart = []
    if stale := history.stale:
        entered = dice.day_in(stale.year)
        chart.append(
            writer.say(
                f"stale_{stale.claim}",
                entered=figures.calendar(writer, "full_date", entered),
                year=stale.year,
                stopped=stale.year - 1,
                total=stale.total,
            )
        )
    if "blank_template" in distractors:
        chart.append(writer.say("blank_template"))
    relatives = "relative" if "relative" in distractors else "family_illness"
    alcohol = "alcohol_quit" if "alcohol_quit" in distractors else "alcohol_use"
    return {
        "social": [text for clause in social for text in finish(writer, [clause])],
        "alcohol": finish(writer, [writer.say(alcohol, year=year)]),
        "family": finish(writer, [writer.say(relatives, year=person.born.year + dice.between(22, 40))]),
        "chart": [text for clause in chart for text in finish(writer, [clause])],
    }
