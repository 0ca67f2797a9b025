"""Patients with years of notes, and an answer key that holds what each one's chart supports."""

from datetime import date

from smoking_eval.tasks.smoking.cohort.charts import Chart, draw_chart
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.lives import Life, draw_life
from smoking_eval.tasks.smoking.cohort.tables import dataset_files

AS_OF = date(2026, 1, 1)
_FIFTEEN_YEARS_EARLIER = date(2011, 1, 1)
_NOTE_COLUMNS = "note_id patient_id birth_date death_date sex encounter_date progress_note"
_KEY_COLUMNS = "patient_id age smoking_status pack_years quit_date uspstf2021 acs2023 as_of timeline_tags"


def timeline_files(seed: int, patients: int) -> dict[str, str]:
    """Each file's name and content."""
    dice = Dice(seed)
    notes, answers = [_NOTE_COLUMNS.split()], [_KEY_COLUMNS.split()]
    while len(answers) <= patients:
        life = draw_life(dice, AS_OF)
        chart = draw_chart(dice, life, AS_OF)
        total = life.pack_years(chart.told_on) if chart.told_on else 0
        # Notes round their totals, so no chart can settle a life that close to the threshold.
        if not chart.notes or 19 < total < 21:
            continue
        patient = f"T{len(answers):04}"
        person = [patient, str(life.born), str(life.died or ""), life.sex]
        notes += [[f"{patient}-{n}", *person, str(day), text] for n, (day, text) in enumerate(chart.notes, 1)]
        answers.append([patient, *_answers(life, chart, total)])
    return dataset_files(notes, answers)


def _answers(life: Life, chart: Chart, total: float) -> list[str]:
    """The life as it stood when last truly charted, less whatever no note gave."""
    status = life.status(chart.told_on) if chart.told_on else "unknown"
    age, known = life.age(AS_OF), chart.has_total or status == "never"
    if life.died or not 50 <= age <= 80 or (known and total < 20):
        acs = "not_eligible"
    else:
        acs = "eligible" if known else "insufficient"
    uspstf = acs
    if chart.quit_window and acs != "not_eligible":
        first, last = chart.quit_window
        if last < _FIFTEEN_YEARS_EARLIER:
            uspstf = "not_eligible"
        elif first < _FIFTEEN_YEARS_EARLIER:
            uspstf = "insufficient"
    tags = ";".join(sorted(chart.tags | ({"died"} if life.died else set())))
    return [
        str(age),
        status,
        f"{total:.1f}" if known else "",
        chart.quit or "",
        uspstf,
        acs,
        str(AS_OF),
        tags,
    ]
