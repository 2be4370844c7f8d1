"""Items as rows with fixed columns, for CSV and XLSX."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from ...formats.characters import well_formed
from ...formats.properties import Properties
from ..errors import RunError
from ..items import Record

Cell = str | int | float | bool | None

PROPERTY_COLUMNS = tuple(f"properties.{name}" for name in Properties.__annotations__)
RESULT_COLUMNS = ("url", "final_url", "status", "success", "error.code", "error.message")
_LEADING = ("source", "type", "success", "error.code", "error.message", "change")
# The text comes last, where a spreadsheet's continuation columns adjoin it.
RECORD_COLUMNS = (
    *_LEADING,
    *PROPERTY_COLUMNS,
    *(
        f.name
        for f in fields(Record)
        if f.name not in (*_LEADING, "error", "properties", "content")
    ),
    "content",
)
# Each member of these lists gets a row, and its columns this prefix.
_REPEATED = {"elements": "element", "links": "link"}


class RowExporter(BaseItemExporter):
    """The spider's `columns`, or those of them that the feed's `fields` choose."""

    def __init__(self, file: Any, columns: tuple[str, ...], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file
        chosen = self.fields_to_export or columns
        titles = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
        self._titles: dict[str, str] = {}
        for name, title in titles.items():
            members = [column for column in columns if column.startswith(f"{name}.")]
            if not members and name not in columns:
                raise RunError(f"there is no column {name}; choose from {', '.join(columns)}")
            self._titles |= {member: member for member in members} or {name: title}
        self.header = list(self._titles.values())

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: Any, **options: Any) -> Self:
        return cls(file, getattr(crawler.spider, "columns", RECORD_COLUMNS), **options)

    def rows(self, item: Any) -> Iterator[list[Cell]]:
        values = dict(ItemAdapter(item).items())
        values |= values.pop("data", None) or {}
        values |= _prefixed("error", values.get("error"))
        values |= _prefixed("properties", values.get("properties"))
        members = [
            _prefixed(prefix, member)
            for name, prefix in _REPEATED.items()
            for member in values.get(name, ())
        ]
        for member in members or [{}]:
            yield [_cell(member.get(name, values.get(name))) for name in self._titles]

    def check_header(self, found: list[Any]) -> None:
        if found[: len(self.header)] != self.header:
            raise RunError("its columns are not this feed's. Use -O to replace it, or another name")


def _prefixed(prefix: str, values: Mapping[str, Any] | None) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in (values or {}).items()}


def _cell(value: Any) -> Cell:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return well_formed(value) if isinstance(value, str) else value
