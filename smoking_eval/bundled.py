"""Where the cohort, policy and prices are: inside the wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

DATA = ROOT / "data"
POLICY = ROOT / "prompts" / "extraction_policy.txt"
PRICING = ROOT / "pricing.json"


def shown_path(path: Path) -> str:
    """Bundled files go by their place in the project, wherever it is installed."""
    return (path.relative_to(ROOT) if path.is_relative_to(ROOT) else path).as_posix()
