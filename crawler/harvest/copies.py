"""Keep one record of a page that has several addresses."""

from ..capture import Capture
from ..items import Problem
from ..state.corpus import Corpus
from ..state.queue import DONE, DUPLICATE
from ..state.records import Row
from .shapes import place


def enter_unless_copy(corpus: Corpus, capture: Capture) -> tuple[str, Row | None]:
    """The entry's status, and the record that held the same page, if there was one."""
    entry, record, run = capture.entry, capture.record, corpus.run_id
    url = record.url or record.source
    where = place(url)
    twin = (
        corpus.records.twin(run, url, where, capture.fingerprints.text) if record.success else None
    )
    if twin:
        own = _rank(entry.source, url, entry.is_named, corpus.holds(entry.source))
        if _rank(twin.source, twin.url, not twin.depth, twin.first_run < run) <= own:
            corpus.ledger.enter_unlisted(capture, _duplicate_of(twin.source))
            return DUPLICATE, twin
        corpus.ledger.withdraw(twin, _duplicate_of(entry.source))
        corpus.queue.mark_duplicate(twin.source)
    corpus.ledger.enter(capture, where)
    return DONE, twin


def _rank(
    source: str, url: str | None, is_named: bool, is_known: bool
) -> tuple[bool, bool, bool, int, str]:
    """Which of two copies to keep, whichever came first: the lower."""
    return not is_named, source != url, not is_known, len(source), source


def _duplicate_of(source: str) -> Problem:
    return Problem(code="duplicate", message=f"It is now the same as {source}. Use that record.")
