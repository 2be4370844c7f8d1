"""Stop on Ctrl-C or `kill` with one line, and no traceback."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def on_stop_signal(handler: Callable[[int], None]) -> None:
    for number in STOP_SIGNALS:
        # nohup asks for SIGHUP to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _frame: handler(number))


def leave(number: int, log_file: str | None = None) -> None:
    """End the process at once. The interrupted code might swallow or print an exception."""
    # The signal may have come in the middle of a buffered write.
    notice = f"Stopped by {signal.Signals(number).name}.\n".encode()
    try:
        if log_file:
            os.write(os.open(log_file, os.O_WRONLY | os.O_APPEND), notice)
        os.write(2, notice)
    finally:
        os._exit(128 + number)


@contextmanager
def signals_blocked(*numbers: int) -> Iterator[None]:
    """They wait until the block ends. A process that is started in it begins with them blocked."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def collect_seldom(allocations: int = 20_000) -> None:
    """A page makes thousands of short-lived objects and few cycles, so by default Python would look
    through them, and through every imported module, many times a page.
    """
    gc.freeze()
    gc.set_threshold(allocations, 5, 10)
