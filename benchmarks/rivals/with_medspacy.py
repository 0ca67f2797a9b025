"""medspaCy's default pipeline with smoking terms: `python -m benchmarks.rivals.with_medspacy NOTES N`.

Prints the notes read, those with a mention, and the seconds that reading them took, without loading.
"""

import csv
import itertools
import sys
import time

import medspacy
from loguru import logger
from medspacy.ner import TargetRule

TERMS = "smoker smokes smoked smoking nonsmoker tobacco cigarette cigarettes ppd pack-years".split()  # noqa: SIM905

logger.remove()  # its sentence splitter would otherwise log every token
pipeline = medspacy.load()
pipeline.get_pipe("medspacy_target_matcher").add([TargetRule(term, "SMOKING") for term in TERMS])
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    texts = [row["progress_note"] for row in itertools.islice(csv.DictReader(file), int(sys.argv[2]))]
pipeline(texts[0])
started = time.perf_counter()
mentioned = sum(bool(document.ents) for document in pipeline.pipe(texts))
print(len(texts), mentioned, time.perf_counter() - started)
