"""Score the headings, tables and reading order of PDFs, and measure the CPU time of a page.

    python -m benchmarks.pdf DATA [--peers] [--scans] [--floor 0.905 0.93]

DATA holds `pdfs/`, `truth/` and its own scorer, `score.py`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pypdfium2

from .peers import peer

_PEERS = ("liteparse", "pymupdf4llm")
_OURS = [sys.executable, "-P", Path(__file__).with_name("peers") / "read_pdfs.py"]
_SCAN_DPI = 200


class Result(NamedTuple):
    scores: dict
    # For each file, the CPU seconds of the reader itself and those of Tesseract.
    costs: dict[str, dict[str, float]]


def run(command: list[object], tool: str, paths: list[Path], data: Path) -> Result:
    with TemporaryDirectory() as folder:
        _output(*command, tool, folder, *paths)
        costs = json.loads(Path(folder, "costs.json").read_text())
        python = peer("pdf-scorer", "read_pdfs.py")[0]
        return Result(json.loads(_output(python, data / "score.py", data, folder)), costs)


def _output(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout


def rasterised(path: Path, folder: Path) -> Path:
    picture = pypdfium2.PdfDocument(path)[0].render(_SCAN_DPI / 72, grayscale=True).to_pil()
    picture.save(folder / path.name, resolution=_SCAN_DPI, quality=90)
    return folder / path.name


def seconds_a_page(result: Result, paths: list[Path]) -> float:
    seconds = sum(sum(result.costs[path.name].values()) for path in paths)
    return seconds / sum(len(pypdfium2.PdfDocument(path)) for path in paths)


def structure(result: Result) -> str:
    names = ("overall", "reading_order", "tables", "headings")
    return " ".join(f"{name} {result.scores[name]:.3f}" for name in names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", action="store_true", help="also run " + " and ".join(_PEERS))
    parser.add_argument("--scans", action="store_true", help="also read DP-Bench through OCR")
    parser.add_argument("--floor", type=float, nargs=2, metavar=("DP_BENCH", "ICDAR"))
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    paths = sorted((data / "pdfs").glob("*.pdf"))
    ours = run(_OURS, "sitesheaf", paths, data)
    results = {"sitesheaf": ours}
    for name in _PEERS if arguments.peers else ():
        results[name] = run(peer(name, "read_pdfs.py"), name, paths, data)
    # The peers run without OCR, so the files that we gave to Tesseract are timed for no one.
    text_only = [path for path in paths if not ours.costs[path.name]["ocr"]]
    print(f"{len(text_only)} of {len(paths)} files need no OCR")
    for name, result in results.items():
        icdar, seconds = result.scores["icdar"]["f1"], seconds_a_page(result, text_only)
        print(f"{name:12} {structure(result)} icdar {icdar:.3f} {seconds:.4f} s CPU a text page")
    print(f"with OCR     {seconds_a_page(ours, paths):.4f} s CPU a page")
    if arguments.scans:
        with TemporaryDirectory() as folder:
            scans = [rasterised(path, Path(folder)) for path in paths if path.name[:3] == "dp-"]
            result = run(_OURS, "sitesheaf", scans, data)
            print(
                f"scans        {structure(result)} {seconds_a_page(result, scans):.1f} s CPU a page"
            )
    found = ours.scores["overall"], ours.scores["icdar"]["f1"]
    if arguments.floor and any(map(float.__lt__, found, arguments.floor)):
        sys.exit("Below the floors of {} on DP-Bench and {} on ICDAR.".format(*arguments.floor))


if __name__ == "__main__":
    main()
