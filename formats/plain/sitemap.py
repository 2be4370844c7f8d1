"""Read a sitemap: XML, an index of sitemaps, a feed or a plain list, gzipped or not."""

import re
from dataclasses import dataclass, field

from lxml import etree

from ..containers.archives import GZIP_SIGNATURE, gunzip
from ..errors import ErrorCode, ExtractionError
from ..text.dates import parse_date
from ..xml_elements import Element, local_name

_ENTRY = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}
_BETWEEN_URLS = re.compile(r"[\r\n]|[ \t](?=https?://)")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.S)


@dataclass(slots=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    damaged: bool = False
    # By page, the time of its `lastmod`, where it has one.
    lastmods: dict[str, float] = field(default_factory=dict)


def read_sitemap(data: bytes) -> Sitemap:
    if data.startswith(GZIP_SIGNATURE):
        data = gunzip(data)
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith((b"http://", b"https://")):
        urls = _BETWEEN_URLS.split(data.decode("utf-8", "replace"))
        return Sitemap([url.strip() for url in urls if url.strip()])
    # Hand-written sitemaps often leave "&" unescaped, and a recovering parser would drop it.
    data = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", data)
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(data, parser) if data else None
    if root is None or local_name(root) not in ("urlset", "sitemapindex", "rss", "feed"):
        raise ExtractionError(ErrorCode.CORRUPT, "It is not a sitemap.")
    sitemap = Sitemap(damaged=bool(parser.error_log.filter_from_fatals()))
    for entry in root.iter(*(f"{{*}}{name}" for name in _ENTRY)):
        if url := _own_link(entry):
            (sitemap.sitemaps if local_name(entry) == "sitemap" else sitemap.pages).append(url)
            if lastmod := parse_date(entry.findtext("{*}lastmod")):
                sitemap.lastmods[url] = max(lastmod.timestamp(), sitemap.lastmods.get(url, 0))
    return sitemap


def _own_link(entry: Element) -> str:
    """Return an entry's address, and not that of its comments or its enclosures."""
    links = entry.findall(f"{{*}}{_ENTRY[local_name(entry)]}")
    links.sort(key=lambda link: link.prefix != entry.prefix)
    for link in links:
        url = link.get("href", "").strip() or (link.text or "").strip()
        if url and link.get("rel", "alternate") == "alternate":
            return url
    # An RSS item without a link may have its address as its id.
    guid = entry.find("guid")
    is_address = guid is not None and guid.get("isPermaLink") != "false"
    url = entry.findtext("guid", "").strip() if is_address else ""
    return url if url.startswith(("http://", "https://")) else ""
