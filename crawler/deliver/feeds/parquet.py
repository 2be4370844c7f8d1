"""Parquet feeds. The schema depends on the spider alone, so that all nights read as one table."""

from importlib.util import find_spec
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exceptions import UsageError
from scrapy.utils.serialize import ScrapyJSONEncoder

from ....corpus.errors import RunError
from ....corpus.records import Record
from ....formats.properties import blank_properties
from ....formats.text.characters import well_formed
from ...extras import install_extra
from .rows import RowExporter

# Rows wait in memory until there are so many, or they hold so many characters of text.
_GROUP_ROWS = 2000
_GROUP_CHARACTERS = 8_000_000
_ENCODER = ScrapyJSONEncoder(ensure_ascii=False)


def require_pyarrow() -> None:
    if find_spec("pyarrow") is None:
        raise UsageError(f"Parquet feeds need an extra: {install_extra('parquet')}")


def record_schema() -> Any:
    import pyarrow as pa

    text, number, flag, texts = pa.string(), pa.int64(), pa.bool_(), pa.list_(pa.string())
    by_kind = {str: text, int: number, bool: flag, list: texts}
    properties = {name: by_kind[type(blank)] for name, blank in blank_properties().items()}
    section = {"title": text, "level": number, "anchor": text, "start": number}
    chunk = {"id": text, "text": text, "headings": texts, "url": text, "part": text}
    not_text = {
        "success": flag,
        "error": pa.struct({"code": text, "message": text}),
        "warnings": texts,
        "parts": pa.list_(pa.struct({"label": text, "start": number})),
        "properties": pa.struct(properties),
        "status": number,
        "size": number,
        "sections": pa.list_(pa.struct(section)),
        "run": number,
        "chunks": pa.list_(pa.struct(chunk)),
    }
    return pa.schema({name: not_text.get(name, text) for name in Record.__dataclass_fields__})


class ParquetExporter(RowExporter):
    """Records keep their nesting, and the actions' results have the columns of their CSV.

    The items of a user's own spider get the schema that Arrow finds in the first of them.
    """

    def __init__(self, file: Any, columns: tuple[str, ...] | None, **options: Any) -> None:
        require_pyarrow()
        import pyarrow as pa

        super().__init__(file, columns, **options)
        self._writer: Any = None
        self._rows: list[dict[str, Any]] = []
        self._characters = 0
        self._schema = None
        self._is_flat = columns is not None and "source" not in columns
        if columns and not self._is_flat:
            self._schema = _chosen(record_schema(), self.fields_to_export)
        elif columns:
            not_text = {"status": pa.int64(), "success": pa.bool_()}
            self._schema = pa.schema(
                {name: not_text.get(name, pa.string()) for name in self.header}
            )

    def export_item(self, item: Any) -> None:
        if self._is_flat:
            rows = [dict(zip(self.header, row, strict=True)) for row in self.rows(item)]
        elif isinstance(item, Record):
            # Its keys are up to the user's pipelines, so no fixed schema could hold them.
            rows = [vars(item) | {"extra": _ENCODER.encode(item.extra)}]
        else:
            values = ItemAdapter(item).asdict()
            rows = [{name: values.get(name) for name in self.fields_to_export or values}]
        self._rows += rows
        self._characters += sum(len(v) for row in rows for v in row.values() if isinstance(v, str))
        if len(self._rows) >= _GROUP_ROWS or self._characters >= _GROUP_CHARACTERS:
            self._write_group()

    def finish_exporting(self) -> None:
        if self._rows or not self._writer:
            self._write_group()
        self._writer.close()

    def check_appendable(self, old: IO[bytes]) -> None:
        import pyarrow as pa
        from pyarrow.parquet import read_schema

        try:
            is_same = read_schema(old).equals(self._schema)
        except pa.ArrowInvalid:
            is_same = False
        if not is_same:
            raise RunError("it is not Parquet with this feed's columns. Use -O to replace it")

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None:
        from pyarrow.parquet import ParquetFile

        with self._open(merged) as writer:
            for file in map(ParquetFile, (old, new)):
                for group in range(file.num_row_groups):
                    writer.write_table(file.read_row_group(group))

    def _open(self, file: IO[bytes]) -> Any:
        from pyarrow.parquet import ParquetWriter

        return ParquetWriter(file, self._schema, compression="zstd")

    def _write_group(self) -> None:
        import pyarrow as pa

        try:
            table = pa.Table.from_pylist(self._rows, self._schema)
        except (pa.ArrowException, UnicodeError):
            if self._schema is None:
                raise
            row_type = pa.struct(list(self._schema))
            table = pa.Table.from_pylist([_fit(row, row_type) for row in self._rows], self._schema)
        self._schema = table.schema
        self._writer = self._writer or self._open(self.file)
        self._writer.write_table(table)
        self._rows, self._characters = [], 0


def _chosen(schema: Any, fields: Any) -> Any:
    import pyarrow as pa

    for name in fields or ():
        if name not in schema.names:
            raise RunError(f"there is no field {name}; choose from {', '.join(schema.names)}")
    return pa.schema(map(schema.field, fields)) if fields else schema


def _fit(value: Any, kind: Any) -> Any:
    """Make text of what a pipeline has put into a text field, such as a year as a number."""
    import pyarrow as pa

    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _fit(value.get(field.name), field.type) for field in kind}
    if pa.types.is_list(kind):
        return [_fit(member, kind.value_type) for member in value]
    return well_formed(str(value)) if pa.types.is_string(kind) else value
