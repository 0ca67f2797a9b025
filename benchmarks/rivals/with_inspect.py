"""Inspect AI: one task, with structured output and a scorer that gives a value for each field.

It loads a tokenizer only to count tokens, which this task never does.
"""

import json
import os
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, ResponseSchema
from inspect_ai.scorer import Score, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, TaskState, solver

from benchmarks.rivals import Job, arguments, report, score


def sample(job: Job) -> Sample:
    system, user = (message["content"] for message in job["body"]["messages"])
    return Sample(
        id=job["id"],
        input=[ChatMessageSystem(content=system), ChatMessageUser(content=user)],
        target=json.dumps(job["key"]),
    )


def main() -> None:
    listed, workers, scratch = arguments()
    # Schemas and options stay out of the samples' metadata, which Inspect would copy and log.
    jobs = {job["id"]: job for job in listed}
    os.environ.pop("INSPECT_TELEMETRY", None)

    @solver
    def choose() -> Any:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            schema = jobs[state.sample_id]["body"]["response_format"]["json_schema"]["schema"]
            wanted = ResponseSchema(name="answer", json_schema=schema, strict=True)
            return await generate(state, response_schema=wanted)

        return solve

    @scorer(metrics={"*": [accuracy(), stderr()]})
    def fields() -> Any:
        async def judge(state: TaskState, target: Target) -> Score:
            choices = json.loads(state.output.completion)
            return Score(value=score(choices, jobs[state.sample_id]["options"], json.loads(target.text)))

        return judge

    (log,) = eval(
        Task(dataset=[sample(job) for job in listed], solver=choose(), scorer=fields()),
        model=f"openai/{listed[0]['body']['model']}",
        model_base_url=os.environ["OPENAI_BASE_URL"],
        model_args={"responses_api": False},
        max_connections=workers,
        log_dir=str(scratch / "inspect-logs"),
        # No display, live view or control channel, each of which costs it time.
        display="none",
        log_realtime=False,
        ctl_server=False,
    )
    if log.status != "success":
        raise SystemExit(str(log.error))
    report(each.value for each in log.reductions[0].samples)


if __name__ == "__main__":
    main()
