"""Read plain text as it is."""

import re

from ..model import Reading, Verbatim
from ..properties import named_properties
from ..source import Options, Source
from ..text.decoding import decoded

_LONGEST_TITLE = 300
_LONGEST_ABSTRACT = 2000
# Opening lines with no letter or digit, such as the rule above a title.
_RULES = re.compile(r"\A[\W_]*\n")


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded(source.data, source.charset)
    text = re.sub("\r\n?", "\n", text)
    opening = _RULES.sub("", text.lstrip()[: 5 * _LONGEST_ABSTRACT]).lstrip()
    title = opening.partition("\n")[0]
    paragraphs = [part for part in re.split(r"\n\s*\n", opening) if part]
    # A title that stands alone, perhaps underlined, is not the first paragraph.
    if len(paragraphs) > 1 and not re.search(r"\w", paragraphs[0].removeprefix(title)):
        del paragraphs[0]
    properties = opening_properties(title.lstrip("# "), "".join(paragraphs[:1]))
    return Reading([Verbatim(text)], properties | named_properties(source.name), warnings)


def opening_properties(title: str, paragraph: str) -> dict[str, object]:
    return {"title": title[:_LONGEST_TITLE], "abstract": paragraph[:_LONGEST_ABSTRACT]}
