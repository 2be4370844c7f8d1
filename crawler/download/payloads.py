"""Bytes on their way to a worker. Workers import this module, so it imports no Scrapy."""

from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Self

from ...formats import loading
from ...formats.source import Source


@dataclass(frozen=True)
class Spooled:
    path: str
    size: int
    sha256: str
    is_temporary: bool = True

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        return cls(path, len(data), sha256(data).hexdigest())


@dataclass(frozen=True)
class Payload:
    """A Source whose bytes may still be on disk."""

    source: Source
    spooled: Spooled | None = None

    @property
    def size(self) -> int:
        return self.spooled.size if self.spooled else len(self.source.data)

    @property
    def sha256(self) -> str:
        return self.spooled.sha256 if self.spooled else sha256(self.source.data).hexdigest()

    def open(self) -> Source:
        if self.spooled is None:
            return self.source
        return replace(self.source, data=loading.open_file(Path(self.spooled.path)).data)

    def head(self, size: int) -> bytes:
        if self.spooled is None:
            return self.source.data[:size]
        with Path(self.spooled.path).open("rb") as file:
            return file.read(size)

    def discard(self) -> None:
        if self.spooled and self.spooled.is_temporary:
            Path(self.spooled.path).unlink(missing_ok=True)
