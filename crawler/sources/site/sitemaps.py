"""Where a site's sitemaps may be."""

from urllib.parse import urljoin

from scrapy.crawler import Crawler
from scrapy.http import Response

from ....formats.detection import HEAD_SIZE, sniff
from ...http.responses import media_type
from ...middlewares.robots import RobotsMiddleware
from ...policy.urls import canonical


async def find_sitemaps(crawler: Crawler, start: Response) -> list[tuple[str, str | None]]:
    """Each with the robots.txt that lists it, or None if it is only a guess."""
    head = start.body[:HEAD_SIZE]
    if start.status != 304 and sniff(head, media_type(start)) != "page":
        is_sitemap = b"<urlset" in head or b"<sitemapindex" in head or ".xml.gz" in start.url
        return [(start.url, start.url)] if is_sitemap else []
    robots = crawler.get_downloader_middleware(RobotsMiddleware)
    robots_url = urljoin(start.url, "/robots.txt")
    listed = await robots.sitemaps(start.url) if robots else []
    found: list[tuple[str, str | None]] = [(link, robots_url) for link in listed]
    found += [("/sitemap.xml", None), ("sitemap.xml", None)]
    return [(url, parent) for link, parent in found if (url := canonical(link, start.url))]
