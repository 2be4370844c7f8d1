"""The process that runs a Python call's crawl. Its operands are the channel's descriptors."""

import errno
import os
import pickle
import signal
import socket
import sys
from threading import Thread
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from ..components import share, shared
from ..deliver.feeds.extension import STDOUT
from ..deliver.feeds.json import JsonLinesExporter
from ..deliver.outcome import Outcome, summary
from ..processes import exit_on_signal, on_stop_signal
from .calls import Notice, RunEnd
from .project import layered_settings
from .supervision import supervise


class CallerExporter(JsonLinesExporter):
    """Writes records to the caller. It replaces standard output, so they stream as there."""

    _channel: RunEnd
    _is_finished = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, _stdout: object, **options: Any) -> Self:
        channel = shared(crawler, RunEnd)
        exporter = cls(channel, **options)
        exporter._channel = channel
        return exporter

    def finish_exporting(self) -> None:
        """Wait for the caller to take every record, or fail, so that changes stay undelivered."""
        if not self._is_finished:
            self._is_finished = True
            if not self._channel.is_received():
                raise BrokenPipeError(errno.EPIPE, "the caller has left")


class _Process(AsyncCrawlerProcess):
    """Keeps the crawl's task, whose error says why the run could not start."""

    task: Any = None

    def crawl(self, *arguments: Any, **keywords: Any) -> Any:
        self.task = super().crawl(*arguments, **keywords)
        return self.task


def main() -> None:
    on_stop_signal(exit_on_signal)
    descriptors = spool, socket_number = tuple(map(int, sys.argv[1:]))
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    connection = socket.socket(fileno=socket_number)
    connection.setblocking(True)
    channel = RunEnd(os.fdopen(spool, "wb"), connection)
    try:
        with connection.makefile("rb") as job:
            spider, arguments, settings = pickle.load(job)
        Thread(target=_stop_with_caller, args=(channel,), daemon=True).start()
        channel.notify(*_run(spider, arguments, _settings(settings), channel))
    except UsageError as error:
        channel.notify(Notice.WRONG_ARGUMENT, str(error))
    except Exception as error:
        channel.notify(Notice.FAILED, f"The run stopped on an error: {error!r}")
        raise


def _stop_with_caller(channel: RunEnd) -> None:
    channel.listen()
    # Leaving the loop is normal, so silence the notice about the signal.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    os.kill(os.getpid(), signal.SIGTERM)


def _settings(given: dict[str, Any]) -> Settings:
    settings = layered_settings()
    settings.setdict(given, "cmdline")
    feeds = settings.getdict("FEEDS")
    if STDOUT in feeds:
        raise UsageError("FEEDS cannot have standard output here; print the records instead")
    # The user's defaults for feeds must not change what a Record holds.
    whole_records = {"fields": None, "encoding": "utf-8", "batch_item_count": 0}
    feeds[STDOUT] = {"format": "caller", **whole_records}
    settings.set("FEEDS", feeds, "cmdline")
    exporters = settings.getdict("FEED_EXPORTERS") | {"caller": CallerExporter}
    settings.set("FEED_EXPORTERS", exporters, "cmdline")
    return settings


def _run(
    spider: str, arguments: dict[str, Any], settings: Settings, channel: RunEnd
) -> tuple[Notice, str]:
    def notify_started() -> None:
        channel.notify(Notice.STARTED)

    process = _Process(settings)
    crawler = process.create_crawler(spider)
    share(crawler, RunEnd, channel)
    crawler.signals.connect(notify_started, signals.spider_opened)
    status = supervise(process, crawler, arguments)
    if status == 0:
        return Notice.SUCCEEDED, ""
    if process.task and process.task.done() and (error := process.task.exception()):
        return Notice.WRONG_ARGUMENT if status == 2 else Notice.FAILED, str(error)
    return Notice.FAILED, summary(spider, shared(crawler, Outcome))
