"""Local files: one, a folder with all below it, or a glob."""

import asyncio
import json
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator
from scrapy import signals
from scrapy.exceptions import CloseSpider

from ..crawler.browser.reading import Reader
from ..crawler.capture import Capture
from ..crawler.feeds.rows import RECORD_COLUMNS
from ..crawler.files.corpus import FileCorpus
from ..crawler.files.selection import Selection
from ..crawler.items import Record
from ..crawler.policy.globs import Globs
from ..formats.properties import checked_overrides
from ..formats.source import Keep
from .arguments.corpus import CorpusArguments
from .arguments.text import KEEP_HELP, TypeArgument
from .base import BaseSpider
from .store import open_store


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
            return checked_overrides(json.loads(given) if isinstance(given, str) else given)
        except json.JSONDecodeError as error:
            raise ValueError(f'it is not JSON ({error}); write {{"author": "Name"}}') from None


class FilesSpider(BaseSpider[FilesArguments]):
    """Local files: one, a folder with all below it, or a glob."""

    name = "files"
    arguments = FilesArguments
    columns = RECORD_COLUMNS

    def prepare(self) -> None:
        args, run = self.args, self.run
        feeds = self.crawler.settings.getdict("FEEDS")
        outputs = frozenset(Path(name).absolute() for name in filter(None, (*feeds, args.state)))
        globs = Globs(args.include), Globs(args.exclude)
        selection = Selection(args.path, args.root, *globs, args.max_document_size, outputs)
        run.options, run.reader = args.options(), Reader(self.crawler, "never", None)
        store = open_store(run, self.name, args, [str(selection.path)])
        self.corpus = run.corpus = FileCorpus(store, run.outcome, selection)
        self._most_in_flight = 4 * run.workers.size
        self._progressed = asyncio.Event()
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            self.crawler.signals.connect(self._note_progress, signal)

    async def start(self) -> AsyncIterator[Capture]:
        queue = self.corpus.queue
        while (queue.waiting or queue.in_flight) and not self.run.outcome.faults:
            self._progressed.clear()
            # Scrapy takes items from here as fast as they come, however far behind it is.
            for entry in queue.take(self._most_in_flight - len(queue.in_flight)):
                yield Capture(entry, Record(entry.source, file_path=entry.source))
            await self._progressed.wait()
        # With no request to wake it, Scrapy would notice only at its next five-second check.
        raise CloseSpider("finished")

    def _note_progress(self) -> None:
        self._progressed.set()
