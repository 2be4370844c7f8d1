"""Write PDFs as Markdown, and the CPU seconds that each took as `costs.json`.

python read_pdfs.py TOOL OUTPUT_FOLDER PDF…
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from time import process_time


def reader(tool: str) -> Callable[[Path], str]:
    if tool == "liteparse":
        from liteparse import LiteParse

        parser = LiteParse(output_format="markdown", ocr_enabled=False, quiet=True)
        return lambda path: parser.parse(str(path)).text
    if tool == "pymupdf4llm":
        import pymupdf4llm

        return lambda path: pymupdf4llm.to_markdown(str(path), use_ocr=False)
    if tool == "tesseract":
        return plain_tesseract
    if tool == "without-ocr":
        return without_ocr
    from sitesheaf.formats import load

    return lambda path: load(path, format="markdown").content


def without_ocr(path: Path) -> str:
    """Return our text on the peers' terms. A file that only OCR can read has none."""
    from sitesheaf.formats import load
    from sitesheaf.formats.errors import ExtractionError

    try:
        return load(path, format="markdown", ocr="never").content
    except ExtractionError as error:
        if error.code != "ocr_required":
            raise
        return ""


def plain_tesseract(path: Path) -> str:
    """Return the text of a scan's first picture, read at its own size and on one thread."""
    import pypdfium2
    import pytesseract

    os.environ["OMP_THREAD_LIMIT"] = "1"
    picture = next(pypdfium2.PdfDocument(path)[0].get_objects()).get_bitmap().to_pil()
    picture.format = "PPM"
    return pytesseract.image_to_string(picture)


def children_time() -> float:
    return os.times().children_user + os.times().children_system


read, folder, paths = reader(sys.argv[1]), Path(sys.argv[2]), [*map(Path, sys.argv[3:])]
# Imports and models are loaded once for any number of files.
read(paths[0])
costs = {}
for path in paths:
    own, children = process_time(), children_time()
    text = read(path)
    costs[path.name] = {"own": process_time() - own, "ocr": children_time() - children}
    (folder / f"{path.stem}.md").write_text(text, "utf-8")
(folder / "costs.json").write_text(json.dumps(costs))
