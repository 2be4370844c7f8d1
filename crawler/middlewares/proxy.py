"""Choose the environment's proxy for each hop."""

from typing import Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass  # pyright: ignore[reportAttributeAccessIssue]

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from .. import meta

_PORTS = {"http": 80, "https": 443}


class ProxyMiddleware:
    """Sets `proxy` in a request's meta, unless the user has; Scrapy's middleware does the rest.

    Scrapy's own choice ignores a port in `no_proxy`, and stands for all of a request's redirects.
    """

    def __init__(self, proxies: dict[str, str]) -> None:
        self._proxies = proxies

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        proxies = getproxies()
        if not (crawler.settings.getbool("HTTPPROXY_ENABLED") and proxies.keys() & _PORTS.keys()):
            raise NotConfigured
        return cls(proxies)

    def process_request(self, request: Request) -> None:
        if "proxy" in request.meta and not request.meta.get(meta.HAS_OUR_PROXY):
            return
        url = urlsplit(request.url)
        with_port = url.netloc if url.port else f"{url.netloc}:{_PORTS[url.scheme]}"
        proxy = self._proxies.get(url.scheme)
        if proxy_bypass(with_port) or proxy_bypass(url.hostname or ""):
            proxy = None
        elif proxy and "://" not in proxy:
            proxy = f"http://{proxy}"
        request.meta.update({"proxy": proxy, meta.HAS_OUR_PROXY: True})
