"""Which entries to request now, so that each origin goes at its own pace."""

from time import monotonic

from ...policy.pace import Paces
from ...state.queue import Entry, Kind, Queue
from .rules import OUTSIDE_LANE


class Frontier:
    def __init__(self, queue: Queue, paces: Paces, most_in_flight: int, is_by_depth: bool) -> None:
        self._queue, self._paces = queue, paces
        self.most_in_flight = most_in_flight
        # With `max_depth`, an entry's depth must be final before it is requested.
        self._is_by_depth = is_by_depth

    def take(self, count: int, has_open_starts: bool) -> list[Entry]:
        """Some entries of the first lane that has room. They are in flight from now on."""
        queue, now = self._queue, monotonic()
        share = max(
            2, self.most_in_flight // max(1, len(queue.lanes) - (OUTSIDE_LANE in queue.lanes))
        )
        for lane in list(queue.lanes):
            if lane == OUTSIDE_LANE and has_open_starts:
                continue
            busy = list(queue.in_flight(lane))
            room = int(min(count, min(share, self._paces.room(lane, now)) - len(busy)))
            if room > 0 and (entries := self._ready(queue.peek(lane, room), busy)):
                for entry in entries:
                    queue.start(entry)
                return entries
        return []

    def _ready(self, entries: list[Entry], busy: list[Entry]) -> list[Entry]:
        """None that a page in flight could still change the scope or the depth of."""
        ahead = busy + entries[:1]
        if not ahead:
            return []
        nearest, plainest = min(each.depth for each in ahead), min(each.level for each in ahead)
        if nearest == 0:
            return [entry for entry in entries if entry.is_named]
        if self._is_by_depth:
            is_reading_sitemap = any(each.kind == Kind.SITEMAP for each in ahead)
            deepest = nearest if is_reading_sitemap else nearest + 1
            return [entry for entry in entries if entry.depth <= deepest]
        return [entry for entry in entries if entry.level <= plainest]
