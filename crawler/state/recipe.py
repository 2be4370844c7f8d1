"""What, besides its bytes, decides a document's text."""

from dataclasses import asdict
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from ... import formats
from ...formats.source import Options

_LIBRARIES = ("turbohtml", "pypdfium2", "python-calamine", "office-oxide")


def recipe(options: Options, rendering: object) -> str:
    # Even a hash of the password would let it be guessed.
    terms = asdict(options) | {"password": None}, rendering, [*map(version, _LIBRARIES)]
    return blake2b(ascii((terms, extractor_version())).encode(), digest_size=12).hexdigest()


@cache
def extractor_version() -> str:
    """Taken from the extractor's own files, so that no one has to remember to raise a number."""
    digest = blake2b(digest_size=4)
    for file in sorted(Path(formats.__file__).parent.rglob("*.*")):
        if file.suffix in (".py", ".npz"):
            digest.update(file.read_bytes())
    return f"{version('sitesheaf')}+{digest.hexdigest()}"
