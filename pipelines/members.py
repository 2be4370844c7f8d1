"""Open a container, and send each of its members through the pipelines as a capture of its own."""

import asyncio
import mimetypes
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PurePosixPath

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ..corpus.records import Record, new_problem
from ..corpus.store.queue import Entry
from ..corpus.urls import member_address
from ..crawler.components import shared
from ..crawler.download.responses import Download
from ..crawler.gather.gatherer import Capture, Gatherer
from ..crawler.signin.own_secrets import Secrets
from ..crawler.workers.unpacker import Batch, Unpacked, Unpacker
from ..formats import ExtractionError, Options
from ..formats.containers.members import MAX_DEPTH, SEPARATOR, Allowance, Member, too_large
from ..formats.errors import ErrorCode, damaged
from ..formats.source import Source
from .captures import CapturePipeline

# How many members are in the pipelines at once: enough to fill the workers' batches.
_AT_ONCE = 60
# A nested archive that unpacks too far fails alone. After so many, the outermost one fails too.
_MOST_REFUSALS = 10


@dataclass
class _Tree:
    """An outermost container, with all that is nested in it."""

    root: Capture
    allowance: Allowance
    refusals: list[ExtractionError] = field(default_factory=list)
    # One for each depth, so that an archive of many archives has only one of them open.
    locks: list[asyncio.Lock] = field(
        default_factory=lambda: [asyncio.Lock() for _ in range(MAX_DEPTH)]
    )

    @property
    def is_refused(self) -> bool:
        return len(self.refusals) >= _MOST_REFUSALS

    def check(self) -> None:
        if self.is_refused:
            raise self.refusals[0]

    def count_growth(self, size: int) -> None:
        """Count the text that a member has beyond its own size."""
        try:
            self.allowance.use(max(0, size), 0)
        except ExtractionError as error:
            self.refusals.append(error)


class MembersPipeline(CapturePipeline):
    """Stages the members of an archive, a mail or a PDF, before their container is staged."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        super().__init__(crawler, gatherer)
        self._members, self._unpacker = gatherer.members, shared(crawler, Unpacker)
        self._password, self._secrets = shared(crawler, Options).password, shared(crawler, Secrets)
        # By the source of their root.
        self._trees: dict[str, _Tree] = {}

    async def process(self, capture: Capture) -> None:
        record, read = capture.record, capture.extraction
        if not (read and (record.type == "archive" or read.document.attachments)):
            return
        capture.is_container = True
        if not self.gatherer.opens(capture):
            return
        try:
            await (self._open(capture) if capture.root else self._open_root(capture))
        except ExtractionError as error:
            # What was staged stands, and the members that were not reached fail with it.
            error.message = self._secrets.redactor.text(error.message)
            capture.fail(new_problem(error.code, error.message))

    async def _open_root(self, root: Capture) -> None:
        source, largest = root.record.source, self._members.rules.max_size
        self._trees[source] = _Tree(root, Allowance.of(root.record.size or 0, largest))
        try:
            with self._members.reopening(source):
                await self._open(root)
        finally:
            del self._trees[source]

    async def _open(self, container: Capture) -> None:
        source = container.record.source
        tree = self._trees[container.root or source]
        depth = source.removeprefix(tree.root.record.source).count(SEPARATOR)
        if depth >= MAX_DEPTH:
            message = f"It lies {MAX_DEPTH} containers deep, and holds more. Unpack it yourself."
            raise ExtractionError(ErrorCode.TOO_LARGE, message)
        async with tree.locks[depth] if container.record.type == "archive" else nullcontext():
            tree.check()
            self.crawler.stats.inc_value("extraction/opened")
            try:
                await self._stage_members(tree, container)
            except ExtractionError as error:
                tree.refusals += [error] if error.code == ErrorCode.TOO_LARGE else []
                raise

    async def _stage_members(self, tree: _Tree, container: Capture) -> None:
        async with aclosing(self._batches(tree, container)) as batches:
            async for batch in batches:
                tree.allowance.use(batch.used_bytes, batch.used_members)
                whole = [each for each in batch.members if not each.member.may_be_cut]
                waiting = iter(whole)
                lanes = (self._stage_each(tree, container, waiting) for _ in whole[:_AT_ONCE])
                await asyncio.gather(*lanes)
                tree.check()
                if self._outcome.is_aborted:
                    raise DropItem("the run is stopping", log_level="DEBUG")
                if len(whole) < len(batch.members):
                    await self._stage_unless_cut(tree, container, batch.members[-1])
                if batch.error:
                    raise batch.error

    async def _batches(self, tree: _Tree, container: Capture) -> AsyncGenerator[Batch]:
        assert container.extraction and container.download
        if attachments := container.extraction.document.attachments:
            members = [_attached(each, tree.allowance.largest) for each in attachments]
            yield Batch(members, sum(len(each.data) for each in attachments), len(members))
            return
        batches = self._unpacker.batches(container.download.source, tree.allowance, self._password)
        async with aclosing(batches):
            async for batch in batches:
                yield batch

    async def _stage_each(
        self, tree: _Tree, container: Capture, waiting: Iterator[Unpacked]
    ) -> None:
        for unpacked in waiting:
            capture = self._capture(tree.root, container, unpacked)
            if skip := self._members.rules.skip(capture.record.source, tree.root.record.source):
                self._members.skip(capture.entry, tree.root.record.source, skip)
            elif not (tree.is_refused or self._outcome.is_aborted):
                await self.send(capture)
            if unpacked.path:
                Path(unpacked.path).unlink(missing_ok=True)
            # A gzipped file or a zipped document is unpacked once more, by its reader.
            tree.count_growth(len(capture.record.content) - unpacked.member.size)

    async def _stage_unless_cut(self, tree: _Tree, mailbox: Capture, last: Unpacked) -> None:
        """Stage the message of a mailbox that lacks its last line break, unless it has had more."""
        source = self._capture(tree.root, mailbox, last).record.source
        if self._members.has_had_more(mailbox.record.source, source, last.sha256):
            raise damaged("a mailbox", "it ends in the middle of a message")
        await self._stage_each(tree, mailbox, iter([last]))

    def _capture(self, root: Capture, container: Capture, unpacked: Unpacked) -> Capture:
        member, outermost = unpacked.member, root.record
        name = self._secrets.redactor.text(member.name) if outermost.url else member.name
        source = f"{container.record.source}{SEPARATOR}{name}"
        within = source.removeprefix(outermost.source + SEPARATOR)
        record = Record(
            source,
            url=outermost.url and member_address(outermost.url, within),
            parent_url=outermost.parent_url,
            status=outermost.status,
            file_path=outermost.file_path,
            media_type=_media_type(member),
            size=member.size,
            container=container.record.source,
        )
        entry = Entry(source, depth=root.entry.depth + 1, parent=root.entry.parent)
        capture = Capture(entry, record, root=outermost.source)
        if member.error:
            record.error = new_problem(member.error.code, member.error.message)
            capture.is_cacheable = member.error.code != ErrorCode.PASSWORD_REQUIRED
            return capture
        content = Source(
            member.data,
            name=PurePosixPath(name).name,
            media_type=member.media_type,
            charset=member.charset,
            path=unpacked.path,
            container_url=outermost.url or "",
        )
        record.sha256, capture.cached = unpacked.sha256, self.gatherer.cached(source)
        capture.download = Download(content, member.size, unpacked.sha256)
        return capture


def _attached(member: Member, largest: int) -> Unpacked:
    if member.size > largest:
        member.error = too_large(largest)
    return Unpacked(member, sha256(member.data).hexdigest())


def _media_type(member: Member) -> str | None:
    is_stated = member.media_type not in ("", "application/octet-stream")
    return member.media_type if is_stated else mimetypes.guess_type(f"/{member.name}")[0]
