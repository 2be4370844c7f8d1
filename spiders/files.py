"""The `files` spider: one local file, a folder with all below it, or a glob."""

import asyncio
import json
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator
from scrapy.exceptions import CloseSpider

from ..corpus.globs import Globs
from ..corpus.store.store import ReadingVersions
from ..crawler.components import share
from ..crawler.download.hosts import HostPolicy
from ..crawler.download.size import SizeLimits
from ..crawler.gather.files import FileGatherer, FileGroup, Selection
from ..crawler.signin.credentials import Credentials
from ..crawler.workers.batches import MOST_JOBS
from ..crawler.workers.extractor import Extractor
from ..formats.loading import checked_option
from ..formats.source import Keep
from .arguments import KEEP_HELP, CorpusArguments, TypeArgument
from .base import CorpusSpider
from .web_arguments import DEFAULT_RESPONSE_SIZE


class FilesArguments(TypeArgument, CorpusArguments):
    path: str = Field(min_length=1, description="A file, a folder (with all below it) or a glob")
    keep: Keep = Field("all", description=KEEP_HELP)
    root: Path | None = Field(None, description="Paths resolve here; nothing outside it is read")
    properties: dict[str, Any] = Field({}, description="JSON object that overrides properties")

    @field_validator("root")
    @classmethod
    def _root_folder(cls, root: Path) -> Path:
        if not root.expanduser().is_dir():
            raise ValueError(f"there is no folder {root}")
        return root.expanduser().absolute()

    @field_validator("properties", mode="before")
    @classmethod
    def _parse_properties(cls, given: Any) -> dict[str, Any]:
        try:
            return checked_option(
                "properties", json.loads(given) if isinstance(given, str) else given
            )
        except json.JSONDecodeError as error:
            raise ValueError(f'it is not JSON ({error}); write {{"author": "Name"}}') from None


class FilesSpider(CorpusSpider[FilesArguments]):
    name = "files"
    arguments = FilesArguments

    def prepare(self) -> None:
        args, crawler = self.args, self.crawler
        # It requests nothing itself, but a user's pipeline may use the downloader, for any host.
        any_host = HostPolicy(allowed=None, private_addresses="allow")
        self.share_network(any_host, SizeLimits(DEFAULT_RESPONSE_SIZE), Credentials())
        share(crawler, Extractor, Extractor(crawler, self.workers, "never", None))
        feeds = crawler.settings.getdict("FEEDS")
        outputs = frozenset(Path(name).absolute() for name in filter(None, (*feeds, args.state)))
        globs = Globs(args.include), Globs(args.exclude)
        selection = Selection(args.path, args.root, *globs, args.max_document_size, outputs)
        versions = ReadingVersions(args.options())
        self.files = self.gather(
            [str(selection.path)], lambda store: FileGatherer(store, versions, selection)
        )
        # A batch for each worker, one that is being staged, and one that waits.
        self._most_in_flight = MOST_JOBS * (self.workers.size + 2)

    async def start(self) -> AsyncIterator[FileGroup]:
        queue, progressed = self.files.store.queue, asyncio.Event()
        # Scrapy takes items from here as fast as they come, even while it is closing.
        while not (self.outcome.faults or self.crawler.engine.needs_backout()):
            progressed.clear()
            if entries := self.files.take(self._most_in_flight - queue.in_flight_count):
                yield FileGroup(entries, progressed.set)
            if queue.in_flight_count:
                await progressed.wait()
            elif not queue.lanes:
                # With no request to wake it, Scrapy would notice only after five seconds.
                raise CloseSpider("finished")
