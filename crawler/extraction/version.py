"""Which code a worker runs."""

from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from ... import formats


@cache
def extractor_version() -> str:
    """Taken from the files, since two checkouts may differ under one version number."""
    digest = blake2b(digest_size=4)
    for file in sorted(Path(formats.__file__).parent.rglob("*.*")):
        if file.suffix in (".py", ".npz"):
            digest.update(file.read_bytes())
    return f"{version('sitesheaf')}+{digest.hexdigest()}"
