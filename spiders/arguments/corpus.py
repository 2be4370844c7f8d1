"""Arguments of the spiders that give records."""

from hashlib import blake2b
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from .common import CommaList, Duration, Size
from .text import TextArguments


class CorpusArguments(TextArguments):
    include: CommaList = Field([], description="Globs on the path and query; only these are read")
    exclude: CommaList = Field([], description="Globs on the path and query; these are never read")
    max_document_size: Size = Field(100_000_000, description="Bytes, or 100MB")
    state: Path | None = Field(None, description="A folder that remembers runs")
    emit: Literal["all", "changes"] = Field("all", description="changes leaves out the unchanged")
    accept_changes: bool = Field(False, description="true: deliver what would be held back")
    stale_after: Duration = Field(
        30 * 86_400, description="How long a healthy site's record may be stale, as in 7d"
    )
    chunk_size: int | None = Field(
        None, ge=1, description="Fill chunks, each with at most this many characters"
    )

    def plan(self, starts: list[str]) -> str:
        """Equal for commands that do the same work. No secret goes into it."""
        secrets = {name for name, field in type(self).model_fields.items() if not field.repr}
        # These bear only on what is delivered, so a run may be resumed with other values.
        for_delivery = {"state", "emit", "accept_changes", "stale_after", "chunk_size"}
        terms = self.model_dump(exclude={"urls", *secrets, *for_delivery})
        return blake2b(ascii((starts, terms)).encode(), digest_size=12).hexdigest()

    @field_validator("state", mode="before")
    @classmethod
    def _state_folder(cls, given: object) -> Path:
        if not str(given).strip():
            raise ValueError("it is empty; name a folder, or leave the argument out")
        return Path(str(given)).expanduser().absolute()
