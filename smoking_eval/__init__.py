"""Accuracy, cost and latency of smoking-history extraction, as pytest cases."""

from smoking_eval.errors import InputError
from smoking_eval.version import __version__

__all__ = ["InputError", "__version__"]
