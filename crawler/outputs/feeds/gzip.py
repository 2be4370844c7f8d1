"""Feeds whose names end in `.gz`."""

from pathlib import PurePath
from typing import Any, NoReturn

from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings

ENDING = "gz"
PLUGINS = ["scrapy.extensions.postprocessing.GzipPlugin"]

_TEXT_FORMATS = ("jsonl", "json", "csv", "jsonlines", "jl", "xml")
# Level 9 is much slower for little gain. Without a time, equal feeds are equal files.
_OPTIONS = {
    "postprocessing": PLUGINS,
    "gzip_compresslevel": 6,
    "gzip_mtime": 0,
    "gzip_filename": "",
}


def compress_gz_feeds(settings: BaseSettings) -> None:
    """Give each such feed its real format, and Scrapy's compression."""
    feeds = settings.getdict("FEEDS")
    completed = {uri: gz_options(str(uri), options) for uri, options in feeds.items()}
    if completed != feeds:
        settings.set("FEEDS", completed, settings.getpriority("FEEDS") or 0)


def gz_options(uri: str, options: dict[str, Any]) -> dict[str, Any]:
    """A feed's options, completed if it is gzipped. Raises UsageError if it has no text format."""
    if options.get("format") != ENDING and not uri.endswith(f".{ENDING}"):
        return options
    format = options.get("format", ENDING)
    if format == ENDING:
        format = PurePath(uri.removesuffix(f".{ENDING}")).suffix.removeprefix(".")
        if format not in _TEXT_FORMATS:
            raise UsageError("a gzipped feed's name must end in .jsonl.gz, .json.gz or .csv.gz")
    # Whoever names plugins of their own has seen to the compression.
    compression = {} if "postprocessing" in options else _OPTIONS
    return compression | options | {"format": format}


def unresolved_exporter(*_: object, **__: object) -> NoReturn:
    """Registered so that `-O` accepts the ending. `compress_gz_feeds` puts the real format in."""
    raise UsageError("name the format of a gzipped feed, and its postprocessing, in FEEDS")
