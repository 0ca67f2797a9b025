"""Accuracy, cost and latency of smoking-history extraction, as pytest cases.

docs/reference/architecture.md lists what is public. pytest need not rewrite this module: PYTEST_DONT_REWRITE
"""

from smoking_eval import spark
from smoking_eval.api import extract, extract_frame, load_run, vcr_config
from smoking_eval.errors import InputError, NoAnswerError
from smoking_eval.version import __version__

__all__ = [
    "InputError",
    "NoAnswerError",
    "__version__",
    "extract",
    "extract_frame",
    "load_run",
    "spark",
    "vcr_config",
]
