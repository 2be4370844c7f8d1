"""Write a state without a crawl, for what only reads one."""

from contextlib import closing

from sitesheaf.crawler.items import Record
from sitesheaf.crawler.state.database import open_database
from sitesheaf.crawler.state.records import Delivered, Records
from sitesheaf.crawler.state.runs import Runs
from sitesheaf.crawler.state.texts import Texts


def write_state(folder, rows):
    """Each row is a source, a title, a text, and its earlier text if it has changed."""
    folder.mkdir()
    with closing(open_database(folder, is_kept=True)) as database, database:
        texts, records, runs = Texts(database), Records(database), Runs(database)
        run = runs.begin("harvest", "")
        for source, title, text, earlier in rows:
            record = Record(source, "html", success=True, content=earlier or "")
            record.properties["title"] = title
            earlier_id = texts.add(record) if earlier else None
            record.content, record.change = text, "changed" if earlier else "unchanged"
            records.put(Delivered.of(record, texts.add(record), earlier_id, "digest", None, run))
        runs.judge(run, records.change_counts(), {})
        runs.finish(run)
