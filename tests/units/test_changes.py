from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from sitesheaf.crawler.state.changes import next_standing

findings = st.sampled_from([("read", "a"), ("read", "b"), ("failed", ""), ("gone", "")])


@settings(max_examples=500)
@given(st.lists(st.tuples(findings, st.booleans())))
def test_a_reader_of_changes_ends_with_the_corpus_whichever_feeds_were_lost(nights):
    standing, copy = None, ""
    for (finding, digest), is_delivered in nights:
        standing = next_standing(standing, finding, digest)
        if is_delivered and standing.pending == standing.change:
            standing, copy = replace(standing, pending=None), standing.digest
        if is_delivered and finding != "failed":
            assert copy == digest
