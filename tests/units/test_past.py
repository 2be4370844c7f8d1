"""The stored versions against a model that keeps a copy of every night."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.moments import parse_moment
from sitesheaf.corpus.records import Record
from sitesheaf.corpus.store.database import open_database
from sitesheaf.corpus.store.delivered import DeliveredRecord
from sitesheaf.corpus.store.store import Store
from support.handbook import prose


def deliver(store, run, source, text, is_stale=False):
    old, new = store.records.get(source), None
    if text is not None:
        record = Record(source, content=text, change="stale" if is_stale else "unchanged")
        new = DeliveredRecord.of(record, store.texts.add(record), f"of {text}", None, 0)
    store.history.add(source, run, old, new)
    store.records.put(new) if new else store.records.delete(source)
    store.texts.drop_unused()


texts = st.sampled_from([None, "", "one\nline", "two\0", "é" * 50])
nights = st.lists(st.dictionaries(st.sampled_from("abc"), st.tuples(texts, st.booleans())))


@given(nights, st.integers(1, 5))
def test_every_night_within_the_history_is_rebuilt(nights, kept):
    with TemporaryDirectory() as folder, closing(open_database(Path(folder), True)) as database:
        store, corpora = Store(database, Path(folder)), [{}]
        for run, night in enumerate(nights, start=1):
            for source, (text, is_stale) in night.items():
                deliver(store, run, source, text, is_stale)
            store.history.expire(run - kept, run)
            now = corpora[-1] | night
            corpora.append({source: now[source] for source in now if now[source][0] is not None})
        for run in range(store.history.first_run, len(corpora)):
            found = {r.source: (r.content, r.change == "stale") for r in store.history.at(run)}
            assert found == corpora[run]


def test_a_long_text_that_is_edited_every_night_is_stored_about_once():
    text = prose(1, 50_000)
    with closing(open_database(Path(), True)) as database:
        store, sizes = Store(database, Path()), []
        for run in range(1, 31):
            deliver(store, run, "a", f"Night {run}. {text}")
            sizes += database.execute("SELECT sum(length(text)) FROM versions").fetchone()
    assert sizes[-1] < 1.1 * sizes[1] < len(text)


@pytest.mark.parametrize(
    "given",
    ["2030-01-31T06:00Z", "2030-01-31 06:00 UTC", "2030-01-31t07:00:00+01:00", "20300131T0600Z"],
)
def test_a_time_is_read_as_people_write_it(given):
    assert parse_moment(given, "since") == datetime(2030, 1, 31, 6, tzinfo=UTC)


def test_a_number_is_a_run_and_an_age_is_a_time():
    assert parse_moment(" 7", "since") == 7
    moment = parse_moment("1W", "since")
    assert (datetime.now(UTC) - moment).days == 7


@pytest.mark.parametrize("given", ["", "-1", "1.5", "2030-13-01", "31.01.2030", "9" * 15 + "d"])
def test_anything_else_is_refused(given):
    with pytest.raises(ValueError, match="since takes a run's number"):
        parse_moment(given, "since")
