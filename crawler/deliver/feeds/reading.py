"""Read the sources and texts of a feed that an earlier run wrote, one record at a time."""

import csv
import json
import re
import sys
from collections.abc import Iterator, Mapping
from io import TextIOWrapper
from typing import IO, Any

Row = Mapping[str, Any]

_BETWEEN_OBJECTS = re.compile(r"[\s\[\],]*")
_READ_SIZE = 65_536
_BATCH_ROWS = 100


def read_texts(file: IO[bytes], options: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the source and content of each record that has text. `options` are the feed's.

    A file that is damaged, or is not such a feed, yields nothing or raises any error.
    """
    titles = options["fields"] if isinstance(options["fields"], Mapping) else {}
    columns = [titles.get(name, name) for name in ("source", "content", "success")]
    for row in _rows(file, options, columns):
        source, content, success = map(row.get, columns)
        # A failed record's content is only the `fallback`.
        if source and content and success not in (False, "false"):
            yield source, content


def _rows(file: IO[bytes], options: Mapping[str, Any], columns: list[str]) -> Iterator[Row]:
    if options["format"] == "xlsx":
        return _sheet_rows(file)
    if options["format"] == "parquet":
        return _parquet_rows(file, columns)
    encoding = options["encoding"] or "utf-8"
    text = TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
    if options["format"] == "csv":
        csv.field_size_limit(sys.maxsize)
        return csv.DictReader(text, **options["item_export_kwargs"])
    return _json_objects(text)


def _json_objects(file: IO[str]) -> Iterator[Row]:
    """Yield the objects of JSON Lines or of an array, which `json.load` would hold all at once."""
    decoder, text, start = json.JSONDecoder(), "", 0
    while more := file.read(max(_READ_SIZE, len(text) - start)):
        text, start = text[start:] + more, 0
        while (gap := _BETWEEN_OBJECTS.match(text, start)) and (start := gap.end()) < len(text):
            if text[start] != "{":
                return
            try:
                row, start = decoder.raw_decode(text, start)
            except json.JSONDecodeError:
                # The rest of the object is still to be read.
                break
            yield row


def _sheet_rows(file: IO[bytes]) -> Iterator[Row]:
    from openpyxl import load_workbook

    for sheet in load_workbook(file, read_only=True):
        rows = iter(sheet.values)
        header: Any = next(rows, ())
        yield from (dict(zip(header, row, strict=False)) for row in rows)


def _parquet_rows(file: IO[bytes], columns: list[str]) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(file)
    present = [name for name in columns if name in table.schema_arrow.names]
    for batch in table.iter_batches(_BATCH_ROWS, columns=present):
        yield from batch.to_pylist()
