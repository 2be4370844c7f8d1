"""The entry point of the `sitesheaf` command. It imports the rest once Ctrl-C is taken care of."""

import os
import signal
import sys

from ..processes import leave, on_stop_signal


def main(words: list[str] | None = None) -> None:
    on_stop_signal(leave)
    words = sys.argv[1:] if words is None else words
    if words in (["--version"], ["-V"], ["version"]):
        from importlib.metadata import version

        print("sitesheaf", version("sitesheaf"))
        return

    from ..processes import collect_seldom

    # Imports leave no garbage, and looking for it would add a tenth to their time.
    collect_seldom()
    from .dispatch import dispatch

    try:
        status = dispatch(words)
        print(end="", flush=True)
    except BrokenPipeError:
        # The reader has all it wants, as `head` does. Python would flush again, and complain.
        os._exit(128 + signal.SIGPIPE)
    sys.exit(status)
