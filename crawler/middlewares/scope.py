"""Keep a harvest's redirects within its scope, and let its start URLs' redirects widen it."""

from scrapy import Request

from ..failures import Refusal
from ..policy.scope import Verdict
from ..policy.urls import WEB_SCHEMES, host_of
from ..state.corpus import OUT_OF_SCOPE
from .base import Middleware


class ScopeMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        entry, scope = request.meta.get("entry"), self.access.scope
        is_redirect = "redirect_urls" in request.meta and request.url.startswith(WEB_SCHEMES)
        if not (is_redirect and entry and scope) or entry.is_sitemap:
            return
        if entry.is_named:
            if self.access.follows_start and self.access.hosts.allowed is not None:
                self.access.hosts.allowed.add(host_of(request.url).removeprefix("www."))
        elif reason := self.access.check_effect(request.url):
            raise Refusal(OUT_OF_SCOPE, reason)
        elif scope.judge(request.url) is Verdict.EXCLUDED:
            raise Refusal(OUT_OF_SCOPE, Verdict.EXCLUDED.value)
