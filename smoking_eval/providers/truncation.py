"""Notices a prompt that the server cut to fit its context, as Ollama does with no error."""

import re

from smoking_eval.providers.base import Prompt, Usage
from smoking_eval.providers.prompt import system_text, turns

# Tokenizers split text at least this finely, so a whole prompt has a token or more for each piece.
_PIECE = re.compile(r"[^\w\s]?_?[^\W\d_]+|\d+|[^\w\s]+")
_BYTES_PER_TOKEN = 5  # more than clinical text has: a shorter request needs no counting
_CONTEXT_SIZES = tuple(2**power for power in range(9, 21))
_KEPT_TOKENS = 8  # a cut prompt may be this far from the context's size
# Test servers and some gateways make up small counts.
_LEAST_CREDIBLE = 1024


def was_cut(prompt: Prompt, request_bytes: int, usage: Usage | None) -> bool:
    """The count is under half of the least possible, or well short of it and at a usual context size."""
    read = usage.all_input if usage else 0
    if request_bytes < read * _BYTES_PER_TOKEN:
        return False
    at_limit = any(abs(read - size) <= _KEPT_TOKENS for size in _CONTEXT_SIZES)
    if not at_limit and read < _LEAST_CREDIBLE:
        return False
    texts = [system_text(prompt), *(turn["content"] for turn in turns(prompt))]
    return read < sum(len(_PIECE.findall(text)) for text in texts) * (0.8 if at_limit else 0.5)
