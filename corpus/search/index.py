"""The search index: its tables, and how they are kept up to date with a corpus."""

import json
import sqlite3
from collections.abc import Iterator
from importlib.metadata import version
from typing import NamedTuple
from unicodedata import unidata_version

from ...formats.text.characters import well_formed
from ..chunks.chunker import Chunker
from ..records import Chunk
from ..store.corpus import Corpus, TextVersion
from .terms import COLUMN_WEIGHTS, COLUMNS, TOKENIZER, searchable

DEFAULT_CHUNK_SIZE = 1500
# Raise it with any change to the tables, the terms or the chunks. Indexes are then built again.
_FORMAT = 2
_RELEASE = f"{version('sitesheaf')}, Unicode {unidata_version}"
_RANK = f"bm25({', '.join(map(str, COLUMN_WEIGHTS.values()))})"
_TABLES = {
    "about": "TABLE about (build TEXT, stamp TEXT, chunks INTEGER, characters INTEGER, erased_run)",
    "records": """TABLE records (
        id INTEGER PRIMARY KEY, key TEXT UNIQUE, version TEXT, source TEXT, title TEXT
    )""",
    # `fields` is JSON of all but the text.
    "chunks": "TABLE chunks (id INTEGER PRIMARY KEY, record INTEGER, fields TEXT, text TEXT)",
    "terms": f"""VIRTUAL TABLE terms USING fts5(
        {", ".join(COLUMNS)}, content='', tokenize="{TOKENIZER}"
    )""",
}
_CHUNKS = (
    "SELECT chunks.id, key, version, source, title, fields, text"
    " FROM chunks JOIN records ON records.id = record"
)
_IS_SAME = "records.key = wanted.key AND records.version = wanted.version"
_TERMS = f"INSERT INTO terms (terms, rowid, {', '.join(COLUMNS)}) VALUES (?, ?, ?, ?, ?)"


class IndexedChunk(NamedTuple):
    row: int
    text_version: TextVersion
    source: str
    title: str
    chunk: Chunk

    def columns(self) -> tuple[str, str, str]:
        headings = "\n".join(self.chunk["headings"])
        return searchable(self.title), searchable(headings), searchable(self.chunk["text"])


class IndexInfo(NamedTuple):
    # The release and the chunker that built the index. If either changes, it is built again.
    build: str = ""
    # The `Corpus.stamp` of the run that it holds.
    stamp: str = ""
    chunks: int = 0
    characters: int = 0
    # The `History.erased_run` as of which it holds no trace of an erased text.
    erased_run: int = 0


class Index:
    """The tables of one index. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def info(self) -> IndexInfo:
        if self._database.execute("PRAGMA user_version").fetchone() != (_FORMAT,):
            return IndexInfo()
        return IndexInfo(*self._database.execute("SELECT * FROM about").fetchone())

    def is_current(self, corpus: Corpus) -> bool:
        return self.info()[:2] == (_build(corpus), corpus.stamp)

    def update(self, corpus: Corpus) -> None:
        """Index again the records that differ from the corpus."""
        if self.info().build != _build(corpus):
            self._create(IndexInfo(_build(corpus), erased_run=corpus.history.erased_run))
        info = self._remove_outdated(corpus)
        chunks, characters = info.chunks, info.characters
        new = f"SELECT * FROM wanted WHERE NOT EXISTS (SELECT 1 FROM records WHERE {_IS_SAME})"
        for text_version in map(TextVersion._make, self._database.execute(new)):
            for length in self._add(corpus, text_version):
                chunks, characters = chunks + 1, characters + length
        self._put(info._replace(stamp=corpus.stamp, chunks=chunks, characters=characters))

    def erase_outdated(self, corpus: Corpus) -> bool:
        """Leave no trace of the texts that the corpus no longer has. False if it cannot."""
        if (info := self.info()).build != _build(corpus):
            return False
        if info.erased_run != corpus.history.erased_run:
            info = self._remove_outdated(corpus)
            # FTS5 only marks a row's terms as deleted, until it merges them.
            self._database.execute("INSERT INTO terms (terms) VALUES ('optimize')")
            self._put(info._replace(erased_run=corpus.history.erased_run))
        return True

    def frequency(self, expression: str, most: int) -> int:
        """Count the chunks that match an FTS5 expression. Past `most`, it is an estimate."""
        query = "SELECT count(*), max(rowid) FROM (SELECT rowid FROM terms(?) LIMIT ?)"
        count, last = self._database.execute(query, (expression, most + 1)).fetchone()
        if count <= most:
            return count
        ends = "SELECT (SELECT min(id) FROM chunks), (SELECT max(id) FROM chunks)"
        lowest, highest = self._database.execute(ends).fetchone()
        return min(count * (highest - lowest + 1) // (last - lowest + 1), self.info().chunks)

    def first(self, expression: str, limit: int) -> list[int]:
        """Return the first rows that match, unranked."""
        query = "SELECT rowid FROM terms(?) LIMIT ?"
        return [row for (row,) in self._database.execute(query, (expression, limit))]

    def best(self, expression: str, limit: int, among: int) -> list[int]:
        """Return the rows that rank highest of the first `among` that match."""
        query = "SELECT rowid FROM (SELECT rowid, rank FROM terms(?) LIMIT ?) ORDER BY rank LIMIT ?"
        return [row for (row,) in self._database.execute(query, (expression, among, limit))]

    def chunk(self, row: int) -> IndexedChunk:
        (passage,) = self._chunks("chunks.id", row)
        return passage

    def _chunks(self, column: str, value: int) -> Iterator[IndexedChunk]:
        rows = self._database.execute(f"{_CHUNKS} WHERE {column} = ?", (value,))
        for row, key, known, source, title, fields, text in rows:
            name, headings, url, part = json.loads(fields)
            chunk = Chunk(id=name, text=text, headings=headings, url=url, part=part)
            yield IndexedChunk(row, TextVersion(key, known), source, title, chunk)

    def _remove_outdated(self, corpus: Corpus) -> IndexInfo:
        """Fill the table `wanted`, delete the records that are not in it, and return the totals."""
        database, info = self._database, self.info()
        database.execute("DROP TABLE IF EXISTS wanted")
        database.execute("CREATE TEMP TABLE wanted (key TEXT PRIMARY KEY, version) WITHOUT ROWID")
        database.executemany("INSERT INTO wanted VALUES (?, ?)", corpus.versions())
        chunks, characters = info.chunks, info.characters
        gone = f"SELECT id FROM records WHERE NOT EXISTS (SELECT 1 FROM wanted WHERE {_IS_SAME})"
        for (record,) in database.execute(gone):
            for length in self._remove(record):
                chunks, characters = chunks - 1, characters - length
        return info._replace(chunks=chunks, characters=characters)

    def _put(self, info: IndexInfo) -> None:
        self._database.execute("DELETE FROM about")
        self._database.execute("INSERT INTO about VALUES (?, ?, ?, ?, ?)", info)

    def _create(self, info: IndexInfo) -> None:
        for name, definition in _TABLES.items():
            self._database.execute(f"DROP TABLE IF EXISTS {name}")
            self._database.execute(f"CREATE {definition}")
        self._database.execute("CREATE INDEX chunks_by_record ON chunks (record)")
        self._database.execute("INSERT INTO terms (terms, rank) VALUES ('rank', ?)", (_RANK,))
        self._database.execute(f"PRAGMA user_version = {_FORMAT}")
        self._put(info)

    def _add(self, corpus: Corpus, text_version: TextVersion) -> Iterator[int]:
        """Index a record's chunks, and yield the length of each."""
        record = corpus.text(text_version.source)
        if record is None:
            return
        source, title = (
            well_formed(record.source),
            well_formed(str(record.properties["title"] or "")),
        )
        insert = "INSERT INTO records VALUES (NULL, ?, ?, ?, ?)"
        owner = self._database.execute(insert, (*text_version, source, title)).lastrowid
        for chunk in _chunker(corpus).chunks(record):
            fields = json.dumps([chunk["id"], chunk["headings"], chunk["url"], chunk["part"]])
            insert = "INSERT INTO chunks VALUES (NULL, ?, ?, ?)"
            row = self._database.execute(insert, (owner, fields, chunk["text"])).lastrowid or 0
            columns = IndexedChunk(row, text_version, source, title, chunk).columns()
            self._database.execute(_TERMS, (None, row, *columns))
            yield len(chunk["text"])

    def _remove(self, record: int) -> Iterator[int]:
        """Delete a record's chunks, and yield the length of each."""
        for passage in self._chunks("record", record):
            # The table keeps no text, so it must be told what the row held.
            self._database.execute(_TERMS, ("delete", passage.row, *passage.columns()))
            yield len(passage.chunk["text"])
        self._database.execute("DELETE FROM chunks WHERE record = ?", (record,))
        self._database.execute("DELETE FROM records WHERE id = ?", (record,))


def _chunker(corpus: Corpus) -> Chunker:
    return Chunker(corpus.chunk_size or DEFAULT_CHUNK_SIZE, corpus.is_markdown)


def _build(corpus: Corpus) -> str:
    return f"{_RELEASE} {_chunker(corpus)}"
