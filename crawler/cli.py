"""The entry point of the `sitesheaf` command. It imports the rest once Ctrl-C is taken care of."""

import sys

from .interrupts import leave, on_stop_signal


def main(words: list[str] | None = None) -> None:
    on_stop_signal(leave)
    words = sys.argv[1:] if words is None else words
    if words in (["--version"], ["-V"], ["version"]):
        from importlib.metadata import version

        print("sitesheaf", version("sitesheaf"))
        return

    from .console.dispatch import dispatch

    sys.exit(dispatch(words))
