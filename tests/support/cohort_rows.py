"""Reads a cohort's two files as one row a patient."""

import csv
import io
from functools import cache

from smoking_eval import bundled
from smoking_eval.tasks.smoking.cohort.tables import cohort_files

FILES = ("model_inputs.csv", "patient_profiles.csv")


def joined(texts):
    notes, keys = (list(csv.DictReader(io.StringIO(text, newline=""))) for text in texts)
    assert [note["patient_id"] for note in notes] == [key["patient_id"] for key in keys]
    return [
        {**note, **key, "tags": key["scenario_tags"].split(";")}
        for note, key in zip(notes, keys, strict=True)
    ]


def in_folder(folder):
    return joined((folder / name).read_bytes().decode("utf-8") for name in FILES)


@cache
def committed():
    return in_folder(bundled.DATA)


@cache
def generated(seed, patients):
    return joined(cohort_files(seed, patients).values())
