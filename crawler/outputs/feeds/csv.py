"""CSV feeds that open correctly, and harmlessly, in Excel."""

import codecs
import csv
import re
import shutil
from io import StringIO
from typing import IO, Any

from .rows import Cell, RowExporter

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")


class CsvExporter(RowExporter):
    """The feed's `item_export_kwargs` may hold the `csv` module's options, such as `delimiter`."""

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
        csv.writer(line, **self._kwargs).writerow(map(_inert, row))
        return self._encoder.encode(line.getvalue())


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
