"""How a run in a child process hands its records to the caller.

The run appends JSON lines to a file, so that a slow caller never holds up its downloads, and
rings on a socket when there is more to read. A line is a record, or a list: a `Notice` and a text.
"""

import json
import socket
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum, auto
from threading import Event
from typing import IO, Any

_READ_SIZE = 65_536


class Notice(StrEnum):
    # The arguments are valid, and the state is ours.
    STARTED = auto()
    # There are no more records. The run publishes nothing until the caller has confirmed them.
    ALL_SENT = auto()
    SUCCEEDED = auto()
    WRONG_ARGUMENT = auto()
    FAILED = auto()


class CallerEnd:
    def __init__(self, spool: IO[bytes], bell: socket.socket) -> None:
        self._spool, self._bell = spool, bell

    def messages(self) -> Iterator[Any]:
        """Until the run's process ends."""
        pieces: list[bytes] = []
        is_running = True
        while is_running:
            try:
                is_running = bool(self._bell.recv(_READ_SIZE))
            except ConnectionError:
                is_running = False
            while piece := self._spool.readline():
                pieces.append(piece)
                if piece.endswith(b"\n"):
                    line, pieces = b"".join(pieces), []
                    yield json.loads(line)

    def send(self, data: bytes) -> None:
        # If the run has died, `messages` tells.
        with suppress(ConnectionError):
            self._bell.sendall(data)

    def confirm(self) -> None:
        self.send(b".")


class RunEnd:
    def __init__(self, spool: IO[bytes], bell: socket.socket) -> None:
        self._spool, self._bell = spool, bell
        self._answered = Event()
        self._is_confirmed = False

    def write(self, line: bytes) -> None:
        self._spool.write(line)
        self._spool.flush()
        # If the socket is full, the caller has enough rings waiting. If it is closed, see `listen`.
        with suppress(BlockingIOError, ConnectionError):
            self._bell.send(b".", socket.MSG_DONTWAIT)

    def notify(self, notice: Notice, text: str = "") -> None:
        self.write(json.dumps([notice, text]).encode() + b"\n")

    def listen(self) -> None:
        """For a thread of its own. It returns when the caller has left or died."""
        with suppress(ConnectionError):
            while self._bell.recv(1):
                self._is_confirmed = True
                self._answered.set()
        self._answered.set()

    def is_received(self) -> bool:
        """Wait until the caller has dealt with every record, or has left."""
        self.notify(Notice.ALL_SENT)
        self._answered.wait()
        return self._is_confirmed
