"""Give a PDF's links to their words, and list them for a crawler."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urljoin

from ..hints import LONGEST_LABEL, CrawlHints, Link
from ..layout.sheet import Word
from . import tolerances as tol
from .annotations import Area
from .lowlevel import Frame


def add_links(links: list[tuple[str, list[Area]]], frame: Frame, words: list[Word]) -> None:
    """Set the `url` of each word that lies in a link."""
    from_top = sorted(words, key=lambda word: word.middle_y) if links else []
    for url, areas in links:
        for area in (frame.box(*own) for own in areas):
            first = bisect_left(from_top, area.top, key=lambda word: word.middle_y)
            last = bisect_right(from_top, area.bottom, key=lambda word: word.middle_y)
            for word in from_top[first:last]:
                shared = min(word.right, area.right) - max(word.left, area.left)
                if shared > tol.LINK_SHARE * min(word.width, area.width):
                    word.url = url


def link_labels(links: list[tuple[str, list[Area]]], words: list[Word]) -> dict[str, str]:
    """Return the text of each address that a page links to. A link on a picture has none."""
    labels = {url: "" for url, _ in links}
    for word in words if labels else ():
        if word.url:
            labels[word.url] += word.text if word.is_attached else f" {word.text}"
    return labels


def followable_links(pages: Iterable[dict[str, str]], base: str) -> tuple[list[str], CrawlHints]:
    """Return the web addresses without fragments, and their labels, which may show an action."""
    links: dict[str, Link] = {}
    for labels in pages:
        for address, label in labels.items():
            with suppress(ValueError):
                reference = address.partition("#")[0]
                url = urljoin(base, reference) if reference else ""
                if url.lower().startswith(("http://", "https://")):
                    link = Link(label.strip()[:LONGEST_LABEL])
                    links[url] = links.get(url, link).merged(link)
    return list(links), CrawlHints(links=links)
