"""Every use of what pytest and xdist do not document. Each costs only speed or looks if it goes away."""

import pytest

_RECORDING = "pytest_recording.plugin"


def is_distributed(config: pytest.Config) -> bool:
    """Whether xdist's workers run the tests. If in doubt no: the role for one process also serves workers."""
    return config.pluginmanager.has_plugin("dsession")


def skip_unused_recording_fixtures(item: pytest.Function) -> None:
    """pytest-recording's autouse fixtures do nothing without its marks, and take a quarter of a replay.

    A fixture that is dropped here is still set up for any other that asks for it.
    """
    if any(mark.name in ("vcr", "block_network", "usefixtures") for mark in item.iter_markers()):
        return
    try:
        named, definitions = item._fixtureinfo.argnames, item._fixtureinfo.name2fixturedefs
        item.fixturenames = [
            name
            for name in item.fixturenames
            if name in named
            or not (
                name in ("request", "pytestconfig")
                or (definitions.get(name) and definitions[name][-1].func.__module__ == _RECORDING)
            )
        ]
    except AttributeError:
        return


def is_mid_row(reporter: pytest.TerminalReporter) -> bool:
    """Whether a row of dots is open that `write_line` would not end, since no file's name starts it."""
    width = getattr(reporter.config.get_terminal_writer(), "width_of_current_line", 1)
    return bool(width) and not getattr(reporter, "currentfspath", None)


def recolour_closing_line(reporter: pytest.TerminalReporter) -> None:
    """pytest settles the colour as reports arrive, before it is known whether gates excuse wrong cases."""
    if recolour := getattr(reporter, "_set_main_color", None):
        recolour()
