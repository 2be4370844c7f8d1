"""Pages with what is known of their true text."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from sitesheaf.formats.source import Source

FOLDS = 5
KINDS = ("article", "collection", "documentation", "forum", "listing", "product", "service")
# The other data sets keep a page's bytes as they were saved, in any encoding.
_IN_UTF8 = ("wcxb", "aeb", "made")


@dataclass
class LabelledPage:
    id: str
    dataset: str
    url: str
    html: bytes
    # The whole text; or passages that it must have, and must not.
    truth: str
    wanted: Sequence[str] = ()
    unwanted: Sequence[str] = ()
    # One of KINDS, if known.
    kind: str = ""

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or self.id).removeprefix("www.")

    @property
    def fold(self) -> int:
        return zlib.crc32(self.host.encode()) % FOLDS

    @property
    def source(self) -> Source:
        charset = "utf-8" if self.dataset in _IN_UTF8 else ""
        return Source(self.html, url=self.url, media_type="text/html", charset=charset)


def web_pages(folder: Path) -> Iterator[LabelledPage]:
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            html = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
            truth = row.get("text", ""), row.get("with", ()), row.get("without", ())
            kind = row.get("page_type") or row["dataset"].partition("-")[2]
            yield LabelledPage(row["id"], row["dataset"], row["url"] or "", html, *truth, kind)
