"""Keep a record's chunks true to its text while pipelines edit it."""

from dataclasses import replace
from typing import Any

from itemadapter import ItemAdapter, is_item

from ...items import Record
from ...offsets import Edit
from .chunker import Chunker

# The fields that chunks are made from.
_BASIS = ("source", "url", "content", "parts", "sections")


class ChunkRefresher:
    """For one record. A pipeline that embeds chunks must not get text that an earlier one took out.

    While the text stays the same, so does the list, with whatever a pipeline has added to it.
    """

    def __init__(self, chunker: Chunker, record: Record) -> None:
        self._chunker = chunker
        # The record as it was read, as a pipeline last left it, and as it was last cut.
        self._original = self._seen = self._cut = _copy(record)
        record.chunks = chunker.chunks(record)

    def refresh(self, item: Any) -> None:
        """A pipeline may return a dict, or another kind of item, in the record's place."""
        if not is_item(item):
            return
        fields = ItemAdapter(item)
        record = replace(self._seen, **{name: fields[name] for name in _BASIS if name in fields})
        if not isinstance(record.content, str):
            return
        if _basis(record) == _basis(self._seen):
            return
        original, moved = self._original, replace(record)
        # Delivery moves these itself, but only after the last pipeline.
        if record.content != original.content:
            edit = Edit(original.content, record.content)
            if record.parts == original.parts:
                moved.parts = edit.parts(record.parts)
            if record.sections == original.sections:
                moved.sections = edit.sections(record.sections)
        if "chunks" in fields:
            fields["chunks"] = self._chunker.chunks(moved)
            self._cut = _copy(moved)
        self._seen = _copy(record)

    def finish(self, record: Record) -> None:
        """For the record as it is delivered, whose parts and sections are in their places."""
        if _basis(record) != _basis(self._cut):
            record.chunks = self._chunker.chunks(record)


def _copy(record: Record) -> Record:
    parts, sections = [p.copy() for p in record.parts], [s.copy() for s in record.sections]
    return replace(record, parts=parts, sections=sections)


def _basis(record: Record) -> tuple[object, ...]:
    return tuple(getattr(record, name) for name in _BASIS)
