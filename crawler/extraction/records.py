"""What a worker does for a record: read it, and sum up what the crawler compares."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...formats import loading
from ...formats.errors import ErrorCode, ExtractionError
from ...formats.hints import CrawlHints, PageFlag
from ...formats.model import Document
from ...formats.source import Options
from .. import fingerprints
from ..offsets import Edit
from ..policy.actions import label_mark, without_tokens
from ..policy.links import Links, Mark
from ..policy.missing import says_missing
from ..policy.urls import canonical, has_session_id, origin
from ..policy.views import tabs_among
from ..similarity import without_link_targets
from .payloads import Payload


@dataclass(frozen=True)
class Traits:
    """See `state.observations.Observation`."""

    digest: str = ""
    fingerprint: str = ""
    words: str = ""
    figures: str = ""
    signs: int = 0
    canonical: str | None = None


@dataclass
class Extraction:
    document: Document
    links: Links
    traits: Traits
    has_session_links: bool


def read_document(payload: Payload, options: Options) -> Document:
    document = loading.read(payload.open(), options)
    if document.type == "html" and payload.source.url:
        title = document.properties["title"]
        if PageFlag.MISSING in document.hints.flags or says_missing(
            payload.source.url, title, document.content
        ):
            error = ExtractionError(
                ErrorCode.NOT_FOUND,
                "The page says that it does not exist. Correct or remove the link.",
            )
            error.type, error.links, error.hints = document.type, document.links, document.hints
            raise error
        _redact_tokens(document)
    return document


def extract_record(payload: Payload, options: Options) -> Extraction:
    document = read_document(payload, options)
    urls, hints = document.links, document.hints
    # They are not sent back twice.
    document.links, document.hints = [], CrawlHints()
    return Extraction(
        document,
        marked_links(payload.source.url, urls, hints),
        _traits(document, payload, hints),
        has_session_links=any(map(has_session_id, urls)),
    )


def marked_links(page_url: str, urls: Iterable[str], hints: CrawlHints) -> Links:
    links: Links = {}
    for url in urls:
        if link := canonical(without_tokens(url)):
            mark = label_mark(hints.labels.get(url, ()))
            if url in hints.nofollow:
                mark |= Mark.NOFOLLOW
            if url in hints.buttons:
                mark |= Mark.BUTTON
            links[link] = links[link] & mark if link in links else mark
    for link in tabs_among(page_url, links):
        links[link] |= Mark.TAB
    return links


def _redact_tokens(document: Document) -> None:
    """Markdown holds the targets of links, and a signed-in page's links hold its CSRF tokens."""
    before = document.content
    for url in document.links:
        if "?" in url and (redacted := without_tokens(url)) != url:
            for secret, blank in zip(url.split("&"), redacted.split("&"), strict=False):
                if secret != blank:
                    pair = secret.rpartition("?")[2]
                    document.content = document.content.replace(pair, blank.rpartition("?")[2])
    if document.content != before:
        edit = Edit(before, document.content)
        document.parts, document.sections = (
            edit.parts(document.parts),
            edit.sections(document.sections),
        )


def _traits(document: Document, payload: Payload, hints: CrawlHints) -> Traits:
    url, content = payload.source.url, document.content
    digest = fingerprints.digest(content, document.properties)
    if document.type != "html" or not content:
        return Traits(digest, payload.sha256, signs=hints.flags)
    # A page with no title of its own is given its file's name, which its copies do not share.
    title = document.properties["title"]
    title = "" if title == Path(payload.source.name).stem else title
    named = canonical(hints.canonical) if hints.canonical and url else None
    text = without_link_targets(content)
    return Traits(
        digest,
        fingerprints.text_fingerprint(title, text),
        fingerprints.words_fingerprint(title, text),
        fingerprints.figures_fingerprint(url, text),
        hints.flags,
        canonical=named if named and named != url and origin(named) == origin(url) else None,
    )
