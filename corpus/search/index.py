"""The search index: its tables, and how they are kept up to date with a corpus."""

import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from hashlib import blake2b
from importlib.metadata import version
from itertools import starmap
from typing import Any, NamedTuple
from unicodedata import unidata_version

from ...formats.text.characters import well_formed
from ..chunks.chunker import Chunker
from ..records import Chunk
from ..store.corpus import Corpus, TextVersion
from .terms import COLUMN_WEIGHTS, COLUMNS, TOKENIZER, searchable

DEFAULT_CHUNK_SIZE = 1500
# Raise it with any change to the tables, the terms or the chunks. Indexes are then built again.
_FORMAT = 5
_RELEASE = f"{version('sitesheaf')}, Unicode {unidata_version}"
_RANK = f"bm25({', '.join(map(str, COLUMN_WEIGHTS.values()))})"
_TABLES = {
    "about": "TABLE about (build, stamp, chunks, characters, erased_run, generation)",
    "records": """TABLE records (
        id INTEGER PRIMARY KEY, key TEXT UNIQUE, version TEXT, source TEXT, title TEXT,
        type TEXT, language TEXT
    )""",
    # `fields` is JSON of all but the text. See `IndexedChunk` for the two hashes.
    "chunks": """TABLE chunks (
        id INTEGER PRIMARY KEY, record INTEGER, fingerprint INTEGER, vector_key INTEGER,
        length INTEGER, fields TEXT, text TEXT
    )""",
    "terms": f"""VIRTUAL TABLE terms USING fts5(
        {", ".join(COLUMNS)}, content='', tokenize="{TOKENIZER}"
    )""",
    "positions": "VIRTUAL TABLE positions USING fts5vocab(terms, instance)",
}
_CHUNKS = (
    "SELECT chunks.id, key, version, source, title, fields, text, fingerprint"
    " FROM chunks JOIN records ON records.id = record"
)
_IN_BRIEF = "json_each(?) CROSS JOIN chunks INDEXED BY chunks_in_brief ON chunks.id = value"
_IS_SAME = "records.key = wanted.key AND records.version = wanted.version"
_TERMS = f"INSERT INTO terms (terms, rowid, {', '.join(COLUMNS)}) VALUES (?, ?, ?, ?, ?)"
# A sign counts where it belongs to a figure or a name, as in -5, 1.5, 10%, 1/2 and C++. So does all
# that may be a mark or a symbol, such as a tick, but for punctuation, rules and bullets.
_WORD = re.compile(
    r"(?:(?<![\w-])[-−](?=\d))?[^\W_]+(?:[.,/]\d+)*\+*|[%$<=]|(?<=\w)#|>(?<!^>)(?= ?\d)"
    r"|[^\w\x00-\xa1«·»¿\u2000-\u206f\u2212\u2500-\u25ff\u3000-\u303f\ue000-\uf8ff]",
    re.M,
)
# A title that is a file's name may hold a hash or a UUID, which means nothing.
_IDENTIFIER = re.compile(r"(?<![^\W_])(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{11,}(?![^\W_])", re.I)


class Place(NamedTuple):
    """A chunk in brief: the hash of its wording, its record, and its row."""

    fingerprint: int
    record: int
    row: int


class IndexedChunk(NamedTuple):
    row: int
    text_version: TextVersion
    source: str
    title: str
    chunk: Chunk
    # The hash of its wording.
    fingerprint: int

    def columns(self) -> tuple[str, str, str]:
        headings = "\n".join(self.chunk["headings"])
        return searchable(self.title), searchable(headings), searchable(self.chunk["text"])

    def embedded_text(self) -> str:
        """Return what its vector stands for: its text, under its title and headings."""
        labels = dict.fromkeys((_IDENTIFIER.sub("", self.title).strip(), *self.chunk["headings"]))
        text = self.chunk["text"]
        opening = text.lstrip("# ").partition("\n")[0]
        return "\n".join([*(label for label in labels if label and label != opening), text])

    def vector_key(self) -> int:
        return _hash(self.embedded_text())


class IndexInfo(NamedTuple):
    # The release and the chunker that built the index. If either changes, it is built again.
    build: str = ""
    # The `Corpus.stamp` of the run that it holds.
    stamp: str = ""
    chunks: int = 0
    characters: int = 0
    # The `History.erased_run` as of which it holds no trace of an erased text.
    erased_run: int = 0
    # It differs after every change, so what was worked out from the index can be kept until then.
    generation: str = ""


class Index:
    """The tables of one index. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def info(self) -> IndexInfo:
        if self._database.execute("PRAGMA user_version").fetchone() != (_FORMAT,):
            return IndexInfo()
        return IndexInfo(*self._row("SELECT * FROM about"))

    def is_current(self, corpus: Corpus) -> bool:
        return self.info()[:2] == (_build(corpus), corpus.stamp)

    def is_erased(self, corpus: Corpus) -> bool:
        """True if it holds no trace of a text that the corpus has erased."""
        info = self.info()
        return (info.build, info.erased_run) == (_build(corpus), corpus.history.erased_run)

    def update(self, corpus: Corpus) -> None:
        """Index again the records that differ from the corpus."""
        if self.info().build != _build(corpus):
            self._create(IndexInfo(_build(corpus), erased_run=corpus.history.erased_run))
        info = self._remove_outdated(corpus)
        # A search that began before a run may bring back what that run has erased.
        info = info._replace(erased_run=min(info.erased_run, corpus.history.erased_run))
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

    def occurrences(self, stem: str) -> tuple[Counter[int], Counter[int]]:
        """Return by row how often a stem is in the text, and in how many of title and headings."""
        lists = ", ".join(f"json_group_array(doc) FILTER (WHERE col = '{c}')" for c in COLUMNS)
        query = f"SELECT {lists} FROM positions WHERE term = CAST(? AS TEXT)"
        titles, headings, texts = self._lists(query, bytes.fromhex(stem))
        return Counter(texts), Counter([*set(titles), *set(headings)])

    def lengths(self, rows: Iterable[int]) -> dict[int, int]:
        """Return the length of each row's text."""
        query = f"SELECT json_group_array(chunks.id), json_group_array(length) FROM {_IN_BRIEF}"
        return dict(zip(*self._lists(query, json.dumps(sorted(rows))), strict=True))

    def first(self, expression: str, limit: int, among: Container[int] | None) -> list[int]:
        """Return the first rows that match, unranked."""
        query = f"SELECT rowid FROM terms(?) WHERE {self._condition(among)} LIMIT ?"
        return [row for (row,) in self._database.execute(query, (expression, limit))]

    def best(self, expression: str, most: int, among: Container[int] | None) -> list[int]:
        """Return the first `most` rows that match, in the order of their rank."""
        matches = f"SELECT rowid, rank FROM terms(?) WHERE {self._condition(among)} LIMIT ?"
        query = f"SELECT rowid FROM ({matches}) ORDER BY rank"
        return [row for (row,) in self._database.execute(query, (expression, most))]

    def rows_where(self, is_wanted: Callable[[str, str, str], bool]) -> set[int]:
        """Return the rows of the records whose source, type and language are wanted."""
        records = self._database.execute("SELECT id, source, type, language FROM records")
        wanted = json.dumps([record for record, *facts in records if is_wanted(*facts)])
        query = "SELECT id FROM chunks WHERE record IN (SELECT value FROM json_each(?))"
        return {row for (row,) in self._database.execute(query, (wanted,))}

    def places(self, rows: list[int]) -> list[Place]:
        """Return the places of these rows, in their own order."""
        query = f"SELECT fingerprint, record, chunks.id FROM {_IN_BRIEF} ORDER BY 1, 2, 3"
        found = list(starmap(Place, self._database.execute(query, (json.dumps(rows),))))
        if len(found) < len(rows):
            raise sqlite3.DatabaseError("a row is missing")
        return found

    def source(self, record: int) -> str:
        return self._row("SELECT source FROM records WHERE id = ?", record)[0]

    def keys_of(self, source: str) -> list[str]:
        """Return the state's keys for a source, which a pipeline may have given to several."""
        query = "SELECT key FROM records WHERE source = ?"
        return [key for (key,) in self._database.execute(query, (source,))]

    def copies(self, fingerprint: int) -> Iterator[tuple[str, int]]:
        """Yield the source and the row of each chunk with this fingerprint, by source."""
        return self._database.execute(
            "SELECT source, chunks.id FROM chunks JOIN records ON records.id = record"
            " WHERE fingerprint = ? ORDER BY 1, 2",
            (fingerprint,),
        )

    def vector_keys(self) -> Iterator[tuple[int, int]]:
        """Yield each row with its `vector_key`."""
        return self._database.execute("SELECT id, vector_key FROM chunks")

    def embedded_texts(self, keys: Iterable[int]) -> dict[int, str]:
        """Return the texts that these keys stand for, of those that the index still has."""
        found = ((key, next(self._chunks("vector_key", key), None)) for key in keys)
        return {key: passage.embedded_text() for key, passage in found if passage}

    def chunk(self, row: int) -> IndexedChunk:
        return _indexed_chunk(*self._row(f"{_CHUNKS} WHERE chunks.id = ?", row))

    def neighbours(self, row: int) -> tuple[str, str]:
        """Return the texts before and after a chunk in its record. Each may be empty."""
        query = (
            "SELECT id, text FROM chunks WHERE id IN (?1 - 1, ?1 + 1)"
            " AND +record = (SELECT record FROM chunks WHERE id = ?1)"
        )
        texts = dict(self._database.execute(query, (row,)))
        return texts.get(row - 1, ""), texts.get(row + 1, "")

    def _condition(self, among: Container[int] | None) -> str:
        if among is None:
            return "1"
        self._database.create_function(name := f"is_among_{id(among)}", 1, among.__contains__)
        return f"{name}(rowid)"

    def _chunks(self, column: str, value: int) -> Iterator[IndexedChunk]:
        rows = self._database.execute(f"{_CHUNKS} WHERE {column} = ?", (value,))
        return starmap(_indexed_chunk, rows)

    def _row(self, query: str, *values: object) -> tuple[Any, ...]:
        """Return a row that a sound index has."""
        if (row := self._database.execute(query, values).fetchone()) is None:
            raise sqlite3.DatabaseError("a row is missing")
        return row

    def _lists(self, query: str, value: object) -> list[list[int]]:
        """Return a row of JSON arrays. Fetching thousands of rows takes several times as long."""
        return list(map(json.loads, self._row(query, value)))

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
        values = info._replace(generation=os.urandom(8).hex())
        self._database.execute("INSERT INTO about VALUES (?, ?, ?, ?, ?, ?)", values)

    def _create(self, info: IndexInfo) -> None:
        for name, definition in _TABLES.items():
            self._database.execute(f"DROP TABLE IF EXISTS {name}")
            self._database.execute(f"CREATE {definition}")
        for column in ("record", "fingerprint", "vector_key"):
            self._database.execute(f"CREATE INDEX chunks_by_{column} ON chunks ({column})")
        self._database.execute("CREATE INDEX records_by_source ON records (source)")
        # A search reads these of thousands of chunks, which is slow among their texts.
        brief = "CREATE INDEX chunks_in_brief ON chunks (id, fingerprint, record, length)"
        self._database.execute(brief)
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
        facts = record.type or "", well_formed(str(record.properties.get("language") or ""))
        insert = "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        owner = self._database.execute(insert, (*text_version, source, title, *facts)).lastrowid
        for chunk in _chunker(corpus).chunks(record):
            text = chunk["text"]
            passage = IndexedChunk(0, text_version, source, title, chunk, _hash(wording_of(text)))
            fields = json.dumps([chunk["id"], chunk["headings"], chunk["url"], chunk["part"]])
            hashes = passage.fingerprint, passage.vector_key()
            insert = "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            row = self._database.execute(insert, (owner, *hashes, len(text), fields, text))
            self._database.execute(_TERMS, (None, row.lastrowid, *passage.columns()))
            yield len(text)

    def _remove(self, record: int) -> Iterator[int]:
        """Delete a record's chunks, and yield the length of each."""
        for passage in self._chunks("record", record):
            # The table keeps no text, so it must be told what the row held.
            self._database.execute(_TERMS, ("delete", passage.row, *passage.columns()))
            yield len(passage.chunk["text"])
        self._database.execute("DELETE FROM chunks WHERE record = ?", (record,))
        self._database.execute("DELETE FROM records WHERE id = ?", (record,))


def _indexed_chunk(
    row: int,
    key: str,
    text_version: str,
    source: str,
    title: str,
    fields: str,
    text: str,
    fingerprint: int,
) -> IndexedChunk:
    name, headings, url, part = json.loads(fields)
    chunk = Chunk(id=name, text=text, headings=headings, url=url, part=part)
    return IndexedChunk(row, TextVersion(key, text_version), source, title, chunk, fingerprint)


def wording_of(text: str) -> str:
    """Return a text without what differs between copies in two formats."""
    return " ".join(_WORD.findall(searchable(text).lower())) or text


def _hash(text: str) -> int:
    digest = blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _chunker(corpus: Corpus) -> Chunker:
    return Chunker(corpus.chunk_size or DEFAULT_CHUNK_SIZE, corpus.is_markdown)


def _build(corpus: Corpus) -> str:
    return f"{_RELEASE} {_chunker(corpus)}"
