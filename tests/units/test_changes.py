from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from sitesheaf.corpus.store.delivered import Condition, next_status

readings = st.sampled_from(["a", "b", "failure", "gone"])


@settings(max_examples=500)
@given(st.lists(st.tuples(readings, st.booleans())))
def test_a_reader_of_changes_ends_with_the_corpus_whichever_feeds_were_lost(nights):
    status, copy = None, ""
    for reading, is_delivered in nights:
        held = status.digest if status else ""
        if reading == "gone" or (
            reading == "failure" and status and status.undelivered_change == "removed"
        ):
            status = next_status(status, Condition.GONE)
        elif reading == "failure":
            status = next_status(status, Condition.KEPT if held else Condition.FAILED, held)
        else:
            status = next_status(status, Condition.CURRENT, reading)
        if is_delivered and status and status.undelivered_change == status.change:
            status, copy = replace(status, undelivered_change=None), status.digest
        if is_delivered and reading != "failure":
            assert copy == ("" if reading == "gone" else reading)
