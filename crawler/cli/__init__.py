"""The command line, schedules, and the process behind the Python calls.

`main` is the `sitesheaf` command. It imports the rest only once Ctrl-C is handled.
"""

import gc
import os
import signal
import sys

from ..processes import exit_on_signal, on_stop_signal


def main(words: list[str] | None = None) -> None:
    on_stop_signal(exit_on_signal)
    words = sys.argv[1:] if words is None else words
    if words in (["--version"], ["-V"], ["version"]):
        from importlib.metadata import version

        print("sitesheaf", version("sitesheaf"))
        return

    # Imports leave no garbage, and looking for it would add a tenth to their time. The command
    # turns the collector on again, with `collect_seldom`.
    gc.disable()
    from .dispatch import dispatch

    try:
        status = dispatch(words)
        print(end="", flush=True)
    except BrokenPipeError:
        # The pipe was closed, as by `head`. On a normal exit, Python would flush and complain.
        os._exit(128 + signal.SIGPIPE)
    sys.exit(status)
