"""Set up a process: how it stops on a signal, and how often it collects garbage."""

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


def exit_on_signal(number: int, log_file: str | None = None) -> None:
    """Print one line and end the process. It raises nothing, as running code might catch that."""
    # Written unbuffered, since the signal may have come in the middle of a buffered write.
    notice = f"Stopped by {signal.Signals(number).name}.\n".encode()
    try:
        if log_file:
            os.write(os.open(log_file, os.O_WRONLY | os.O_APPEND), notice)
        os.write(2, notice)
    finally:
        os._exit(128 + number)


@contextmanager
def signals_blocked(*numbers: int) -> Iterator[None]:
    """Delay these signals until the block ends. A process started inside it inherits the mask."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def collect_seldom(allocations: int = 20_000) -> None:
    """Make the garbage collector run less often, and skip what has been imported.

    A page makes thousands of short-lived objects and few cycles, so by default Python would scan
    them many times a page.
    """
    gc.freeze()
    gc.set_threshold(allocations, 5, 10)
    gc.enable()
