"""JSON and JSON Lines feeds."""

import json
import shutil
from typing import IO, Any

from scrapy.exporters import BaseItemExporter, JsonItemExporter, JsonLinesItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from ....corpus.errors import RunError
from ....corpus.records import Record, Result, portable_json


class _Encoder(ScrapyJSONEncoder):
    def encode(self, o: Any) -> str:
        return portable_json(super().encode(o))


class _StrictJson(BaseItemExporter):
    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)  # pyright: ignore[reportCallIssue]
        self.encoder = _Encoder(allow_nan=False, **self._kwargs)

    def get_serialized_fields(self, item: Any, *rest: Any, **options: Any) -> Any:
        # Our items have no serializers, and looking for them costs more than the encoding.
        if type(item) in (Record, Result) and self.fields_to_export is None:
            return vars(item).items()
        return super().get_serialized_fields(item, *rest, **options)


class JsonLinesExporter(_StrictJson, JsonLinesItemExporter):
    def check_appendable(self, old: IO[bytes]) -> None:
        if not old.read(100).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{"):
            raise RunError("it does not hold JSON Lines. Use -O to replace it")

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None:
        shutil.copyfileobj(old, merged)
        old.seek(-1, 2)
        if old.read() != b"\n":
            merged.write(b"\n")
        shutil.copyfileobj(new, merged)


class JsonExporter(_StrictJson, JsonItemExporter):
    def check_appendable(self, old: IO[bytes]) -> None:
        try:
            is_array = isinstance(json.load(old, object_hook=lambda _: None), list)
        except ValueError:
            is_array = False
        if not is_array:
            raise RunError("it does not hold a JSON array. Use -O to replace it")

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None:
        opened = old.read().rstrip().removesuffix(b"]").rstrip()
        merged.write(opened)
        new.seek(1)
        if not opened.endswith(b"[") and not self.first_item:
            merged.write(b",")
        shutil.copyfileobj(new, merged)
