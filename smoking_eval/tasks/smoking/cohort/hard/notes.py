"""Assembles a long note: where each fact and look-alike goes, and which difficulties result."""

import re
from dataclasses import dataclass, field
from datetime import date

from smoking_eval.tasks.smoking.cohort import figures
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.hard import lookalikes
from smoking_eval.tasks.smoking.cohort.hard.account import Account, tell
from smoking_eval.tasks.smoking.cohort.hard.lookalikes import Operation
from smoking_eval.tasks.smoking.cohort.hard.stories import Story, smoked_by
from smoking_eval.tasks.smoking.cohort.hard.visit import describe_visit, draw_contexts
from smoking_eval.tasks.smoking.cohort.makeup import STATED_QUITS
from smoking_eval.tasks.smoking.cohort.notes import person_values
from smoking_eval.tasks.smoking.cohort.phrasebook import Writer, layout, sentence, wordings

_VOICES = {"long_office": "hard_prose", "long_letter": "hard_prose", "long_problems": "hard_brief"}
_PLACES = ("history", "social", "plan")
_SUBSTANCES = ("alcohol", "alcohol", "cannabis", "cigars", "chew", "pipe")
_LEADING_PRONOUN = re.compile(r"^s?he ")


@dataclass
class LongNote:
    layout: str
    text: str = ""
    context: str = ""
    difficulties: set[str] = field(default_factory=set)
    evidence: list[str] = field(default_factory=list)


def write_note(dice: Dice, story: Story) -> LongNote:
    person, note = story.person, LongNote(dice.pick(list(_VOICES)))
    operations = _operations(dice, story)
    writer = Writer(dice, _VOICES[note.layout], person_values(dice, person))
    account = tell(writer, story, operations[0].name)
    dated, chart_table = _older_entries(writer, story, account, note)
    if "older_entry_stands" in note.difficulties:
        account = Account(writer.say("tell_still_former"))
    places = _place(writer, account, note)
    surgeries = _surgeries(writer, story, operations, note)
    family = _other_people_and_substances(writer, story, places["social"], operations, note)
    names = draw_contexts(writer, person)
    visit = describe_visit(writer, person, names)
    today = figures.calendar(writer, "full_date", person.visit)
    stories = visit["stories"]
    assert isinstance(stories, list)
    if places["history"]:
        stories.insert(dice.between(1, len(stories)), " ".join(places["history"]))
    paragraphs = [f"{today}: {stories[0]}" if dated else stories[0], *stories[1:]]
    entries = [f"{figures.calendar(writer, 'full_date', day)}: {text}" for day, text in sorted(dated)]
    paragraphs = entries + paragraphs if dice.chance(0.6) else paragraphs + entries[::-1]
    note.context = names[0]
    note.text = writer.page(
        layout(note.layout),
        **visit,
        date=today,
        dob=figures.calendar(writer, "full_date", person.born),
        narrative="\n\n".join(paragraphs),
        surgeries=surgeries,
        family=family,
        social=[sentence(writer.say("retired_from" if person.age > 65 else "works_as")), *places["social"]],
        chart_table=chart_table,
        risk=places["plan"],
    )
    note.difficulties |= _of_the_story(story, account)
    return note


def _of_the_story(story: Story, account: Account) -> set[str]:
    history, life = story.history, story.life
    found = {
        "several_periods": len(history.exposure.periods) > 1,
        "relapse": account.tells_relapse,
        "quit_at_event": history.quit is not None and history.quit.form == "quit_at_event",
        "total_against_rate": history.scenario == "total_and_rate"
        and abs(life[-1].rate.packs * sum(each.years.low for each in life) - smoked_by(life, 0)) > 1,
    }
    return {name for name, holds in found.items() if holds}


def _place(writer: Writer, account: Account, note: LongNote) -> dict[str, list[str]]:
    dice, passages = writer.dice, account.passages
    places: dict[str, list[str]] = {name: [] for name in _PLACES}
    order = dice.shuffled(_PLACES) if dice.chance(0.6) else [dice.pick(_PLACES[:2])]
    for index, passage in enumerate(passages):
        clipped = _LEADING_PRONOUN.sub("", passage) if writer.voice == "hard_brief" else passage
        places[order[index % len(order)]].append(sentence(clipped))
        note.evidence.append(sentence(clipped))
    if len(order) > 1 and len(passages) > 1:
        note.difficulties.add("spread_facts")
    return places


def _older_entries(
    writer: Writer, story: Story, account: Account, note: LongNote
) -> tuple[list[tuple[date, str]], list[str]]:
    """Earlier visits' paragraphs, which carry only their dates, and the chart's tobacco table."""
    dice, history, year = writer.dice, story.history, story.person.visit.year
    complaints = dice.shuffled(wordings("hard_visit")["lists"]["earlier_visits"])
    ages = dice.shuffled(range(2, 13))
    remarks: dict[int, str] = {}
    chart_table: list[str] = []
    quit = history.quit
    settled = quit and quit.form in STATED_QUITS and year - quit.day.year > 3
    if quit and settled and not story.breaks and dice.chance(0.4):
        # Nothing at this visit conflicts with it, so a reader must not just skip all older text.
        told = [sentence(passage) for passage in account.passages]
        remarks[dice.between(2, min(8, year - quit.day.year - 1))] = " ".join(told)
        note.evidence += told
        note.difficulties.add("older_entry_stands")
    elif lookalikes.may_be_overridden(story):
        drawn = (lookalikes.draw_old_entry(dice, story, ago) for ago in ages)
        entries = (entry for entry in drawn if entry)
        if dice.chance(0.45) and (entry := next(entries, None)):
            chart_table = lookalikes.ehr_table(writer, entry)
            note.difficulties.add("ehr_table")
        if story.life and dice.chance(0.6) and (entry := next(entries, None)):
            remarks[year - entry.day.year] = sentence(lookalikes.copied_text(writer, entry))
            note.difficulties.add("copied_text")
    remarks = dict.fromkeys(ages[: dice.between(0, 2)], "") | remarks
    dated = [
        (dice.day_in(year - ago), f"{writer.fill(complaint)} {remark}".strip())
        for (ago, remark), complaint in zip(remarks.items(), complaints, strict=False)
    ]
    return dated, chart_table


def _operations(dice: Dice, story: Story) -> list[Operation]:
    """In different years. A quit that is tied to an event is tied to the first."""
    quit, year = story.history.quit, story.person.visit.year
    days = [dice.day_in(year - ago) for ago in dice.shuffled(range(2, 27))[:5]]
    if quit and quit.form == "quit_at_event":
        first = quit.day.replace(year=quit.day.year - quit.count)
        days = [first, *(day for day in days if day.year != first.year)]
    names = dice.shuffled(wordings("hard_visit")["lists"]["operations"])[: dice.between(3, 4)]
    return list(map(Operation, days, names))


def _surgeries(writer: Writer, story: Story, operations: list[Operation], note: LongNote) -> list[str]:
    quit = story.history.quit
    tied = quit and quit.form == "quit_at_event"
    by_month = quit.precision == "month" if quit and tied else writer.dice.chance(0.25)
    form = "event_month" if by_month else "event_year"
    listed = {each: f"{each.name} {figures.calendar(writer, form, each.day)}" for each in sorted(operations)}
    if tied:
        note.evidence.append(listed[operations[0]])
    return list(listed.values())


def _other_people_and_substances(
    writer: Writer, story: Story, social: list[str], operations: list[Operation], note: LongNote
) -> list[str]:
    """Adds to the social history, after the patient's own account, and returns the family history."""
    dice, person = writer.dice, story.person
    family = [sentence(writer.say(name)) for name in ("father_history", "mother_history")]
    # Without these, a short list of options would give away a patient who never smoked.
    chance = 0.4 if story.life else 0.85
    if dice.chance(chance):
        family.append(sentence(lookalikes.relative(writer, person, writer.say("sibling"))))
        note.difficulties.add("relatives_numbers")
    if dice.chance(chance - 0.1):
        social.append(
            sentence(lookalikes.relative(writer, person, writer.fill("{his} {spouse}"), operations[1]))
        )
        note.difficulties.add("relatives_numbers")
    used = dice.pick(_SUBSTANCES) if dice.chance(0.55) else ""
    if used:
        social.append(sentence(lookalikes.other_substance(writer, person, used, operations[2])))
        note.difficulties.add("other_substances")
    if used != "alcohol":
        social.append(sentence(writer.say("drinks_little")))
    return family
