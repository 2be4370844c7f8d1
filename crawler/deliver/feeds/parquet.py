"""Parquet feeds. The schema depends on the spider alone, so that all nights read as one table."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import IO, Any, get_args, get_origin, get_type_hints, is_typeddict

from itemadapter import ItemAdapter
from scrapy.exceptions import UsageError

from ....corpus.errors import RunError
from ....corpus.extras import install_extra
from ....corpus.records import Record
from ....formats.text.characters import well_formed
from .rows import RowExporter, as_json

# A row group is written at this many rows, or this many characters of text.
_GROUP_ROWS = 2000
_GROUP_CHARACTERS = 8_000_000


def require_pyarrow() -> None:
    if find_spec("pyarrow") is None:
        raise UsageError(f"Parquet feeds need an extra: {install_extra('parquet')}")


def record_schema() -> Any:
    import pyarrow as pa

    # The keys of `extra` are up to the user's pipelines, so it is stored as JSON.
    fields = get_type_hints(Record) | {"extra": str}
    return pa.schema({name: _arrow_type(annotation) for name, annotation in fields.items()})


class ParquetExporter(RowExporter):
    """Writes records with their nesting, and the actions' results with their CSV's columns.

    The items of a user's own spider get the schema that Arrow infers from the first of them.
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
        chosen = self.fields_to_export or ()
        # The column of each field that the feed's `fields` choose.
        self._names = dict(chosen) if isinstance(chosen, Mapping) else {n: n for n in chosen}
        if columns and not self._is_flat:
            self._schema = _chosen(record_schema(), self._names)
        elif columns:
            # The `status` of an action's result is a number, and that of a brief row is in words.
            is_result = "success" in columns
            not_text = {"status": pa.int64(), "success": pa.bool_()} if is_result else {}
            self._schema = pa.schema(
                {title: not_text.get(name, pa.string()) for name, title in self._titles.items()}
            )

    def export_item(self, item: Any) -> None:
        if self._is_flat:
            rows = [dict(zip(self.header, row, strict=True)) for row in self.rows(item)]
        elif isinstance(item, Record):
            rows = [self._row(vars(item) | {"extra": as_json(item.extra)})]
        else:
            rows = [self._row(ItemAdapter(item).asdict())]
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
            found = read_schema(old)
            # A feed of an earlier release lacks this column, and stays without it.
            if self._schema and self._schema.names == [*found.names, "container"]:
                self._schema = self._schema.remove(len(found.names))
            is_same = found.equals(self._schema)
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

    def _row(self, values: dict[str, Any]) -> dict[str, Any]:
        return {column: values.get(name) for name, column in self._names.items()} or values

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


def _arrow_type(annotation: Any) -> Any:
    import pyarrow as pa

    if is_typeddict(annotation):
        return pa.struct(
            {key: _arrow_type(each) for key, each in get_type_hints(annotation).items()}
        )
    if get_origin(annotation) is list:
        return pa.list_(_arrow_type(get_args(annotation)[0]))
    # What is left with arguments is `X | None`, and every Arrow type allows null.
    if get_args(annotation):
        return _arrow_type(get_args(annotation)[0])
    return {str: pa.string(), int: pa.int64(), bool: pa.bool_()}[annotation]


def _chosen(schema: Any, names: Mapping[str, str]) -> Any:
    import pyarrow as pa

    for name in names:
        if name not in schema.names:
            raise RunError(f"there is no field {name}; choose from {', '.join(schema.names)}")
    fields = [schema.field(name).with_name(column) for name, column in names.items()]
    return pa.schema(fields) if fields else schema


def _fit(value: Any, kind: Any) -> Any:
    """Convert to text what a pipeline has put into a text field, such as a year as a number."""
    import pyarrow as pa

    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _fit(value.get(field.name), field.type) for field in kind}
    if pa.types.is_list(kind):
        return [_fit(member, kind.value_type) for member in value]
    return well_formed(str(value)) if pa.types.is_string(kind) else value
