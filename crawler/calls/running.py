"""`harvest` and `files`.

Each run has a process of its own, because Twisted's reactor can be started only once in a
process, and not inside a running event loop.
"""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from tempfile import NamedTemporaryFile
from typing import Any, cast

import cloudpickle

from ..errors import RunError
from ..items import Record
from .channel import CallerEnd, Notice

_SECONDS_TO_STOP = 10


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
    # A wrong argument raises at the call, rather than in the loop.
    next(records)
    return cast("Generator[Record, None, None]", records)


def _records(job: bytes) -> Generator[Record | None, None, None]:
    """None comes first, once the run has started."""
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
        # The file loses its name at once, so that no way of ending leaves it behind.
        with theirs, NamedTemporaryFile(prefix="sitesheaf-") as spool:
            reader = stack.enter_context(open(spool.name, "rb"))  # noqa: PTH123
            descriptors = spool.fileno(), theirs.fileno()
            # The job goes by the socket, because anyone can read a command line.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", *map(str, descriptors)],
                pass_fds=descriptors,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        stack.callback(_stop, process, ours, os.getpid())
        yield process, CallerEnd(reader, ours)


def _stop(process: subprocess.Popen[bytes], bell: socket.socket, owner: int) -> None:
    """The state is free again when this returns."""
    # A fork of the caller must not stop its parent's run.
    if os.getpid() != owner:
        return
    # Closing would not tell the run while such a fork holds a copy of the socket.
    with suppress(OSError):
        bell.shutdown(socket.SHUT_RDWR)
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
