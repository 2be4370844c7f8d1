"""The item that travels through our own pipelines, and ends in the store as an observation."""

from dataclasses import dataclass, field, replace
from time import time

from ..extraction.downloads import Download
from ..extraction.records import Traits
from ..http.responses import Validators
from ..items import Record
from ..policy.links import Links
from ..state.observations import Absence, Observation
from ..state.queue import Entry
from ..state.texts import Texts, encode_links


@dataclass(repr=False)
class Capture:
    entry: Entry
    record: Record
    # None when there is nothing to extract, as after a failed download.
    download: Download | None = None
    validators: Validators = field(default_factory=Validators)
    links: Links = field(default_factory=dict)
    # Each with the robots.txt that lists it, or None if it is only a guess.
    sitemaps: list[tuple[str, str | None]] = field(default_factory=list)
    traits: Traits = field(default_factory=Traits)
    # What an earlier run read, if the same bytes would give the same text.
    cached: Observation | None = None
    # The bytes are known to be the same, so the cached text and links stand.
    is_unchanged: bool = False
    # The same bytes would give the same record again.
    is_cacheable: bool = False
    absence: Absence = Absence.NONE

    def __repr__(self) -> str:
        return f"Capture({self.entry.source!r})"

    def observe(self, texts: Texts, version: str) -> Observation:
        """Store its text, unless that is the cached one. An empty version keeps no links."""
        entry, record = self.entry, self.record
        validators = {"etag": self.validators.etag, "last_modified": self.validators.last_modified}
        if self.is_unchanged and self.cached:
            seen = replace(self.cached, depth=entry.depth, parent=entry.parent, **validators)
            seen.seen_at, seen.failing_since, seen.held_since = time(), None, None
            seen.left_out = seen.destination = None
            if seen.digest:
                seen.error = None
            return seen
        return Observation(
            record.source,
            entry.depth,
            entry.parent,
            url=record.url,
            type=record.type,
            media_type=record.media_type,
            text_id=texts.add(record, encode_links(self.links) if version else ""),
            error=record.error,
            status=record.status,
            absence=self.absence,
            version=version if self.is_cacheable else "",
            sha256=record.sha256,
            **validators,  # pyright: ignore[reportArgumentType]
            **vars(self.traits),
        )
