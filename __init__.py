"""Turn a website, the documents it links to, and local files into clean text and metadata."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .crawler.calls.running import files, harvest
    from .crawler.calls.stored import records, search
    from .crawler.errors import RunError
    from .crawler.items import Chunk, Record
    from .crawler.outputs.search.searcher import Hit
    from .formats import Document, ExtractionError, load

__all__ = [
    "Chunk",
    "Document",
    "ExtractionError",
    "Hit",
    "Record",
    "RunError",
    "files",
    "harvest",
    "load",
    "records",
    "search",
]

# Every worker and command imports this package, so each name is imported when it is first used.
_MODULES = {
    **dict.fromkeys(("files", "harvest"), ".crawler.calls.running"),
    **dict.fromkeys(("records", "search"), ".crawler.calls.stored"),
    "RunError": ".crawler.errors",
    **dict.fromkeys(("Chunk", "Record"), ".crawler.items"),
    "Hit": ".crawler.outputs.search.searcher",
    **dict.fromkeys(("Document", "ExtractionError", "load"), ".formats"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
