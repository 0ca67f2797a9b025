"""`python -m benchmarks.jobs COHORT FILE` writes our request for each note, for other programs to send."""

import json
import sys
from pathlib import Path

from smoking_eval import bundled
from smoking_eval.extraction.dataset import ReadOptions, load_folder
from smoking_eval.extraction.questions import CHOOSE, Prompting, Questions, code_of
from smoking_eval.providers.openai import OpenAI
from smoking_eval.tasks.smoking.task import SMOKING


def write_jobs(cohort: Path, path: Path) -> None:
    prompting, wire = Prompting(SMOKING, bundled.POLICY.read_text("utf-8"), CHOOSE), OpenAI()
    with path.open("w", encoding="utf-8") as stream:
        for patient in load_folder(cohort, ReadOptions(SMOKING)).notes:
            questions = Questions(SMOKING, patient.note)
            options = {
                field: {code_of(index): value for index, value in enumerate(values)}
                for field, values in questions.options.items()
            }
            body = wire.body(prompting.prompt(questions), str(wire.default_model), {})
            print(
                json.dumps({"id": patient.note.id, "body": body, "options": options, "key": patient.key}),
                file=stream,
            )


if __name__ == "__main__":
    write_jobs(*map(Path, sys.argv[1:]))
