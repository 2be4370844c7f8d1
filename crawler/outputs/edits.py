"""Take in what the user's pipelines have made of a record."""

from dataclasses import fields, replace
from typing import Any

from itemadapter import ItemAdapter, is_item

from ..errors import RunError
from ..items import Record
from ..offsets import Edit
from ..state.texts import stored_fields

_FIELDS = frozenset(each.name for each in fields(Record))


class Original:
    """What a record was before the pipelines, which may change it in place."""

    def __init__(self, record: Record, notices_all_edits: bool) -> None:
        self._source, self._content = record.source, record.content
        self._parts = [part.copy() for part in record.parts]
        self._sections = [section.copy() for section in record.sections]
        self._fields = stored_fields(record) if notices_all_edits else None

    def follow(self, returned: Any) -> tuple[Record, bool]:
        """The record to deliver, and whether it differs from the original."""
        record = self._as_record(returned)
        if record.content == self._content:
            return record, self._fields is not None and stored_fields(record) != self._fields
        edit = Edit(self._content, record.content)
        # A pipeline that has set these itself knows best.
        if record.parts == self._parts:
            record.parts = edit.parts(record.parts)
        if record.sections == self._sections:
            record.sections = edit.sections(record.sections)
        return record, True

    def _as_record(self, returned: Any) -> Record:
        if not is_item(returned):
            raise RunError(
                f"An item pipeline returned {type(returned).__name__} for {self._source}. "
                "Its process_item must return the item, or raise DropItem."
            )
        values = vars(returned) if isinstance(returned, Record) else ItemAdapter(returned).asdict()
        record = returned
        # A field of the pipeline's own has its place in `extra`, which every output has.
        if not isinstance(returned, Record) or values.keys() != _FIELDS:
            known = {name: value for name, value in values.items() if name in _FIELDS}
            record = replace(Record(self._source), **known)
            record.extra |= {name: value for name, value in values.items() if name not in _FIELDS}
        if not isinstance(record.content, str):
            raise RunError(
                f"An item pipeline set the content of {self._source} to something other than text."
            )
        return record
