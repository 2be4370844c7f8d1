"""Find out whether a session still works, by requesting again a page that has worked with it."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from enum import Enum, IntEnum, auto
from posixpath import dirname
from time import monotonic
from urllib.parse import urlsplit

# Refusals that come within this time share one check.
_SECONDS_BETWEEN_CHECKS = 1
# One page may have been deleted or locked since.
_MOST_FAILURES = 2
# After this many pages, only the first of each further folder is tried, up to the second limit.
_TRIED_ANYWHERE = 8
_MOST_TRIED = 20
_MOST_REMEMBERED = 200


class Access(IntEnum):
    """How much a page shows its reader."""

    REFUSED = auto()
    OPEN = auto()
    # It also offers to sign out.
    MEMBER = auto()


class Standing(Enum):
    """What the pages that have worked say about the session."""

    # One still shows more with the session than without it.
    ALIVE = auto()
    # They still work, but so they do for anyone.
    UNPROVEN = auto()
    ENDED = auto()
    UNKNOWN = auto()


# Requests a URL with the session (True) or without it. None means that its answer says nothing.
Visit = Callable[[str, bool], Awaitable[Access | None]]


class ServedPages:
    """One origin's first page that worked, and its latest ones."""

    def __init__(self) -> None:
        self._first: str | None = None
        self._latest: deque[str] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def urls(self) -> list[str]:
        return [self._first, *self._latest] if self._first else list(self._latest)

    def add(self, url: str) -> None:
        if self._first:
            self._latest.appendleft(url)
        else:
            self._first = url

    def discard(self, url: str) -> None:
        self._first = None if self._first == url else self._first
        while url in self._latest:
            self._latest.remove(url)


class Witnesses:
    """Checks one session at one origin. A witness is a page that shows more with the session."""

    def __init__(self, served: ServedPages, visit: Visit) -> None:
        self._served, self._visit = served, visit
        # The witness's URL, and what it shows without the session.
        self._witness: tuple[str, Access] | None = None
        self._tried: set[str] = set()
        self._failures, self._has_public_page = 0, False
        self._next_check: asyncio.Task[Standing] | None = None
        self._turn, self._checked_at = asyncio.Lock(), -math.inf
        # The sources that were refused while nothing showed that the session works.
        self.doubted: set[str] = set()

    @property
    def can_learn_more(self) -> bool:
        return bool(self._witness or self._candidate())

    async def check(self) -> Standing:
        """Return the result of a check that starts after this call.

        An earlier result will not do, since the session may have ended just now.
        """
        self._next_check = self._next_check or asyncio.create_task(self._check_in_turn())
        return await asyncio.shield(self._next_check)

    async def _check_in_turn(self) -> Standing:
        async with self._turn:
            if self._witness:
                await asyncio.sleep(self._checked_at + _SECONDS_BETWEEN_CHECKS - monotonic())
            self._next_check = None
            is_alive = await self._witness_works() or await self._find_witness()
            self._checked_at = monotonic()
        if is_alive:
            return Standing.ALIVE
        if self._failures:
            return Standing.ENDED
        return Standing.UNPROVEN if self._has_public_page else Standing.UNKNOWN

    async def _witness_works(self) -> bool:
        if self._witness is None:
            return False
        url, without = self._witness
        if (access := await self._visit(url, True)) and access > without:
            return True
        # Another page may take its place, however many were tried before.
        self._witness, self._tried, self._failures = None, {url}, 1
        return False

    async def _find_witness(self) -> bool:
        while url := self._candidate():
            self._tried.add(url)
            if (access := await self._visit(url, True)) is Access.REFUSED:
                # A page that was still being read when it was chosen may never have worked.
                self._failures += url in self._served.urls
            elif access and (without := await self._visit(url, False)):
                if access > without:
                    self._witness, self._failures = (url, without), 0
                    return True
                self._has_public_page = True
        return False

    def _candidate(self) -> str | None:
        if self._failures >= _MOST_FAILURES or len(self._tried) >= _MOST_TRIED:
            return None
        untried = [url for url in self._served.urls if url not in self._tried]
        folders = set(map(_folder, self._tried))
        elsewhere = [url for url in untried if _folder(url) not in folders]
        return next(iter(elsewhere + untried * (len(self._tried) < _TRIED_ANYWHERE)), None)


def _folder(url: str) -> str:
    return dirname(urlsplit(url).path.rstrip("/"))
