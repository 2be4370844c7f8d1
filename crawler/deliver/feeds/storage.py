"""Store a local feed: replaced in one step or not at all, and gzipped if it ends in `.gz`."""

import fcntl
import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import IO, Any, NoReturn, Protocol, runtime_checkable

from scrapy import Spider
from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from ....corpus.atomic import replacing
from ....corpus.errors import RunError

_GZIP_ENDING = "gz"
_GZIP_PLUGINS = ["scrapy.extensions.postprocessing.GzipPlugin"]

_TEXT_FORMATS = ("jsonl", "json", "csv", "jsonlines", "jl", "xml")
# Level 9 is much slower for little gain. Without a time, equal feeds are equal files.
_GZIP_OPTIONS = {
    "postprocessing": _GZIP_PLUGINS,
    "gzip_compresslevel": 6,
    "gzip_mtime": 0,
    "gzip_filename": "",
}


@runtime_checkable
class Appendable(Protocol):
    def check_appendable(self, old: IO[bytes]) -> None:
        """Raise RunError unless this run's items can be added to `old`."""

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None: ...


class AtomicFileStorage:
    def __init__(self, uri: str, *, feed_options: dict[str, Any]) -> None:
        self._given = Path(file_uri_to_path(uri) if uri.startswith("file:") else uri).expanduser()
        # Through a symbolic link, it is the target that gets replaced.
        self._path = self._given.resolve()
        self._appends = not feed_options.get("overwrite", False)
        self._is_gzipped = feed_options.get("postprocessing") == _GZIP_PLUGINS
        self._is_processed = "postprocessing" in feed_options and not self._is_gzipped
        self._exporter: Appendable | None = None
        self.error: Exception | None = None

    @property
    def exists(self) -> bool:
        return self._path.is_file() and self._path.stat().st_size > 0

    @property
    def replaces_feed(self) -> bool:
        return self.exists and not (self._appends or self._is_device)

    @contextmanager
    def open_old(self) -> Iterator[IO[bytes]]:
        """Open the existing feed for reading, without its gzip."""
        with self._path.open("rb") as file, self._unpacked(file, "rb") as old:
            yield old

    def open(self, spider: Spider) -> IO[bytes]:
        if self._given.is_dir():
            raise RunError("it is a folder")
        if not self._is_device:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        # It has no name, so not even SIGKILL leaves it behind.
        return TemporaryFile(dir=None if self._is_device else self._path.parent)

    def prepare(self, exporter: object) -> None:
        if isinstance(exporter, Appendable) and not self._is_processed:
            self._exporter = exporter
        if self._appends and self.exists:
            with self.open_old() as old:
                self._appender().check_appendable(old)

    def store(self, file: IO[bytes]) -> None:
        try:
            with file:
                file.seek(0)
                if self._is_device:
                    with self._given.open("ab") as device:
                        shutil.copyfileobj(file, device)
                else:
                    self._replace(file)
        except (OSError, RunError) as error:
            # Scrapy would log a traceback and carry on as if all were well.
            self.error = error

    @property
    def _is_device(self) -> bool:
        is_special = self._given.exists() and not self._given.is_file()
        return (
            is_special
            or self._given.is_relative_to("/dev/fd")
            or self._given.parent == Path("/dev")
        )

    def _appender(self) -> Appendable:
        if self._exporter is None:
            raise RunError("this kind of feed cannot be added to. Use -O to replace it")
        return self._exporter

    def _append(self, new: IO[bytes], merged: IO[bytes]) -> None:
        with (
            self.open_old() as old_items,
            self._unpacked(new, "rb") as new_items,
            self._unpacked(merged, "wb") as all_items,
        ):
            self._appender().append(old_items, new_items, all_items)

    @contextmanager
    def _unpacked(self, file: IO[bytes], mode: str) -> Iterator[Any]:
        if not self._is_gzipped:
            yield file
            return
        try:
            with gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0) as unpacked:
                yield unpacked
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise RunError("it is not gzipped, or is damaged. Use -O to replace it") from error

    def _replace(self, new: IO[bytes]) -> None:
        with ExitStack() as stack:
            folder = os.open(self._path.parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            # Two runs that add to one feed must take turns. The lock also covers the draft.
            fcntl.flock(folder, fcntl.LOCK_EX)
            with replacing(self._path) as merged:
                if self._appends and self.exists:
                    self._append(new, merged)
                else:
                    shutil.copyfileobj(new, merged)
                merged.flush()
                os.fsync(merged.fileno())
            os.fsync(folder)


def compress_gz_feeds(settings: BaseSettings) -> None:
    """Give each `.gz` feed its real format, and Scrapy's compression."""
    feeds = settings.getdict("FEEDS")
    completed = {uri: gz_options(str(uri), options) for uri, options in feeds.items()}
    if completed != feeds:
        settings.set("FEEDS", completed, settings.getpriority("FEEDS") or 0)


def gz_options(uri: str, options: dict[str, Any]) -> dict[str, Any]:
    """Complete a gzipped feed's options. Raises UsageError if its name shows no text format."""
    if options.get("format") != _GZIP_ENDING and not uri.endswith(f".{_GZIP_ENDING}"):
        return options
    format = options.get("format", _GZIP_ENDING)
    if format == _GZIP_ENDING:
        format = PurePath(uri.removesuffix(f".{_GZIP_ENDING}")).suffix.removeprefix(".")
        if format not in _TEXT_FORMATS:
            raise UsageError("a gzipped feed's name must end in .jsonl.gz, .json.gz or .csv.gz")
    # A user who names plugins of their own is responsible for the compression.
    compression = {} if "postprocessing" in options else _GZIP_OPTIONS
    return compression | options | {"format": format}


def unresolved_exporter(*_: object, **__: object) -> NoReturn:
    """Stand in for `gz`, so that `-O` accepts it. `compress_gz_feeds` sets the real format."""
    raise UsageError("name the format of a gzipped feed, and its postprocessing, in FEEDS")
