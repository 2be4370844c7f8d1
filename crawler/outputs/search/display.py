"""Hits as lines for a terminal."""

import re
from collections.abc import Iterator

from .searcher import Hit

# Harvested text must not be able to steer the terminal, or to reorder a citation.
_STEERING = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_INDENT = "    "


def hit_lines(hits: list[Hit]) -> Iterator[str]:
    for number, hit in enumerate(hits, start=1):
        if number > 1:
            yield ""
        trail = dict.fromkeys(filter(None, (hit["title"], *hit["headings"], hit["part"])))
        lines = [f"[{number}] {' › '.join(trail)}", _INDENT + hit["url"], ""]
        lines += [_INDENT + line for line in hit["text"].splitlines()]
        yield from (_STEERING.sub("", line).rstrip() for line in lines)
