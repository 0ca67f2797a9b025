"""Where the cohort, policy and prices are: inside the wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

DATA = ROOT / "data"
POLICY = ROOT / "prompts" / "extraction_policy.txt"
PRICING = ROOT / "pricing.json"
