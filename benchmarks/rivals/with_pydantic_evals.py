"""pydantic-evals over Pydantic AI, with native structured output and an assertion for each field.

Logfire and price updates are off unless a program turns them on.
"""

import functools
import json
import os

import pydantic_ai
from pydantic_ai import Agent, NativeOutput, StructuredDict
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, EvaluatorContext

from benchmarks.rivals import Job, arguments, report, score


class Fields(Evaluator):
    def evaluate(self, ctx: EvaluatorContext) -> dict[str, bool]:
        return score(ctx.output, ctx.metadata, ctx.expected_output)


def main() -> None:
    jobs, workers, _ = arguments()
    pydantic_ai.BANNER_ENABLED = False
    provider = OpenAIProvider(base_url=os.environ["OPENAI_BASE_URL"])
    model = OpenAIChatModel(jobs[0]["body"]["model"], provider=provider)

    # Agents are made to be reused, so notes with the same schema share one.
    @functools.cache
    def agent(instructions: str, schema: str) -> Agent:
        output = NativeOutput(StructuredDict(json.loads(schema), name="answer"), strict=True)
        return Agent(model, instructions=instructions, output_type=output)

    async def choose(body: Job) -> dict[str, str]:
        system, user = (message["content"] for message in body["messages"])
        schema = json.dumps(body["response_format"]["json_schema"]["schema"])
        return (await agent(system, schema).run(user)).output

    cases = [
        Case(name=job["id"], inputs=job["body"], expected_output=job["key"], metadata=job["options"])
        for job in jobs
    ]
    dataset = Dataset(name="smoking history", cases=cases, evaluators=[Fields()])
    outcome = dataset.evaluate_sync(choose, max_concurrency=workers, progress=False)
    if outcome.failures:
        raise SystemExit(outcome.failures[0].error_stacktrace)
    report({field: each.value for field, each in case.assertions.items()} for case in outcome.cases)


if __name__ == "__main__":
    main()
