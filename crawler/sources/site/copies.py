"""Keep one record of a page that has several addresses."""

from ...policy.reasons import Skip
from ...state.observations import Observation
from ...state.store import Store


def find_copy(store: Store, seen: Observation) -> Observation | None:
    """A record of this run that holds the same page or document."""
    return store.staged.first(
        "(url = ? OR (place = ? AND fingerprint = ?)) AND left_out IS NULL AND error IS NULL"
        " AND source != ?",
        *(seen.url, seen.place, seen.fingerprint, seen.source),
    )


def settle_copy(store: Store, seen: Observation) -> Observation | None:
    """If the run has the same page already, leave one of the two out, and return the other copy."""
    twin = find_copy(store, seen)
    if twin and (twin.is_sent or _rank(store, twin) <= _rank(store, seen)):
        leave_out_as_copy(seen, twin)
    elif twin:
        leave_out_as_copy(twin, seen)
        store.staged.put(twin)
    return twin


def leave_out_as_copy(copy: Observation, original: Observation) -> None:
    copy.left_out, copy.destination = Skip.DUPLICATE, original.url


def _rank(store: Store, copy: Observation) -> tuple[bool, bool, bool, int, str]:
    """Which of two copies to keep, whichever came first: the lower."""
    is_known = store.is_kept and store.accepted.record(copy.source) is not None
    return copy.depth > 0, copy.source != copy.url, not is_known, len(copy.source), copy.source
