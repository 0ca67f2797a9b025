"""The rest of the visit: its reason, problems, medications, findings and plan."""

import re
from datetime import timedelta

from smoking_eval.tasks.smoking.cohort import figures
from smoking_eval.tasks.smoking.cohort.answers import midpoint, pack_years
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.facts import History, Person
from smoking_eval.tasks.smoking.cohort.phrasebook import Writer, table, wordings

_VITALS = {"systolic": "{#110-134}", "diastolic": "{#64-82}", "pulse": "{#60-92}", "oxygen": "{#95-99}"}


def draw_context(dice: Dice, person: Person, history: History, family: str) -> str:
    total = pack_years(history.exposure)
    traits = {person.sex}
    if history.status in ("current", "former") and total and midpoint(total) >= 18:
        traits.add("long_smoker")
    contexts = wordings("contexts")
    fitting = [
        name
        for name, context in contexts.items()
        if traits.issuperset(context.get("only", [])) and family not in context.get("not_in", [])
    ]
    # A context that few patients fit is drawn twice as often among them.
    return dice.pick(fitting + [name for name in fitting if "only" in contexts[name]])


def describe_visit(writer: Writer, person: Person, history: History, name: str) -> dict[str, str | list[str]]:
    context = wordings("contexts")[name]
    others = _other_problems(writer.dice, context)
    drawn_on = person.visit - timedelta(writer.dice.between(3, 45))
    lab_date = figures.calendar(writer, "full_date", drawn_on)

    def every(lines: list[str]) -> list[str]:
        return [text for line in lines if (text := writer.fill(line, lab_date=lab_date))]

    def each_other(part: str) -> list[str]:
        return every([line for other in others for line in other[part]])

    names = each_other("name")
    exam = [writer.say("appearance"), *every(context["exam"])]
    if writer.voice != "prose":
        exam = [finding.removeprefix("a ").removeprefix("an ") for finding in exam]
    plan = every(context["plan"])
    if history.status in ("current", "former") and writer.dice.chance(
        0.5 if history.status == "current" else 0.15
    ):
        plan.append(writer.say(f"plan_{history.status}"))
    parts: dict[str, str | list[str]] = {
        "reason": every(context["reason"])[0],
        "story": _story(writer, every(context["story"])),
        "problems": every(context.get("known", [])) + names,
        "medications": every(context.get("medications", [])) + each_other("medication"),
        "exam": exam,
        "remote_exam": [writer.say("appearance"), writer.say("on_camera")],
        "results": every(context["results"]),
        "assessment": every(context["assessment"])[0],
        "plan": [writer.say("plan_item", item=item) for item in plan],
        "other_plans": [
            writer.say("other_plan", problem=problem, item=item)
            for problem, item in zip(names, each_other("plan"), strict=True)
        ],
        "interval": every(context["interval"])[0],
    }
    if "nicotine_replacement" in history.distractors:
        parts["medications"] = [*parts["medications"], writer.say("nicotine_medication")]
    if writer.voice == "shorthand":
        parts = {
            part: _abbreviated(text) if isinstance(text, str) else [_abbreviated(item) for item in text]
            for part, text in parts.items()
        }
    return {**parts, **vitals(writer, person, context)}


def _story(writer: Writer, items: list[str]) -> list[str]:
    """Prose gives each item a subject, which two simple neighbours share."""
    if writer.voice != "prose":
        return items
    told: list[str] = []
    for item in items:
        if told and not re.search(r",| and | or ", told[-1] + item):
            told[-1] += f" and {item}"
        else:
            told.append(item)
    return [writer.say("story_item", item=item) for item in told]


def _other_problems(dice: Dice, context: dict[str, list[str]]) -> list[dict[str, list[str]]]:
    problems = wordings("problems")
    required = context.get("with", [])
    optional = [name for name in problems if name not in required + context.get("without", [])]
    chosen = required + dice.shuffled(optional)[: dice.between(2, 3) - len(required)]
    return [problems[name] for name in chosen]


def vitals(writer: Writer, person: Person, context: dict[str, list[str]]) -> dict[str, str]:
    inches = writer.dice.between(*((60, 68) if person.sex == "female" else (65, 74)))
    pounds = writer.dice.between(215, 345) * inches * inches // 7030
    tenths = pounds * 7030 // (inches * inches)
    return {name: writer.fill(context.get(name, [usual])[0]) for name, usual in _VITALS.items()} | {
        "inches": str(inches),
        "pounds": str(pounds),
        "kilograms": str(pounds * 4536 // 10000),
        "bmi": f"{tenths // 10}.{tenths % 10}",
    }


def _abbreviated(text: str) -> str:
    short = table("abbreviations")
    return re.sub(rf"\b(?:{'|'.join(short)})\b", lambda match: short[match[0]][0], text)
