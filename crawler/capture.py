"""The item that travels through the pipelines and leaves them as a Record."""

from dataclasses import dataclass, field

from .items import Record
from .state.queue import Entry
from .workers.jobs import Fingerprints, Payload


@dataclass
class Capture:
    entry: Entry
    record: Record
    # None when there is nothing to extract, as after a failed download.
    payload: Payload | None = None
    links: list[str] = field(default_factory=list)
    # Each with the robots.txt that lists it, or None if it is only a guess.
    sitemaps: list[tuple[str, str | None]] = field(default_factory=list)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
