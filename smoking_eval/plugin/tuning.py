"""Takes from our cases two of pytest's costs that they get nothing for. Other tests are not touched."""

import gc
from collections.abc import Sequence

import pytest

_RECORDING = "pytest_recording.plugin"
_RECORDING_MARKS = ("vcr", "block_network")


def lighten(session: pytest.Session, ours: Sequence[pytest.Item]) -> None:
    if not session.config.getoption("--block-network", False):
        for item in ours:
            _drop_idle_recording(item)
    if len(ours) == len(session.items):
        # Every full collection would walk the thousands of cases again.
        gc.freeze()


def is_plain(item: pytest.Item) -> bool:
    """Whether one of our cases uses nothing but our fixture, and so can run beside the calls."""
    return len(getattr(item, "fixturenames", ())) == 1


def _drop_idle_recording(item: pytest.Item) -> None:
    """pytest-recording's autouse fixtures do nothing without its marks, and take a quarter of a replay.

    A fixture that is dropped here is still set up for any other that asks for it.
    """
    info = getattr(item, "_fixtureinfo", None)
    if not isinstance(item, pytest.Function) or info is None:
        return
    if any(mark.name in (*_RECORDING_MARKS, "usefixtures") for mark in item.iter_markers()):
        return

    def idle(name: str) -> bool:
        defined = info.name2fixturedefs.get(name)
        return name in ("request", "pytestconfig") or bool(
            defined and defined[-1].func.__module__ == _RECORDING
        )

    item.fixturenames = [name for name in item.fixturenames if name in info.argnames or not idle(name)]
