"""The headline table as plain cells, for the terminal, Markdown and LaTeX to lay out."""

from collections.abc import Sequence

from smoking_eval.extraction.notes import ACCEPTED_RANGES
from smoking_eval.run import formats
from smoking_eval.run.formats import Json
from smoking_eval.tasks.smoking.fields import PACK_YEAR_FIELDS, QUIT_DATE_FIELDS

Row = list[str]

GUIDELINE_NAMES = {"uspstf2021": "USPSTF 2021", "acs2023": "ACS 2023"}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def title(summary: Json) -> str:
    dataset = summary["dataset"]
    trials = f" x {summary['trials']} trials" if summary.get("trials", 1) > 1 else ""
    return f"{dataset['name']}: {formats.count(dataset['notes'], 'note')}{trials}, {profile(dataset)}"


def profile(dataset: Json) -> str:
    fields = len(dataset["fields"])
    scored = f"{_NUMBERS[fields]} field{'' if fields == 1 else 's'}"
    if dataset["profile"] == ACCEPTED_RANGES:
        return f"scored on {scored} with accepted ranges"
    return f"scored on {scored}" if fields == 10 else f"scored on {scored} of the ten"


def all_fields(fields: Sequence[str], kind: str = "") -> str:
    if len(fields) == 1:
        return "The scored field"
    return f"{'Both' if len(fields) == 2 else f'All {_NUMBERS[len(fields)]}'} {kind}fields"


def metric_sections(fields: Sequence[str], metrics: Json) -> list[dict[str, str]]:
    """Metric -> label: the headline, the other fields, then screening. No two rows must always agree."""
    main = {"smoking_status": "Smoking status"}
    for name, label, group in (
        ("pack_years", "Pack-years", PACK_YEAR_FIELDS),
        ("quit_date", "Quit date", QUIT_DATE_FIELDS),
    ):
        scored = [field for field in group if field in fields]
        if len(scored) > 1:
            main[f"{name}_all"] = all_fields(scored, "pack-year " if name == "pack_years" else "quit-date ")
        else:
            main[name] = label
    if len(fields) > 1:
        main["complete"] = all_fields(fields)
    main |= {
        "pack_years_smokers": "Pack-years, current and former",
        "quit_date_dated": "Quit date, former with a date",
    }
    others = {name: name for name in fields if name not in main}
    screening = {name: f"{label} decision" for name, label in GUIDELINE_NAMES.items()}
    sections = [
        {name: label for name, label in section.items() if name in metrics}
        for section in (main, others, screening)
    ]
    return [section for section in sections if section]


def headline(summary: Json) -> list[list[Row]]:
    """Sections of rows. A row is a label, then one cell a provider."""
    providers = list(summary["providers"].values())
    sections = [
        [
            [label, *(formats.score(provider["metrics"][metric]) for provider in providers)]
            for metric, label in section.items()
        ]
        for section in metric_sections(summary["dataset"]["fields"], providers[0]["metrics"])
    ]
    return [*sections, _cost_and_time(summary)]


def columns(sections: list[list[Row]], chosen: Sequence[int]) -> list[list[Row]]:
    """The part of a table that one panel shows."""
    return [[[row[index] for index in chosen] for row in section] for section in sections]


def _cost_and_time(summary: Json) -> list[Row]:
    providers = list(summary["providers"].values())
    costs = [provider["cost"] for provider in providers]
    times = [provider["latency_s"] for provider in providers]
    executed = summary["execution"].get("providers", {})
    walls = [executed.get(spec, {}).get("wall_s") for spec in summary["providers"]]
    rows = [
        ["Estimated cost", *map(formats.total_cost, costs)],
        ["Cost per 1,000 notes", *(formats.dollars(cost["usd_per_1000"]) for cost in costs)],
        ["Latency: mean, median, p95", *(formats.seconds(t["mean"], t["median"], t["p95"]) for t in times)],
        ["Wall time, this run", *map(formats.seconds, walls)],
    ]
    if len(providers) == 2:
        compared = {
            "Cost ratio": [cost["usd_per_1000"] for cost in costs],
            "Latency ratio (mean)": [time["mean"] for time in times],
        }
        rows += [
            [label, *(formats.multiple(value, min(values)) for value in values)]
            for label, values in compared.items()
            if all(values)
        ]
    return rows
