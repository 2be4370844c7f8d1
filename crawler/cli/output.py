"""Write a command's result to standard output."""

import os
import re
import signal
import sys
from collections.abc import Iterable

# Harvested text must not be able to steer the terminal, or to reorder a line.
_STEERING = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def for_terminal(line: str) -> str:
    """Return the line without the characters that steer a terminal."""
    return _STEERING.sub("", line).rstrip()


def print_lines(lines: Iterable[str]) -> int:
    """Write the lines, and return the command's exit status."""
    text = "".join(f"{for_terminal(line)}\n" for line in lines)
    return write_out(text.encode(sys.stdout.encoding, "replace"))


def write_out(data: bytes) -> int:
    """Write the bytes, and return the exit status, which says if the reader of a pipe has left."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:
        # Otherwise Python would report the same error again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return 0
