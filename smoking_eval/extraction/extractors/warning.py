"""Warnings that every note may earn, and that need saying only once."""

import math
import threading

from smoking_eval.run.evaluation import Say


def warning_once(say: Say, most: float = math.inf) -> Say:
    """Says each of the first `most` causes once, whichever thread meets it first."""
    said: set[str] = set()
    lock = threading.Lock()

    def warn(cause: str) -> None:
        with lock:
            if cause in said or len(said) >= most:
                return
            said.add(cause)
        say(f"warning: {cause}")

    return warn
