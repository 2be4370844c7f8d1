"""Turn items into rows with fixed columns, and write them as CSV that is safe to open in Excel."""

import codecs
import csv
import re
import shutil
from collections.abc import Iterator, Mapping
from io import StringIO
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from ....corpus.errors import RunError
from ....corpus.records import Chunk, Problem, Record
from ....formats.properties import Properties
from ....formats.text.characters import well_formed
from ..numpy_values import without_numpy

Cell = str | int | float | bool | None

PROPERTY_COLUMNS = tuple(f"properties.{name}" for name in Properties.__annotations__)
_ERROR_COLUMNS = tuple(f"error.{name}" for name in Problem.__annotations__)
RESULT_COLUMNS = ("url", "final_url", "status", "success", *_ERROR_COLUMNS)
# The fields of the first release keep their columns. Any other field of `Record` follows them.
_FIRST_FIELDS = """source type success error change properties warnings parts url parent_url status
    file_path media_type size sha256 fetched_at content""".split()
_NESTED_COLUMNS = {"error": _ERROR_COLUMNS, "properties": PROPERTY_COLUMNS}
RECORD_COLUMNS = tuple(
    column
    for name in dict.fromkeys((*_FIRST_FIELDS, *Record.__annotations__))
    for column in _NESTED_COLUMNS.get(name, [name])
)
# With `chunk_size`, each chunk gets a row.
CHUNK_COLUMNS = (
    *RECORD_COLUMNS[: RECORD_COLUMNS.index("chunks")],
    *(f"chunk.{name}" for name in Chunk.__annotations__),
    *RECORD_COLUMNS[RECORD_COLUMNS.index("chunks") + 1 :],
)
# Only a record's first row has these. In every chunk's row they would make a feed quadratic.
_ONCE = ("content", "parts", "sections")
# Each member of these lists gets a row, and its columns this prefix.
_REPEATED = {"elements": "element", "links": "link"}
as_json = ScrapyJSONEncoder(ensure_ascii=False).encode

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")


class RowExporter(BaseItemExporter):
    """Exports the spider's `columns`, or those of them that the feed's `fields` choose.

    A spider without `columns` gets its first item's fields, as in Scrapy's own CSV.
    """

    def __init__(self, file: Any, columns: tuple[str, ...] | None, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file
        self._is_ours = columns is not None
        chosen = self.fields_to_export or columns or ()
        titles = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
        self._titles = _known_titles(titles, columns) if columns else dict(titles)
        self.header = list(self._titles.values())
        self._has_chunk_rows = any(name.startswith("chunk.") for name in self._titles)

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: Any, **options: Any) -> Self:
        return cls(file, getattr(crawler.spider, "columns", None), **options)

    def rows(self, item: Any) -> Iterator[list[Cell]]:
        values = dict(ItemAdapter(item).items())
        if not self._is_ours:
            if not self._titles:
                self._titles = {name: name for name in ItemAdapter(item).field_names()}
                self.header = list(self._titles)
            yield [_cell(without_numpy(values.get(name))) for name in self._titles]
            return
        values |= values.pop("data", None) or {}
        values |= _prefixed("error", values.get("error"))
        values |= _prefixed("properties", values.get("properties"))
        values |= _prefixed("extra", values.get("extra"))
        repeated = {"chunks": "chunk"} if self._has_chunk_rows else _REPEATED
        members = [
            _prefixed(prefix, member)
            for name, prefix in repeated.items()
            for member in values.get(name, ())
        ]
        for member in members or [{}]:
            yield [_cell(member.get(name, values.get(name))) for name in self._titles]
            values |= dict.fromkeys(_ONCE)

    def check_header(self, found: list[Any]) -> None:
        """Raise RunError unless `found` is our header. Drop columns that its release lacked."""
        is_first_release = "content" in found and "sections" not in found
        if is_first_release and "content" in self.header and not self._has_chunk_rows:
            self.header = self.header[: self.header.index("content") + 1]
        elif self.header[-1:] == ["container"] and "container" not in found:
            self.header.pop()
        self._titles = dict(list(self._titles.items())[: len(self.header)])
        if found[: len(self.header)] != self.header:
            raise RunError("its columns are not this feed's. Use -O to replace it, or another name")


class CsvExporter(RowExporter):
    """Writes CSV. The feed's `item_export_kwargs` may hold options such as `delimiter`."""

    def start_exporting(self) -> None:
        self._codec = codecs.lookup(self.encoding or "utf-8").name.replace("utf-8-sig", "utf-8")
        self._encoder = codecs.getincrementalencoder(self._codec)("replace")
        has_header = self._kwargs.pop("include_headers_line", True)
        start = self._line(list(self.header)) if has_header else b""
        self._start = codecs.BOM_UTF8 + start if self._codec == "utf-8" else start
        self.file.write(self._start)

    def export_item(self, item: Any) -> None:
        for row in self.rows(item):
            self.file.write(self._line(row))

    def check_appendable(self, old: IO[bytes]) -> None:
        if self._start.removeprefix(codecs.BOM_UTF8):
            text = old.read(10_000).decode(self._codec, "replace").removeprefix("\ufeff")
            self.check_header(next(csv.reader(text.splitlines()[:1], **self._kwargs), []))

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None:
        shutil.copyfileobj(old, merged)
        old.seek(-1, 2)
        if old.read() not in b"\n\0":
            merged.write(b"\r\n")
        new.seek(len(self._start))
        shutil.copyfileobj(new, merged)

    def _line(self, row: list[Cell]) -> bytes:
        line = StringIO()
        csv.writer(line, **self._kwargs).writerow(map(_without_formula, row))
        return self._encoder.encode(line.getvalue())


def _known_titles(titles: Mapping[str, str], columns: tuple[str, ...]) -> dict[str, str]:
    """Check and expand `fields`: `properties` gives all its columns, `extra.x` a custom one."""
    known: dict[str, str] = {}
    for name, title in titles.items():
        prefix = "chunk." if name == "chunks" else f"{name}."
        members = [column for column in columns if column.startswith(prefix)]
        if not (members or name in columns or name.startswith("extra.")):
            raise RunError(f"there is no column {name}; choose from {', '.join(columns)}")
        known |= {member: member for member in members} or {name: title}
    return known


def _prefixed(prefix: str, values: Mapping[str, Any] | None) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in (values or {}).items()}


def _cell(value: Any) -> Cell:
    if isinstance(value, list | tuple | set | dict):
        value = as_json(value)
    elif not isinstance(value, Cell):
        value = str(value)
    return well_formed(value) if isinstance(value, str) else value


def _without_formula(cell: Cell) -> Cell:
    """Return the cell so that a spreadsheet does not take its text for a formula."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
