"""The Python calls `harvest` and `files`, and their channel to the process that runs the crawl.

Each run has a process of its own, because Twisted's reactor can be started only once in a process,
and not inside a running event loop.

The run appends JSON lines to a file, so that a slow caller never holds up its downloads, and writes
a byte to a socket when there is more to read. A line is a record, or a list: a `Notice` and a text.
"""

import json
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum, auto
from tempfile import NamedTemporaryFile
from threading import Event
from typing import IO, Any, cast

import cloudpickle

from ...corpus.errors import RunError
from ...corpus.records import Record

_SECONDS_TO_STOP = 10

_READ_SIZE = 65_536
# Imports leave no garbage to collect. The run turns the collector on again.
_LAUNCH = f"import gc; gc.disable(); from {__package__}.child import main; main()"


def harvest(
    url: str | Iterable[str] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Generator[Record, None, None]:
    """Harvest a site, or several, and the documents it links to.

    The keywords are the `harvest` spider's arguments, and `settings` are Scrapy's. A wrong
    argument raises ValueError. A run that fails raises RunError, after the records it has.

    Leaving the loop stops the run. With `state`, the next run then gives all its changes again.
    """
    urls = list(url) if isinstance(url, Iterable) and not isinstance(url, str) else url
    return _start("harvest", arguments | {"url": urls}, settings)


def files(
    path: str | os.PathLike[str], *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> Generator[Record, None, None]:
    """Read a file, a folder with all below it, or a glob. Otherwise it is as `harvest`."""
    return _start("files", arguments | {"path": path}, settings)


class Notice(StrEnum):
    # The arguments are valid, and the state is ours.
    STARTED = auto()
    # There are no more records. The run publishes nothing until the caller has confirmed them.
    ALL_SENT = auto()
    SUCCEEDED = auto()
    WRONG_ARGUMENT = auto()
    FAILED = auto()


class CallerEnd:
    """The caller's end of the channel."""

    def __init__(self, spool: IO[bytes], connection: socket.socket) -> None:
        self._spool, self._connection = spool, connection

    def messages(self) -> Iterator[Any]:
        """Yield the run's records and notices until its process ends."""
        pieces: list[bytes] = []
        is_running = True
        while is_running:
            try:
                is_running = bool(self._connection.recv(_READ_SIZE))
            except ConnectionError:
                is_running = False
            while piece := self._spool.readline():
                pieces.append(piece)
                if piece.endswith(b"\n"):
                    line, pieces = b"".join(pieces), []
                    yield json.loads(line)

    def send(self, data: bytes) -> None:
        # If the run has died, `messages` will show that.
        with suppress(ConnectionError):
            self._connection.sendall(data)

    def confirm(self) -> None:
        self.send(b".")


class RunEnd:
    """The run's end of the channel."""

    def __init__(self, spool: IO[bytes], connection: socket.socket) -> None:
        self._spool, self._connection = spool, connection
        self._answered = Event()
        self._is_confirmed = False

    def write(self, line: bytes) -> None:
        self._spool.write(line)
        self._spool.flush()
        # A full socket will wake the caller anyway. If it is closed, `listen` notices.
        with suppress(BlockingIOError, ConnectionError):
            self._connection.send(b".", socket.MSG_DONTWAIT)

    def notify(self, notice: Notice, text: str = "") -> None:
        self.write(json.dumps([notice, text]).encode() + b"\n")

    def listen(self) -> None:
        """Note the caller's confirmation, and return when it leaves or dies. Run in a thread."""
        with suppress(ConnectionError):
            while self._connection.recv(1):
                self._is_confirmed = True
                self._answered.set()
        self._answered.set()

    def is_received(self) -> bool:
        """Wait until the caller has dealt with every record, or has left."""
        self.notify(Notice.ALL_SENT)
        self._answered.wait()
        return self._is_confirmed


def _start(
    spider: str, arguments: dict[str, Any], settings: Mapping[str, Any] | None
) -> Generator[Record, None, None]:
    if not isinstance(settings, Mapping | None):
        raise ValueError('settings must be a dict, as in {"DOWNLOAD_DELAY": 1}')
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in arguments.items()
        if value is not None
    }
    try:
        # Unlike pickle, it can send a pipeline that a script or a notebook defines.
        job = cloudpickle.dumps((spider, given, dict(settings or {})))
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"the arguments and settings cannot be sent to the run's process: {error}. "
            "A pipeline must open its files and connections itself, in open_spider"
        ) from error
    records = _records(job)
    # Run up to the first yield, so that a wrong argument raises here and not in the loop.
    next(records)
    return cast("Generator[Record, None, None]", records)


def _records(job: bytes) -> Generator[Record | None, None, None]:
    """Yield None once the run has started, and then its records."""
    ending = Notice.FAILED, ""
    with _child() as (process, channel):
        channel.send(job)
        for message in channel.messages():
            match message:
                case dict():
                    yield Record(**message)
                case [Notice.STARTED, _]:
                    yield None
                case [Notice.ALL_SENT, _]:
                    # The loop has asked for more, so its body has dealt with the last record.
                    channel.confirm()
                case [notice, text]:
                    ending = notice, text
    notice, text = ending
    if notice == Notice.WRONG_ARGUMENT:
        raise ValueError(text)
    if notice != Notice.SUCCEEDED:
        raise RunError(text or f"The run's process ended early, with status {process.returncode}.")


@contextmanager
def _child() -> Iterator[tuple[subprocess.Popen[bytes], CallerEnd]]:
    with ExitStack() as stack:
        ours, theirs = socket.socketpair()
        stack.enter_context(ours)
        # The program may have set a default timeout for sockets.
        ours.setblocking(True)
        # The file is unlinked at once, so that not even a kill leaves it behind.
        with theirs, NamedTemporaryFile(prefix="sitesheaf-") as spool:
            reader = stack.enter_context(open(spool.name, "rb"))  # noqa: PTH123
            descriptors = spool.fileno(), theirs.fileno()
            # The job goes by the socket, because anyone can read a command line.
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _LAUNCH, *map(str, descriptors)],
                pass_fds=descriptors,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        stack.callback(_stop, process, ours, os.getpid())
        yield process, CallerEnd(reader, ours)


def _stop(process: subprocess.Popen[bytes], connection: socket.socket, owner: int) -> None:
    """Stop the run's process and wait for it, so that its state is free again."""
    # A fork of the caller must not stop its parent's run.
    if os.getpid() != owner:
        return
    # Closing would not tell the run while such a fork holds a copy of the socket.
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
