"""Under `--private`, takes the text out of the warnings and log records of a team's own code.

That code runs on background threads and may start more, so this covers every thread but the main one.
"""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

WITHHELD = "(text withheld by --private)"
_lock = threading.Lock()
_users: list[object] = []
_installed = ExitStack()


@contextmanager
def withholding_text() -> Iterator[None]:
    """Overlapping uses share one set of hooks, which the last to end removes."""
    with _lock:
        if not _users:
            _installed.enter_context(_hooks())
        _users.append(None)
    try:
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _installed.close()


@contextmanager
def _hooks() -> Iterator[None]:
    # pytest swaps the public `showwarning` for each test. Every warning passes this hook before it.
    hooks: Any = warnings
    show, make_record, excepthook = hooks._showwarnmsg, logging.getLogRecordFactory(), threading.excepthook

    def show_warning(message: warnings.WarningMessage) -> None:
        if _in_background():
            message = warnings.WarningMessage(
                UserWarning(WITHHELD), message.category, message.filename, message.lineno
            )
        show(message)

    def make_log_record(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make_record(*arguments, **named)
        if _in_background():
            record.msg, record.args, record.exc_info = WITHHELD, (), None
        return record

    def thread_failed(failure: threading.ExceptHookArgs) -> None:
        if failure.exc_type is not SystemExit:
            error = RuntimeError(f"{failure.exc_type.__name__} {WITHHELD}")
            excepthook(threading.ExceptHookArgs((RuntimeError, error, failure.exc_traceback, failure.thread)))

    hooks._showwarnmsg, threading.excepthook = show_warning, thread_failed
    logging.setLogRecordFactory(make_log_record)
    try:
        yield
    finally:
        hooks._showwarnmsg, threading.excepthook = show, excepthook
        logging.setLogRecordFactory(make_record)


def _in_background() -> bool:
    return threading.current_thread() is not threading.main_thread()
