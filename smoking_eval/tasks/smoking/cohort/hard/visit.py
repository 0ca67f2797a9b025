"""The rest of a long visit: several problems, each with its story, findings, reasoning and plan."""

from datetime import timedelta

from smoking_eval.tasks.smoking.cohort.clinic import vitals
from smoking_eval.tasks.smoking.cohort.facts import Person
from smoking_eval.tasks.smoking.cohort.phrasebook import Filling, Writer, capital, sentence, wordings

# One from a group at most, so that findings, results and medications never contradict each other.
_GROUPS = (
    ("hypertension", "kidney_disease", "coronary_disease"),
    ("diabetes", "hypothyroidism"),
    ("knee_pain", "back_pain"),
    ("reflux",),
    ("depression",),
    ("osteoporosis", "urinary_symptoms"),
)


def draw_contexts(writer: Writer, person: Person) -> list[str]:
    contexts, dice = wordings("contexts"), writer.dice
    names = [
        dice.pick([name for name in group if contexts[name].get("only", [person.sex]) == [person.sex]])
        for group in dice.shuffled(_GROUPS)[: dice.between(3, 6)]
    ]
    return [name for name in names if not (name == "diabetes" and "kidney_disease" in names)]


def describe_visit(writer: Writer, person: Person, names: list[str]) -> dict[str, Filling]:
    dice, more = writer.dice, wordings("hard_visit")
    contexts = [wordings("contexts")[name] for name in names]
    lab_date, earlier = (
        f"{person.visit - timedelta(dice.between(*days)):%m/%d/%Y}" for days in ((3, 30), (170, 400))
    )

    def every(lines: list[str]) -> list[str]:
        return [text for line in lines if (text := writer.fill(line, lab_date=lab_date, earlier=earlier))]

    def joined(part: str, sources: list[dict[str, list[str]]]) -> list[str]:
        return list(dict.fromkeys(every([line for source in sources for line in source.get(part, [])])))

    def some(name: str, least: int) -> list[str]:
        lines = more["lists"][name]
        kept = dice.shuffled(lines)[: dice.between(least, len(lines))]
        return every([line for line in lines if line in kept])

    problems = wordings("problems")
    needed, barred = joined("with", contexts), joined("without", contexts)
    free = [name for name in dice.shuffled(problems) if name not in needed + barred]
    others = [problems[name] for name in needed + free[: dice.between(1, 4)]]
    stories, plans = [], []
    for name, context in zip(names, contexts, strict=True):
        told = [sentence(f"{writer.say('patient')} {item}") for item in every(context["story"])]
        stories.append(" ".join([*every(more[name]["opening"]), *told, *every(more[name]["detail"])]))
        steps = "".join(f"\n- {capital(item)}" for item in every(context["plan"]))
        reasoning = " ".join(every(more[name]["reasoning"]))
        plans.append(f"# {capital(every(context['assessment'])[0])}\n{reasoning}{steps}")
    other_names = joined("name", others)
    plans += [
        f"# {capital(name)}\n- {capital(every(other['plan'])[0])}"
        for name, other in zip(other_names, others, strict=True)
    ]
    measured = {part: lines for context in contexts for part, lines in context.items()}
    return {
        "reason": every(contexts[0]["reason"])[0],
        "stories": stories,
        "problems": joined("known", contexts) + other_names,
        "medications": joined("medications", contexts) + joined("medication", others),
        "systems": some("systems", 4),
        "exam": some("general_exam", 3) + [each.removeprefix("a ") for each in joined("exam", contexts)],
        "results": joined("results", contexts),
        "labs": every(more["lists"]["lab_table"]) if dice.chance(0.7) else [],
        "function": some("daily_life", 2),
        "prevention": some("preventive_care", 3),
        "plans": plans,
        "advice": joined("advice", [more[name] for name in names]) if dice.chance(0.6) else [],
        "interval": every(contexts[0]["interval"])[0],
        **vitals(writer, person, measured),
    }
