"""Put data into the page, in blocks that its script unpacks when it needs them."""

import gzip
import json
from base64 import b64encode

from markupsafe import Markup

# Small enough to unpack at a click, and large enough to compress well.
_BLOCK_SIZE = 300_000
# Below this, compressing would save little, and the file could no longer be searched with grep.
_LEAST_COMPRESSED = 200_000


class Blocks:
    """The details of each record, in their order."""

    def __init__(self) -> None:
        self._packed: list[Markup] = []
        self._open: dict[int, str] = {}
        self._open_size = 0

    def add(self, number: int, details: object) -> int:
        """Returns the number of the block that it is in."""
        if self._open_size > _BLOCK_SIZE:
            self._close()
        self._open[number] = _json(details)
        self._open_size += len(self._open[number])
        return len(self._packed)

    def finish(self) -> list[Markup]:
        self._close()
        return self._packed

    def _close(self) -> None:
        members = ",".join(f'"{number}":{details}' for number, details in self._open.items())
        self._packed.append(_packed_text(f"{{{members}}}"))
        self._open, self._open_size = {}, 0


def packed(value: object) -> Markup:
    return _packed_text(_json(value))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _packed_text(text: str) -> Markup:
    """Neither form holds a `<`, so harvested text cannot end the element that it is in."""
    if len(text) < _LEAST_COMPRESSED:
        return Markup(text.replace("<", "\\u003c"))
    return Markup(b64encode(gzip.compress(text.encode("utf-8", "replace"), 4, mtime=0)).decode())
