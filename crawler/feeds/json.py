"""JSON and JSON Lines feeds."""

import json
import re
import shutil
from typing import IO, Any

from scrapy.exporters import JsonItemExporter, JsonLinesItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from ...formats.characters import well_formed
from ..errors import RunError

# JSON allows these in a string, but many readers of lines take them for a line's end.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


class _Encoder(ScrapyJSONEncoder):
    def encode(self, o: Any) -> str:
        text = super().encode(o)
        if text.isascii():
            return text
        return _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", well_formed(text))


class JsonLinesExporter(JsonLinesItemExporter):
    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self.encoder = _Encoder(allow_nan=False, **self._kwargs)

    def check_appendable(self, old: IO[bytes]) -> None:
        if not old.read(100).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{"):
            raise RunError("it does not hold JSON Lines. Use -O to replace it")

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None:
        shutil.copyfileobj(old, merged)
        old.seek(-1, 2)
        if old.read() != b"\n":
            merged.write(b"\n")
        shutil.copyfileobj(new, merged)


class JsonExporter(JsonItemExporter):
    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self.encoder = _Encoder(allow_nan=False, **self._kwargs)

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
