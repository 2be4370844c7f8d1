"""Score the tables of generated documents: python -m benchmarks.tables [FIRST_SEED]

It needs Chromium, LibreOffice, groff, Ghostscript and pdfLaTeX with its recommended fonts. Without
the font Carlito, Calc's columns are wider, and the last ones spill onto a page of their own.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sitesheaf.formats import load

from ..peers import python_with
from .scoring import score

USED = "chromium reportlab fpdf typst groff writer calc typesetter".split()
# These producers, and the other kinds of table, were first scored once the rules were written.
KEPT_ASIDE = ["weasyprint", "latex"]
SETS = {
    "Eight producers": (400, USED),
    "Two producers kept aside": (160, KEPT_ASIDE),
    "Two kinds kept aside": (160, [*USED, "--other-kinds"]),
}


def main(work: Path, first_seed: str = "100000") -> None:
    python = python_with("pdf-producers")
    for number, (name, (count, words)) in enumerate(SETS.items()):
        folder = work / str(number)
        command = [python, "-m", "benchmarks.tables.producers", folder, first_seed, count, *words]
        subprocess.run(list(map(str, command)), check=True)
        truths = {path: json.loads(path.read_text()) for path in folder.glob("*.json")}
        scores = [
            score(load(path.with_suffix(".pdf"), format="markdown", ocr="never").content, truth)
            for path, truth in truths.items()
            # Calc prints nothing of a document that has no table.
            if any(truth.values())
        ]
        rows = sum(each.right for each in scores) / sum(each.rows for each in scores)
        whole = sum(not each.misses for each in scores) / len(scores)
        print(f"{name:26} {len(scores)} documents: rows {rows:.4f}, whole {whole:.3f}")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
