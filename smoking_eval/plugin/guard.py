"""Loaded by every pytest where the package is installed, so it declares nothing and does almost nothing.

Before conftest.py has declared our options, pytest takes the path in `--dataset ../x` for a test path, looks
for its configuration there, and loses ours. This says what to type instead.
"""

import itertools
from collections.abc import Generator
from pathlib import Path

import pytest

PLUGIN = "smoking_eval.plugin"


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Generator[None, None, None]:
    yield
    start = early_config.invocation_params.dir
    paths = early_config.known_args_namespace.file_or_dir
    spaced = [
        (option, value)
        for option, value in itertools.pairwise(args)
        if option.startswith("--") and "=" not in option and value in paths and _exists(start / value)
    ]
    project = _project(start) if spaced else None
    if project is None:
        return
    kept_settings = not (project / "pytest.ini").is_file() or early_config.inipath == project / "pytest.ini"
    if early_config.pluginmanager.has_plugin(PLUGIN) and (kept_settings or "-c" in args):
        return
    from smoking_eval.plugin.hooks import OPTIONS

    ours = {f"--{option.name}" for option in OPTIONS if option.metavar}
    if joined := [f"{option}={value}" for option, value in spaced if option in ours]:
        raise pytest.UsageError(
            f"write {' '.join(joined)}, with an equals sign: pytest takes a path after a space for a test"
            " path, and then loses this project's conftest.py or pytest.ini"
        )


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):  # no path at all, such as a very long argument
        return False


def _project(start: Path) -> Path | None:
    """The nearest folder whose conftest.py switches the plugin on."""
    for folder in (start, *start.parents):
        conftest = folder / "conftest.py"
        if conftest.is_file() and PLUGIN.encode() in conftest.read_bytes():
            return folder
    return None
