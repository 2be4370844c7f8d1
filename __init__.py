"""Turn a website, the documents it links to, and local files into clean text and metadata."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .corpus.calls import records
    from .corpus.errors import RunError
    from .corpus.records import Chunk, Record, Result
    from .corpus.search.calls import index, search
    from .corpus.search.hits import Hit
    from .crawler.cli.calls import files, harvest
    from .formats import Document, ExtractionError, load

__all__ = [
    "Chunk",
    "Document",
    "ExtractionError",
    "Hit",
    "Record",
    "Result",
    "RunError",
    "files",
    "harvest",
    "index",
    "load",
    "records",
    "search",
]

# Every worker and command imports this package, so each name is imported when it is first used.
_MODULES = {
    **dict.fromkeys(("files", "harvest"), ".crawler.cli.calls"),
    "records": ".corpus.calls",
    **dict.fromkeys(("index", "search"), ".corpus.search.calls"),
    "RunError": ".corpus.errors",
    **dict.fromkeys(("Chunk", "Record", "Result"), ".corpus.records"),
    "Hit": ".corpus.search.hits",
    **dict.fromkeys(("Document", "ExtractionError", "load"), ".formats"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
