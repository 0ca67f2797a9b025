"""How many patients of each kind a cohort holds. Counts are those of 1,000 patients, and scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from smoking_eval.tasks.smoking.cohort.dice import Dice

STATUSES = {"current": 300, "former": 300, "never": 250, "unknown": 150}
MISSPELLED = {"misspelled": 20, "clean": 980}
FORM_VOICES = ("fields", "interview")

_SMOKERS = {
    "stated_exact": 44,
    "stated_approximate": 16,
    "stated_range": 12,
    "stated_lower_bound": 14,
    "stated_upper_bound": 7,
    "stated_with_rate": 14,
    "stated_overrides_rate": 7,
    "calculated_exact": 58,
    "calculated_approximate": 16,
    "calculated_range": 12,
    "calculated_lower_bound": 8,
    "calculated_upper_bound": 5,
    "several_rates": 25,
    "smoking_break": 12,
    "rate_only": 17,
    "duration_only": 10,
    "vague_amount": 8,
    "no_amount": 15,
}
SCENARIOS = {
    "current": _SMOKERS,
    "former": _SMOKERS,
    "never": {"never_stated": 150, "bare_denial": 75, "only_tried": 25},
    "unknown": {
        "not_mentioned": 42,
        "not_asked": 16,
        "declined": 13,
        "unobtainable": 8,
        "template_only": 14,
        "not_smoking_now": 16,
        "other_products_only": 15,
        "total_only": 18,
        "unresolved_conflict": 8,
    },
}
STATED_QUITS = {"quit_year": 92, "quit_month": 50, "quit_day": 33, "quit_season": 7, "quit_holiday": 5}
RELATIVE_QUITS = {
    "quit_years_ago": 11,
    "quit_months_ago": 5,
    "quit_weeks_ago": 3,
    "quit_days_ago": 2,
    "quit_span_ago": 3,
    "quit_at_age": 6,
    "quit_at_event": 5,
}
UNDATED_QUITS = {"quit_vague": 38, "quit_undated": 40}


@dataclass(frozen=True)
class Slot:
    """What is settled about a patient before any fact is drawn."""

    status: str
    scenario: str
    quit_form: str | None
    sex: str
    family: str
    misspelled: bool = False


def draw_slots(dice: Dice, patients: int, voices: Mapping[str, str]) -> list[Slot]:
    """The cohort in its final order, in which any run of patients is a fair mix. `voices` is by family."""
    placed = []
    for status, count in _scaled(STATUSES, patients).items():
        scenarios = _deck(dice, SCENARIOS[status], count)
        quits = _quit_deck(dice, count) if status == "former" else [None] * count
        for rank, (scenario, quit_form) in enumerate(zip(scenarios, quits, strict=True)):
            placed.append(((rank + dice.fraction()) / count, status, scenario, quit_form))
    placed.sort(key=lambda entry: entry[0])
    sexes = _in_rounds(dice, ("female", "male"), patients)
    formats = _in_rounds(dice, list(voices), patients)
    slots = [Slot(*entry[1:], sex, family) for entry, sex, family in zip(placed, sexes, formats, strict=True)]
    # Slips go in a history that someone typed, not in the labels of a form.
    typed = dice.shuffled(
        index
        for index, slot in enumerate(slots)
        if slot.status != "unknown" and voices[slot.family] not in FORM_VOICES
    )
    for index in typed[: _scaled(MISSPELLED, patients)["misspelled"]]:
        slots[index] = replace(slots[index], misspelled=True)
    return slots


def _scaled(counts: Mapping[str, int], total: int) -> dict[str, int]:
    """Shares of `total`, by largest remainder."""
    whole = sum(counts.values())
    shares = {name: count * total // whole for name, count in counts.items()}
    by_remainder = sorted(counts, key=lambda name: -(counts[name] * total % whole))
    for name in by_remainder[: total - sum(shares.values())]:
        shares[name] += 1
    return shares


def _deck(dice: Dice, counts: Mapping[str, int], total: int) -> list[str]:
    return dice.shuffled(name for name, count in _scaled(counts, total).items() for _ in range(count))


def _quit_deck(dice: Dice, total: int) -> Sequence[str | None]:
    # Groups first, so that rounding among the rare forms cannot move a group's share.
    groups = {"stated": STATED_QUITS, "relative": RELATIVE_QUITS, "undated": UNDATED_QUITS}
    sizes = _scaled({name: sum(forms.values()) for name, forms in groups.items()}, total)
    return dice.shuffled(form for name, size in sizes.items() for form in _deck(dice, groups[name], size))


def _in_rounds(dice: Dice, options: Sequence[str], total: int) -> list[str]:
    dealt: list[str] = []
    while len(dealt) < total:
        dealt += dice.shuffled(options)
    return dealt[:total]
