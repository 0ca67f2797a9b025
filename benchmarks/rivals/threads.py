"""Threads and the standard library: the least that any program could take, and so a check on the stand-in."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

from benchmarks.rivals import Job, arguments, report, score


def main() -> None:
    jobs, workers, _ = arguments()
    url, local = urlsplit(os.environ["OPENAI_BASE_URL"]), threading.local()

    def connect() -> None:
        local.connection = HTTPConnection(url.netloc)

    def ask(job: Job) -> dict[str, bool]:
        local.connection.request("POST", f"{url.path}/chat/completions", json.dumps(job["body"]).encode())
        reply = json.load(local.connection.getresponse())
        return score(json.loads(reply["choices"][0]["message"]["content"]), job["options"], job["key"])

    with ThreadPoolExecutor(workers, initializer=connect) as pool:
        report(pool.map(ask, jobs))


if __name__ == "__main__":
    main()
