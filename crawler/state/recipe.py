"""What, besides its bytes, decides a document's text."""

from dataclasses import asdict
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from ... import formats
from ...formats.source import Options

_LIBRARIES = ("turbohtml", "pypdfium2", "python-calamine", "office-oxide")


def recipe(options: Options) -> str:
    """Taken from the extractor's own files, so that no one has to remember to raise a number."""
    # Even a hash of the password would let it be guessed.
    terms = asdict(options) | {"password": None}
    digest = blake2b(repr((terms, list(map(version, _LIBRARIES)))).encode(), digest_size=12)
    for file in sorted(Path(formats.__file__).parent.rglob("*.*")):
        if "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()
