"""What, besides its bytes, decides a document's text."""

from dataclasses import asdict
from hashlib import blake2b

from ...formats.readers import readers
from ...formats.source import Options


class ReadingVersions:
    """A stored text may be used again while the version of its type is the same."""

    def __init__(self, options: Options, for_pages: object = None) -> None:
        """`for_pages` is whatever else bears on web pages alone, such as rendering."""
        # Even a hash of the password would let it be guessed.
        self._options = asdict(options) | {"password": None}
        self._for_pages = for_pages
        self._by_type: dict[str | None, str] = {}

    def of(self, kind: str | None) -> str:
        if kind not in self._by_type:
            reader = readers().get(kind or "")
            # What no reader could read may be for one that has been installed since.
            code = reader.full_version() if reader else sorted(readers())
            terms = self._options, code, self._for_pages if kind == "html" else None
            self._by_type[kind] = blake2b(ascii(terms).encode(), digest_size=12).hexdigest()
        return self._by_type[kind]
