"""The item that travels through the pipelines and leaves them as a Record."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .items import Record
from .policy.links import Links
from .state.queue import Entry
from .workers.jobs import Fingerprints, Payload


class Validators(NamedTuple):
    """What lets a next run see that the bytes are the same without reading them."""

    etag: str = ""
    last_modified: str = ""


@dataclass
class Capture:
    entry: Entry
    record: Record
    # None when there is nothing to extract, as after a failed download.
    payload: Payload | None = None
    validators: Validators = field(default_factory=Validators)
    links: Links = field(default_factory=dict)
    # Each with the robots.txt that lists it, or None if it is only a guess.
    sitemaps: list[tuple[str, str | None]] = field(default_factory=list)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    # The validators show that the bytes are those of the last run.
    is_unmodified: bool = False
    # The record and the links are the stored ones.
    is_reused: bool = False
    # The same bytes would give the same record again.
    is_lasting: bool = False
    # The failure is evidence that it no longer exists.
    is_gone: bool = False
