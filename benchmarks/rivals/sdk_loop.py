"""The OpenAI SDK on a pool of threads. It keeps no reply and writes no report."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

from openai import OpenAI

from benchmarks.rivals import Job, arguments, report, score


def main() -> None:
    jobs, workers, _ = arguments()
    client = OpenAI(base_url=os.environ["OPENAI_BASE_URL"])

    def ask(job: Job) -> dict[str, bool]:
        reply = client.chat.completions.create(**job["body"])
        return score(json.loads(reply.choices[0].message.content), job["options"], job["key"])

    with ThreadPoolExecutor(workers) as pool:
        report(pool.map(ask, jobs))


if __name__ == "__main__":
    main()
