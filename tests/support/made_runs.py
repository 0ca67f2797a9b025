"""Runs made by hand, whose right scores a test can state."""

import random

import msgspec

from smoking_eval.extraction.cases import score_run
from smoking_eval.run.folder import Run
from smoking_eval.run.manifest import Manifest
from smoking_eval.run.records import Record
from smoking_eval.tasks.smoking.fields import FIELDS, LABELS, NUMBER_FIELDS
from smoking_eval.tasks.smoking.normalize import normalize
from smoking_eval.tasks.smoking.task import SMOKING


def values(status="former", pack_years=30.0, quit_date="2015"):
    """A consistent answer in all ten fields."""
    given = {"smoking_status": status, "pack_years": pack_years, "quit_date": quit_date}
    labels = {"pack_years_kind": "exact", "pack_years_basis": "stated", "quit_date_basis": "stated"}
    return normalize({**dict.fromkeys(FIELDS), **labels, **given})


def options(numbers=(10.0, 30.0), dates=("2001", "2015")):
    labels = {name: list(offered) for name, offered in LABELS.items()}
    return {**labels, **dict.fromkeys(NUMBER_FIELDS, [None, 0.0, *numbers]), "quit_date": [None, *dates]}  # noqa: RUF024


def record(patient, right=True, *, provider="a", key=None, raw=None, outcome="ok", **more):
    """Unless `raw` says otherwise, a wrong record is wrong in pack-years alone."""
    patient_id = patient if isinstance(patient, str) else f"P{patient:04}"
    key = key or values()
    raw = (raw or (key if right else {**key, "pack_years": 10.0})) if outcome == "ok" else None
    defaults = {
        "trial": 1,
        "person": patient_id,
        "inputs": {"age": 60, "sex": "female", "encounter_date": "2020-06-15"},
        "accepted": {},
        "audit": {},
        "options": options(),
        "prediction": raw and normalize(raw),
    }
    return Record(
        provider=provider, patient_id=patient_id, key=key, raw=raw, outcome=outcome, **{**defaults, **more}
    )


def marked(pattern, **more):
    """One record for each character: `+` is right and `-` is wrong."""
    return [record(number, mark == "+", **more) for number, mark in enumerate(pattern, 1)]


def run_of(records, *, specs=None, dataset=None, **more):
    specs = specs or list(dict.fromkeys(each.provider for each in records))
    defaults = {
        "version": "1.0.0",
        "scoring": {"tolerance": 0.1, "date_precision": "day"},
        "providers": {spec: {"kind": spec.partition(":")[0]} for spec in specs},
        "policy": {"path": "prompts/extraction_policy.txt", "sha256": "a" * 64, "text": "The policy."},
        "pricing": {"path": "pricing.json", "sha256": "b" * 64, "date": "2026-01-01", "sources": []},
        "method": "choose",
        "trials": max((each.trial for each in records), default=1),
        "private": False,
        "cluster_by": None,
        "finished": True,
    }
    described = {
        "name": "made",
        "notes": len({each.patient_id for each in records}),
        "profile": "ten_fields",
        "fields": list(FIELDS),
        "bundled": False,
        "sources": [{"role": "notes", "path": "notes.csv", "sha256": "c" * 64}],
        **(dataset or {}),
    }
    manifest = msgspec.convert({"dataset": described, **defaults, **more}, Manifest)
    return score_run(Run(manifest, list(records)), SMOKING)


def varied_run(notes=60, specs=("typesafe", "openai"), trials=1):
    """A seeded run with something of everything. The first provider gives probabilities."""
    chance = random.Random(7).random
    keys = [values(), values("current"), values("never"), values("unknown", None), values(quit_date="2001")]
    records = [
        _varied_record(number, keys[number % 5], spec, rank, trial, chance)
        for rank, spec in enumerate(specs)
        for trial in range(1, trials + 1)
        for number in range(1, notes + 1)
    ]
    done = {"calls": notes * trials - 2, "replayed": 2, "spent_usd": 0.25, "wall_s": 4.5, "stopped": None}
    execution = {"wall_s": 5.0, "workers": 12, "providers": dict.fromkeys(specs, done)}
    gate = {"kind": "fail-under", "metric": "complete", "threshold": 0.5, "provider": specs[0]}
    gates = [{**gate, "value": 0.75, "passed": True}]
    return run_of(records, cluster_by="family", execution=execution, gates=gates)


def _varied_record(number, key, spec, rank, trial, chance):
    luck = chance() * (rank + 1)
    slips = [{"smoking_status": "never"}, {"pack_years": 10.0}, {"quit_date": None}]
    raw = {**key, **slips[number % 3]} if luck < 0.2 else key
    choices = {name: f"c{options()[name].index(raw[name]) + 1}" for name in FIELDS}
    sure = {
        name: {code: round(1 - chance() * (0.1 if raw is key else 0.6), 3)} for name, code in choices.items()
    }
    return record(
        number,
        provider=spec,
        key=key,
        raw=raw,
        outcome="refused" if luck < 0.02 else "ok",
        trial=trial,
        inputs={
            "age": 50 + number % 31,
            "sex": ("female", "male")[number % 2],
            "encounter_date": "2020-06-15",
        },
        audit={
            "family": f"family_{number % 12:02}",
            "tags": ("relapse;range", "range", "")[number % 3],
            "evidence": f"Smoked for {number} years.",
        },
        choices=choices,
        probabilities={} if rank else sure,
        served_model=f"model-{rank}",
        usage={"input": 900 + number, "cache_read": 0, "cache_write": 0, "output": 60, "reasoning": 0},
        usd=0.0002 * 30**rank,
        called_at=f"2026-01-02T10:{number % 60:02}:00+00:00",
        latency_s=round((0.3 + chance() / 5) * (1 + 4 * rank), 4),
    )
