import pytest
from scrapy import Spider
from scrapy.crawler import Crawler

from sitesheaf.crawler.download.policy import DomainMiddleware


def test_a_middleware_without_its_policy_is_an_error_and_does_not_allow_every_host():
    with pytest.raises(LookupError, match="HostPolicy"):
        DomainMiddleware.from_crawler(Crawler(Spider))
