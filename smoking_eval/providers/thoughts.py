"""A server with no reasoning parser leaves the model's thoughts at the start of its message."""

import re

# Some chat templates put the opening marker in the prompt, so only the closing one comes back.
_CLOSING = re.compile(
    r"</think>|\[/THINK\]"  # DeepSeek and Qwen; Mistral
    r"|<channel\|>|<unused95>"  # Gemma; MedGemma
    r"|<\|channel\|>final[^{]{0,40}?<\|message\|>|assistantfinal"  # Harmony, with or without special tokens
)
_OPENING = ("<think>", "[THINK]", "<|channel>", "<unused94>", "<|channel|>", "<|start|>")
_ENDING = re.compile(r"<\|(return|end)\|>\s*$")


def without_thoughts(text: str) -> str:
    """Empty when the thoughts never end."""
    while closing := _CLOSING.search(text):
        text = _ENDING.sub("", text[closing.end() :]).lstrip()
        if not text.startswith(_OPENING):
            return text
    return "" if text.lstrip().startswith(_OPENING) else text
