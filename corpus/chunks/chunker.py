"""Cut a record into chunks, each with its citation. The state does not store them."""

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

from ...formats.containers.members import SEPARATOR
from ...formats.model import Section
from ..markdown import without_links
from ..records import Chunk, Record, has_markdown, has_text
from ..urls import member_address
from .splitting import Seam, Splitter, Unit, find_blocks, pack

# The types whose parts are pages: the nth part is page n.
_PAGED_TYPES = ("pdf", "image")

# A heading's line, with its underline in a Markdown file that has one.
_ONLY_HEADING = re.compile(r".*(?:\n[=-]+)?")
_LONGEST_LABEL = 150


class Citation(NamedTuple):
    """Where in a record a passage lies: its headings, its part, and a URL that opens there."""

    start: int
    headings: tuple[str, ...]
    part: str | None
    url: str
    # The level of the heading that stands at `start`, or 0 if none does.
    level: int
    starts_part: bool


def citations(record: Record) -> Iterator[Citation]:
    """Yield the citations in order. Each applies from its `start` to the next one's."""
    address = _address(record)
    boundaries = sorted((*record.parts, *record.sections), key=lambda boundary: boundary["start"])
    if not boundaries or boundaries[0]["start"] > 0:
        yield Citation(0, (), None, address, 0, False)
    above: list[Section] = []
    part, part_number = None, 0
    for start, group in groupby(boundaries, key=lambda boundary: max(boundary["start"], 0)):
        level, starts_part = 0, False
        for boundary in group:
            if "label" in boundary:
                part, part_number, starts_part = boundary["label"], part_number + 1, True
                # A section runs on over pages, but not into another slide, sheet or chapter.
                above = above if record.type in _PAGED_TYPES else []
            else:
                level = boundary["level"]
                above = [*(section for section in above if section["level"] < level), boundary]
        url = address
        # A member's fragment is its name, and the container has neither its pages nor its ids.
        if not record.container and (fragment := _fragment(record.type, above, part_number)):
            url = f"{address.partition('#')[0]}#{fragment}"
        titles = tuple(section["title"] for section in above)
        yield Citation(start, titles, part, url, level, starts_part)


@dataclass(frozen=True)
class Chunker:
    # The most characters in a chunk's text.
    size: int
    is_markdown: bool

    def chunks(self, record: Record) -> list[Chunk]:
        if not has_text(record):
            return []
        cited = list(self._units(record))
        repeats: Counter[str] = Counter()
        chunks = []
        for text, last in pack([unit for unit, _ in cited], self.size):
            # A chunk may start with its parent section's heading, so cite its last unit.
            citation = cited[last][1]
            name = _hash(record.source, citation.headings, text)
            repeats[name] += 1
            name = name if repeats[name] == 1 else _hash(name, repeats[name])
            headings = list(citation.headings)
            chunks.append(
                Chunk(id=name, text=text, headings=headings, url=citation.url, part=citation.part)
            )
        return chunks

    def _units(self, record: Record) -> Iterator[tuple[Unit, Citation]]:
        content, all_citations = record.content, list(citations(record))
        starts = [citation.start for citation in all_citations]
        is_markdown = has_markdown(record, self.is_markdown)
        previous, previous_text, previous_end, is_after_heading = None, "", 0, False
        for block in find_blocks(content, is_markdown):
            inside = starts[bisect_right(starts, block.start) : bisect_left(starts, block.end)]
            for start, end in pairwise((block.start, *inside, block.end)):
                text = content[start:end].rstrip()
                if is_markdown and not block.is_code:
                    text = without_links(text).rstrip()
                if not text:
                    continue
                citation = all_citations[bisect_right(starts, start) - 1]
                if citation is not previous:
                    is_joined = is_after_heading and previous and _is_subsection(citation, previous)
                    seam = Seam.AFTER_HEADING if is_joined else Seam.SECTION
                elif is_after_heading:
                    seam = Seam.AFTER_HEADING
                elif block.is_code or _belong_together(previous_text, text):
                    seam = Seam.RELATED_BLOCK
                else:
                    seam = Seam.BLOCK
                gap = "\n" if content[previous_end:start] == "\n" else "\n\n"
                frame = block.opening, block.closing, start == block.start, end == block.end
                for unit in Splitter(text, self.size, *frame).units(seam, gap):
                    yield unit, citation
                starts_section = citation is not previous and citation.level > 0
                is_after_heading = starts_section and bool(_ONLY_HEADING.fullmatch(text))
                previous, previous_text, previous_end = citation, text, end


def _address(record: Record) -> str:
    if record.url:
        return record.url
    if record.container and record.file_path and Path(record.file_path).is_absolute():
        name = record.source.removeprefix(record.file_path + SEPARATOR)
        return member_address(Path(record.file_path).as_uri(), name)
    path = Path(record.source)
    return path.as_uri() if path.is_absolute() else record.source


def _fragment(kind: str | None, above: list[Section], part_number: int) -> str | None:
    if kind == "pdf":
        return f"page={part_number}" if part_number else None
    anchor = next(filter(None, (section.get("anchor") for section in reversed(above))), None)
    return anchor and quote(anchor, safe="!$&'()*+,;=:@/?", errors="replace")


def _is_subsection(citation: Citation, parent: Citation) -> bool:
    return citation.level > parent.level and not citation.starts_part


def _belong_together(before: str, after: str) -> bool:
    """True for a label or an announcement and what follows, or a block and its indented sequel."""
    is_label = (
        len(before) <= _LONGEST_LABEL and before[-1] not in ".!?。！？" and "\n" not in before
    )
    return is_label or before[-1] in ":：" or after[0] in " \t>"


def _hash(*values: object) -> str:
    return blake2b(json.dumps(values).encode(), digest_size=16).hexdigest()
