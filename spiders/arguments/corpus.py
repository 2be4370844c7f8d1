"""Arguments of the spiders that give records."""

from pydantic import Field

from .common import CommaList, Size
from .text import TextArguments


class CorpusArguments(TextArguments):
    include: CommaList = Field([], description="Globs on the path; only these are read")
    exclude: CommaList = Field([], description="Globs on the path; these are never read")
    max_document_size: Size = Field(100_000_000, description="Bytes, or 100MB")
