"""Write a state without a crawl, for what only reads one."""

from contextlib import closing

from sitesheaf.corpus.records import Record
from sitesheaf.corpus.store.database import open_database
from sitesheaf.corpus.store.delivered import DeliveredRecord
from sitesheaf.corpus.store.store import Store


def write_state(folder, rows):
    """Each row is a source, a title, a text, and its earlier text if it has changed."""
    folder.mkdir()
    with closing(open_database(folder)) as database, database:
        store = Store(database, folder)
        store.runs.mark_judged(store.runs.begin("harvest", ""), {}, {})
        run = store.runs.begin("harvest", "")
        for source, title, text, earlier in rows:
            record = Record(source, "html", success=True, content=earlier or "")
            record.properties["title"] = title
            old = earlier and DeliveredRecord.of(record, store.texts.add(record), "old", None, 1)
            record.content, record.change = text, "changed" if earlier else "unchanged"
            new = DeliveredRecord.of(record, store.texts.add(record), "new", None, 1)
            store.records.put(new)
            if old:
                store.history.add(source, run, old, new)
        store.runs.mark_judged(run, store.records.change_counts(), {})
        store.runs.finish(run)
