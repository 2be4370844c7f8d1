"""Read files in one process: python read_files.py TOOL FILE…"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress


def reader(tool: str) -> Callable[[str], object]:
    if tool == "markitdown":
        from markitdown import MarkItDown

        return MarkItDown().convert_local
    if tool == "xberg":
        import asyncio

        import xberg

        loop, plain = (
            asyncio.new_event_loop(),
            xberg.ExtractionConfig(use_cache=False, disable_ocr=True),
        )

        async def extract(path: str) -> object:
            return await xberg.extract(xberg.ExtractInput(kind="uri", uri=path), plain)

        return lambda path: loop.run_until_complete(extract(path))
    if tool == "openpyxl":
        from openpyxl import load_workbook

        return lambda path: [*load_workbook(path, read_only=True, data_only=True).active.values]
    from sitesheaf.formats import load

    # As the peers, it leaves the pictures of text inside PDFs unread.
    return lambda path: load(path, ocr="never")


read, succeeded = reader(sys.argv[1]), 0
for path in sys.argv[2:]:
    # Some of the files are encrypted, and each tool has formats that it lacks.
    with suppress(Exception):
        succeeded += read(path) is not None
least_share = 0.5 if sys.argv[1] in ("markitdown", "xberg") else 0.9
# xberg's threads sometimes crash while Python shuts down, after every file has been read.
os._exit(succeeded < least_share * len(sys.argv[2:]))
