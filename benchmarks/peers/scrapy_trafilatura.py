"""The usual glue: python scrapy_trafilatura.py URL FEED [--only-download]"""

import sys

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

url, feed, *only_download = sys.argv[1:]
if not only_download:
    import trafilatura


class Site(scrapy.Spider):
    name = "site"
    start_urls = (url,)
    allowed_domains = ("127.0.0.1",)
    links = LinkExtractor(allow_domains=[url.split("/")[2]])

    def parse(self, response: scrapy.http.Response) -> object:
        if isinstance(response, scrapy.http.HtmlResponse):
            content = not only_download and trafilatura.extract(
                response.text, output_format="markdown"
            )
            yield {"url": response.url, "content": content}
            yield from response.follow_all(self.links.extract_links(response))


QUIET = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "LOG_LEVEL": "ERROR"}
process = CrawlerProcess(QUIET | {"FEEDS": {feed: {"format": "jsonl", "overwrite": True}}})
process.crawl(Site)
process.start()
