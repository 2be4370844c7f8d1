"""Write a state's delivered records directly, for tests and benchmarks of its readers."""

from contextlib import closing
from pathlib import Path

from sitesheaf.corpus.records import Record
from sitesheaf.corpus.similarity import record_digest
from sitesheaf.corpus.store.database import open_database
from sitesheaf.corpus.store.delivered import DeliveredRecord
from sitesheaf.corpus.store.store import Store


def record(source, content, title=""):
    made = Record(source, "html", True, content=content, url=source)
    made.properties["title"] = title
    return made


def write_state(folder, records, removed=(), **remembered):
    """Add a run that delivers these records, and keeps all others but those `removed`."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    with closing(open_database(folder)) as database, database:
        store = Store(database, folder)
        run = store.runs.begin("harvest", "plan")
        for each in records:
            each.run = run
            said = record_digest(each.content, each.properties)
            store.records.put(DeliveredRecord.of(each, store.texts.add(each), said, None, run))
        for source in removed:
            store.records.delete(source)
        store.runs.mark_judged(run, {}, remembered)
        store.runs.finish(run)
    return folder
