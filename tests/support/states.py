"""Write a state without a crawl, for what only reads one."""

from contextlib import closing

from sitesheaf.corpus.records import Record
from sitesheaf.corpus.store.database import open_database
from sitesheaf.corpus.store.delivered import DeliveredRecord, DeliveredRecords
from sitesheaf.corpus.store.runs import Runs
from sitesheaf.corpus.store.texts import Texts


def write_state(folder, rows):
    """Each row is a source, a title, a text, and its earlier text if it has changed."""
    folder.mkdir()
    with closing(open_database(folder)) as database, database:
        texts, records, runs = Texts(database), DeliveredRecords(database), Runs(database)
        run = runs.begin("harvest", "")
        for source, title, text, earlier in rows:
            record = Record(source, "html", success=True, content=earlier or "")
            record.properties["title"] = title
            earlier_id = texts.add(record) if earlier else None
            record.content, record.change = text, "changed" if earlier else "unchanged"
            records.put(
                DeliveredRecord.of(record, texts.add(record), earlier_id, "digest", None, run)
            )
        runs.mark_judged(run, records.change_counts(), {})
        runs.finish(run)
