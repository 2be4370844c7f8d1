"""The usual glue: python scrapy_trafilatura.py URL FEED"""

import sys

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

url, feed = sys.argv[1:]


class Site(scrapy.Spider):
    name = "site"
    start_urls = (url,)
    allowed_domains = ("127.0.0.1",)
    links = LinkExtractor(allow_domains=[url.split("/")[2]])

    def parse(self, response: scrapy.http.Response) -> object:
        if isinstance(response, scrapy.http.HtmlResponse):
            content = trafilatura.extract(response.text, output_format="markdown")
            yield {"url": response.url, "content": content}
            yield from response.follow_all(self.links.extract_links(response))


QUIET = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "LOG_LEVEL": "ERROR"}
process = CrawlerProcess(QUIET | {"FEEDS": {feed: {"format": "jsonl", "overwrite": True}}})
process.crawl(Site)
process.start()
