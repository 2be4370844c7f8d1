"""Take a list's URLs origin by origin in turn, so that a slow host holds up no other."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import Generic, TypeVar

from .pace import Paces

Item = TypeVar("Item")

# With more origins at once, their connections and robots.txt would be dropped between turns.
_MOST_OPEN = 100


class Lanes(Generic[Item]):
    def __init__(
        self, by_origin: Iterable[tuple[str, Item]], paces: Paces, most_in_flight: int
    ) -> None:
        self._paces, self._most_in_flight = paces, most_in_flight
        self._items: dict[str, list[Item]] = {}
        for origin, item in by_origin:
            self._items.setdefault(origin, []).append(item)
        for items in self._items.values():
            items.reverse()
        self._unopened, self._open = deque(self._items), deque[str]()
        self._in_flight: Counter[str] = Counter()
        self._total = 0

    def __bool__(self) -> bool:
        return bool(self._items)

    def take(self, now: float) -> tuple[str, Item] | None:
        """The next one whose origin has room. It is in flight until `finish`."""
        if self._total >= self._most_in_flight:
            return None
        while self._unopened and len(self._open) < _MOST_OPEN:
            self._open.append(self._unopened.popleft())
        share = max(1, self._most_in_flight // max(1, len(self._open)))
        for _ in range(len(self._open)):
            origin = self._open[0]
            self._open.rotate(-1)
            if self._in_flight[origin] < min(share, self._paces.room(origin, now)):
                return origin, self._take_from(origin)
        return None

    def finish(self, origin: str) -> None:
        self._in_flight[origin] -= 1
        self._total -= 1

    def _take_from(self, origin: str) -> Item:
        self._in_flight[origin] += 1
        self._total += 1
        item = self._items[origin].pop()
        if not self._items[origin]:
            del self._items[origin]
            self._open.pop()
        return item
