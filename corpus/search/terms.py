"""Turn a text and a query into the terms that are matched."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from unicodedata import normalize

from ...formats.text.characters import well_formed
from ...formats.text.scripts import HANGUL, IDEOGRAPHS, UNSPACED_LETTERS

# Without M*, a word in an Indic script would fall apart at each vowel sign.
_WORDS = "unicode61 remove_diacritics 0 categories 'L* N* M*'"
TOKENIZER = f"porter {_WORDS}"
# The indexed columns, and how much a match in each counts.
LABEL_WEIGHT = 1.5
COLUMN_WEIGHTS = {"title": LABEL_WEIGHT, "headings": LABEL_WEIGHT, "text": 1.0}
COLUMNS = tuple(COLUMN_WEIGHTS)

# Accents, Hebrew and Arabic vowel points, and characters that are not seen.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
    "\xad\u200c\u200d\u2060\ufe00-\ufe0f]"
)
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
# Korean counts as unspaced here, because its particles are joined to its words.
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}{HANGUL}]+")
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}{HANGUL}]")
# These say nothing about a question's subject. BM25 alone would give weight to some, such as
# "what", because they are rare in a corpus of statements.
_STOP_WORDS = frozenset(
    """a about am an and any are as at be been being by can could did do does for from had has have
    he her his how i if in into is it its me my of on or our s she should so some than that the
    their them there these they this those to us was we were what when where which who whom whose
    why will with would you your""".split()
)
_LONGEST_QUERY = 2000

# By passage, column and stem: the positions of the words that have it.
Positions = dict[int, dict[str, dict[str, list[int]]]]


class Term(NamedTuple):
    stem: str
    # A word with that stem, quoted so that FTS5 reads none of it as syntax.
    quoted: str
    is_stop_word: bool


def searchable(text: str) -> str:
    """Return the text in lower case and without accents, with spaces in unspaced scripts."""
    if text.isascii():
        return text
    text = normalize("NFC", _IGNORED.sub("", normalize("NFKD", well_formed(text)).casefold()))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return _UNSPACED.sub(_spaced, text)


class Analyzer:
    """SQLite's tokenizer, which Python can call only by filling a table. Close it after use."""

    def __init__(self) -> None:
        self._database = database = sqlite3.connect(":memory:")
        for table, tokenizer in (("words", _WORDS), ("stems", TOKENIZER)):
            columns = f"{', '.join(COLUMNS)}, content='', tokenize=\"{tokenizer}\""
            database.execute(f"CREATE VIRTUAL TABLE {table} USING fts5({columns})")
            database.execute(f"CREATE VIRTUAL TABLE {table}_at USING fts5vocab({table}, instance)")

    def close(self) -> None:
        self._database.close()

    def terms(self, query: str) -> list[Term]:
        """Return the query's terms, in order."""
        text = searchable(query[:_LONGEST_QUERY]).replace("\0", " ")
        found = []
        for table in ("words", "stems"):
            with self._filled(table, [("", "", text)]):
                # SQLite's stemmer may cut a character in two.
                query = f"SELECT hex(term) FROM {table}_at ORDER BY offset"
                found.append([term for (term,) in self._database.execute(query)])
        words = (bytes.fromhex(word).decode() for word in found[0])
        return [
            Term(stem, f'"{word}"', word in _STOP_WORDS)
            for word, stem in zip(words, found[1], strict=True)
        ]

    def positions(self, passages: Sequence[Sequence[str]], stems: set[str]) -> Positions:
        """Find the stems in the passages, each given as its searchable `COLUMNS`."""
        found: Positions = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        query = "SELECT doc, col, offset FROM stems_at WHERE term = CAST(? AS TEXT)"
        with self._filled("stems", passages):
            for stem in stems:
                for passage, column, at in self._database.execute(query, (bytes.fromhex(stem),)):
                    found[passage][column][stem].append(at)
        return found

    @contextmanager
    def _filled(self, table: str, passages: Sequence[Sequence[str]]) -> Iterator[None]:
        insert = f"INSERT INTO {table} (rowid, {', '.join(COLUMNS)}) VALUES (?, ?, ?, ?)"
        self._database.executemany(insert, ((row, *each) for row, each in enumerate(passages)))
        try:
            yield
        finally:
            self._database.rollback()


def _spaced(found: re.Match[str]) -> str:
    """Split a run into its pairs of characters, and its ideographs, each of which can be a word."""
    run, terms = found[0], []
    for at, character in enumerate(run):
        if len(run) == 1 or _IDEOGRAPH.match(character):
            terms.append(character)
        if at + 1 < len(run):
            terms.append(run[at : at + 2])
    return f" {' '.join(terms)} "
