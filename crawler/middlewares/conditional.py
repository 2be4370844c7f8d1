"""Ask for a body only if it differs from the one that an earlier run read."""

from scrapy import Request

from ..policy.urls import canonical
from .base import Middleware


class ConditionalMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        entry, corpus = request.meta.get("entry"), self.run.corpus
        if not (entry and corpus and corpus.is_kept) or entry.is_sitemap:
            return
        known = corpus.ledger.reusable(entry.source)
        # A start URL that is a sitemap is known for one only by its body.
        if known and entry.is_named and known.type in ("xml", None):
            return
        # Validators belong to the address that gave them, which may be a later hop.
        if known and known.url == canonical(request.url) and (known.etag or known.last_modified):
            stated = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
            request.headers.update({name: value for name, value in stated.items() if value})
            request.meta["handle_httpstatus_list"] = [304]
