"""Keep a harvest's redirects within its scope, and let its start URLs' redirects widen it."""

from scrapy import Request

from .. import meta
from ..http.failures import NotFollowed
from ..policy.reasons import Skip
from ..policy.scope import Reach
from ..policy.urls import WEB_SCHEMES
from .base import AccessMiddleware


class ScopeMiddleware(AccessMiddleware):
    def process_request(self, request: Request) -> None:
        if "redirect_urls" not in request.meta or not request.url.startswith(WEB_SCHEMES):
            return
        if request.meta.get(meta.IS_START):
            self.access.admit_start_host(request.url)
        elif request.meta.get(meta.IS_LINK) and self.access.scope:
            if reason := self.access.check_effect(request.url, is_redirect=True):
                raise NotFollowed(reason)
            if self.access.scope.judge(request.url) is Reach.EXCLUDED:
                raise NotFollowed(Skip.EXCLUDED)
