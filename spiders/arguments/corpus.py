"""Arguments of the spiders that give records."""

from hashlib import blake2b
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from .common import CommaList, Size
from .text import TextArguments


class CorpusArguments(TextArguments):
    include: CommaList = Field([], description="Globs on the path; only these are read")
    exclude: CommaList = Field([], description="Globs on the path; these are never read")
    max_document_size: Size = Field(100_000_000, description="Bytes, or 100MB")
    state: Path | None = Field(None, description="A folder that remembers runs")
    emit: Literal["all", "changes"] = Field("all", description="changes leaves out the unchanged")

    def plan(self, starts: list[str]) -> str:
        """Equal for commands that do the same work. No secret goes into it."""
        terms = self.model_dump(exclude={"url", "urls", "headers", "password", "state", "emit"})
        return blake2b(ascii((starts, terms)).encode(), digest_size=12).hexdigest()

    @field_validator("state", mode="before")
    @classmethod
    def _state_folder(cls, given: object) -> Path:
        if not str(given).strip():
            raise ValueError("it is empty; name a folder, or leave the argument out")
        return Path(str(given)).expanduser().absolute()
