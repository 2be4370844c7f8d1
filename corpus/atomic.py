"""Replace a file in one step, so that a reader gets the old one or the new one, never a part."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[IO[bytes]]:
    """Yield a draft to write to, which replaces `path` and takes its mode if the block succeeds."""
    draft = draft or path.with_name(f".{path.name[:200]}.draft")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # A killed run may have left one.
        draft.unlink(missing_ok=True)
        with draft.open("xb+") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
