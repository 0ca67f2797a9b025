"""Process-wide settings, for our own command or a pytest run of our cases alone. Never for a library call."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

# While the main thread scores, a call waits this long for the GIL after each read or write. At Python's 5 ms
# that slows the run, and adds to the latency that we report.
SWITCH_INTERVAL_S = 0.0002
# Nearly all that a run makes lives until its end, so frequent collections are wasted work.
OBJECTS_BETWEEN_COLLECTIONS = 100_000
# Each call holds a socket and a lock, and under macOS's limit of 256 its cassette might not open.
OPEN_FILES = 8192


@contextmanager
def rare_collections() -> Iterator[None]:
    """Alone of these settings, it also applies while pytest loads a dataset and makes its cases."""
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def freeze_survivors() -> None:
    """Under `tuned(then_exit=True)`: collect what is new now, so that no later collection is long."""
    gc.collect()
    gc.freeze()


@contextmanager
def tuned(*, then_exit: bool) -> Iterator[None]:
    """Restores each setting. Freezing cannot be undone in part, so is for a process that ends next."""
    with ExitStack() as restore:
        restore.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        restore.enter_context(rare_collections())
        if then_exit:
            # Collections skip what exists now, such as thousands of cases, and at exit they skip everything.
            restore.callback(gc.unfreeze)
            gc.freeze()
            atexit.register(gc.freeze)
        if sys.platform != "win32":
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
            if 0 <= soft < wanted:
                with suppress(OSError, ValueError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                    restore.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        yield
