"""The chunks of stored records. They are not stored, but cut again by whoever reads the state."""

from collections.abc import Iterator

from ...items import Record
from ...state.corpus import Corpus
from .chunker import Chunker


def chunked_records(corpus: Corpus, since: int | None, size: int | None) -> Iterator[Record]:
    """Without `size`, they are cut as in the latest run, which may be not at all."""
    records, size = corpus.records(since), size or corpus.chunk_size
    if size is None:
        return records
    chunker = Chunker(size, corpus.is_markdown)

    def chunked(record: Record) -> Record:
        record.chunks = chunker.chunks(record)
        return record

    return map(chunked, records)
