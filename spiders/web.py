"""What the spiders that use the web share."""

from collections.abc import Callable
from time import time
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy import Request
from scrapy.exceptions import UsageError
from scrapy.http import Response

from ..crawler.extraction.downloads import payload_of
from ..crawler.extraction.extractor import Extractor
from ..crawler.extraction.jobs import warm_up
from ..crawler.http.cookies import Jars
from ..crawler.http.login import FormLogin
from ..crawler.http.session import Session
from ..crawler.policy.access import Access
from ..crawler.policy.hosts import is_under
from ..crawler.policy.pace import Paces
from ..crawler.shared import share
from .arguments.web import WebArguments
from .base import BaseSpider

if TYPE_CHECKING:
    from ..formats.html.sign_in import PasswordForm

Model = TypeVar("Model", bound=WebArguments)


class WebSpider(BaseSpider[Model]):
    def prepare(self) -> None:
        crawler, args, settings = self.crawler, self.args, self.crawler.settings
        self.workers.warm_up(warm_up)
        settings.setdict(args.settings(), "cmdline")
        self.access = share(crawler, Access, args.access())
        limits = (
            settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            settings.getfloat("LONGEST_WAIT"),
        )
        self.paces = share(crawler, Paces, Paces(*limits))
        session = share(crawler, Session, self._session())
        extractor = Extractor(
            crawler, self.workers, self.access, args.render, args.wait_for, session
        )
        self.extractor = share(crawler, Extractor, extractor)

    def request(
        self,
        url: str,
        callback: Callable[..., Any],
        errback: Callable[..., Any],
        terms: dict[str, Any],
    ) -> Request:
        # Our URLs are already spelled as a browser would send them.
        terms = terms | {"verbatim_url": True}
        return Request(url, callback, errback=errback, meta=terms, dont_filter=True)

    def _session(self) -> Session:
        access, login = self.access, self.args.login
        if access.has_session and not self.crawler.settings.getbool("COOKIES_ENABLED"):
            raise UsageError("`cookies` and `login` need the COOKIES_ENABLED setting")
        jars = share(self.crawler, Jars, Jars(access.saved_session.cookies))
        if login is None:
            self._note_useless_cookies()
            return Session(access, jars)
        form = FormLogin(login, access, self._download, self._read_form)
        return Session(access, jars, form.sign_in)

    def _note_useless_cookies(self) -> None:
        saved, hosts = self.access.saved_session, self.access.hosts.named_hosts
        own = [
            cookie
            for cookie in saved.cookies
            if any(is_under(host, [cookie.domain.removeprefix("www.")]) for host in hosts)
        ]
        if saved.cookies and not own:
            self.outcome.add_note("None of the cookies in `cookies` is for a site that was named")
        elif expired := sum(1 for each in own if each.expires and each.expires < time()):
            self.outcome.add_note(f"{expired} of the site's cookies in `cookies` had expired")

    async def _download(self, request: Request) -> Response:
        return await self.crawler.engine.download_async(request)

    async def _read_form(self, page: Response, logged_in: str) -> "PasswordForm | None":
        from ..formats.html.sign_in import read_password_form

        names = list(self.args.login.fields) if self.args.login else []
        return await self.workers.run(read_password_form, payload_of(page).source, names, logged_in)
