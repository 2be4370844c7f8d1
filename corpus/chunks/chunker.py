"""Where in a record a passage lies: its headings, its part, and a URL that opens it."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ...formats.model import Section
from ..markdown import without_links
from ..records import Chunk, Record
from ..store.corpus import Corpus
from ..store.delivered import STALE
from .splitting import Seam, Splitter, Unit, find_blocks, pack

_PAGE = re.compile(r"Page (\d+)")

# A heading's line, with its underline in a Markdown file that has one.
_ONLY_HEADING = re.compile(r".*(?:\n[=-]+)?")
_LONGEST_LABEL = 150


class Place(NamedTuple):
    start: int
    headings: tuple[str, ...]
    part: str | None
    url: str
    # The level of the heading that stands at `start`, or 0 if none does.
    level: int
    starts_part: bool


def find_places(record: Record) -> Iterator[Place]:
    """In order. The first starts at 0, and each lasts until the next starts."""
    address = _address(record)
    marks = sorted((*record.parts, *record.sections), key=lambda mark: mark["start"])
    if not marks or marks[0]["start"] > 0:
        yield Place(0, (), None, address, 0, False)
    above: list[Section] = []
    part = None
    for start, group in groupby(marks, key=lambda mark: max(mark["start"], 0)):
        level, starts_part = 0, False
        for mark in group:
            if "label" in mark:
                part, starts_part = mark["label"], True
                # A section runs on over pages, but not into another slide, sheet or chapter.
                above = above if _PAGE.fullmatch(part) else []
            else:
                level = mark["level"]
                above = [*(section for section in above if section["level"] < level), mark]
        url = address
        if fragment := _fragment(record.type, above, part):
            url = f"{address.partition('#')[0]}#{fragment}"
        titles = tuple(section["title"] for section in above)
        yield Place(start, titles, part, url, level, starts_part)


@dataclass(frozen=True)
class Chunker:
    # The most characters in a chunk's text.
    size: int
    is_markdown: bool

    def chunks(self, record: Record) -> list[Chunk]:
        # A failed record's content is only the `fallback`.
        if record.error and record.change != STALE:
            return []
        placed = list(self._units(record))
        repeats: Counter[str] = Counter()
        chunks = []
        for text, last in pack([unit for unit, _ in placed], self.size):
            # Only headings can come from an earlier place than the last unit's.
            place = placed[last][1]
            name = _hash(record.source, place.headings, text)
            repeats[name] += 1
            name = name if repeats[name] == 1 else _hash(name, repeats[name])
            headings = list(place.headings)
            chunks.append(
                Chunk(id=name, text=text, headings=headings, url=place.url, part=place.part)
            )
        return chunks

    def _units(self, record: Record) -> Iterator[tuple[Unit, Place]]:
        content, places = record.content, list(find_places(record))
        starts = [place.start for place in places]
        # A text file is passed through as it is, whatever the format.
        is_markdown = self.is_markdown and record.type != "text"
        previous, previous_text, previous_end, is_after_heading = None, "", 0, False
        for block in find_blocks(content, is_markdown):
            inside = starts[bisect_right(starts, block.start) : bisect_left(starts, block.end)]
            for start, end in pairwise((block.start, *inside, block.end)):
                text = content[start:end].rstrip()
                if is_markdown and not block.is_code:
                    text = without_links(text).rstrip()
                if not text:
                    continue
                place = places[bisect_right(starts, start) - 1]
                if place is not previous:
                    is_joined = is_after_heading and previous and _is_subsection(place, previous)
                    seam = Seam.AFTER_HEADING if is_joined else Seam.PLACE
                elif is_after_heading:
                    seam = Seam.AFTER_HEADING
                elif block.is_code or _belong_together(previous_text, text):
                    seam = Seam.RELATED_BLOCK
                else:
                    seam = Seam.BLOCK
                gap = "\n" if content[previous_end:start] == "\n" else "\n\n"
                frame = block.opening, block.closing, start == block.start, end == block.end
                for unit in Splitter(text, self.size, *frame).units(seam, gap):
                    yield unit, place
                starts_section = place is not previous and place.level > 0
                is_after_heading = starts_section and bool(_ONLY_HEADING.fullmatch(text))
                previous, previous_text, previous_end = place, text, end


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


def _address(record: Record) -> str:
    if record.url:
        return record.url
    path = Path(record.source)
    return path.as_uri() if path.is_absolute() else record.source


def _fragment(kind: str | None, above: list[Section], part: str | None) -> str | None:
    if kind == "pdf":
        page = _PAGE.fullmatch(part or "")
        return page and f"page={page[1]}"
    anchor = next(filter(None, (section.get("anchor") for section in reversed(above))), None)
    return anchor and quote(anchor, safe="!$&'()*+,;=:@/?", errors="replace")


def _is_subsection(place: Place, parent: Place) -> bool:
    return place.level > parent.level and not place.starts_part


def _belong_together(before: str, after: str) -> bool:
    """A label or an announcement and what follows it, or a block and its indented sequel."""
    is_label = (
        len(before) <= _LONGEST_LABEL and before[-1] not in ".!?。！？" and "\n" not in before
    )
    return is_label or before[-1] in ":：" or after[0] in " \t>"


def _hash(*values: object) -> str:
    return blake2b(json.dumps(values).encode(), digest_size=16).hexdigest()
