"""Score the headings, tables and reading order of PDFs, and measure the CPU time of a page.

    python -m benchmarks.pdf DATA [--peers] [--scans] [--floor 0.915 0.97]

DATA holds `pdfs/`, `truth/` and its own scorer, `score.py`. With both `--scans` and `--peers`,
the scans are also read by plain Tesseract and by the release 0.2.0.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pypdfium2

from .peers import peer, python_with, script

_PEERS = ("liteparse", "pymupdf4llm")
_OURS = script("read_pdfs.py")
_SCAN_DPI = 200
_FILES_A_TURN = 26


class Result(NamedTuple):
    scores: dict
    # For each file, the CPU seconds of the reader itself and those of Tesseract.
    costs: dict[str, dict[str, float]]


def run(commands: dict[str, list[object]], paths: list[Path], data: Path) -> dict[str, Result]:
    """Run each tool. They take turns, so that a slow spell of the machine falls on all alike."""
    costs: dict[str, dict] = {tool: {} for tool in commands}
    with TemporaryDirectory() as work:
        for start in range(0, len(paths), _FILES_A_TURN):
            for tool, command in commands.items():
                (folder := Path(work, tool)).mkdir(exist_ok=True)
                _output(*command, tool, folder, *paths[start : start + _FILES_A_TURN])
                costs[tool] |= json.loads((folder / "costs.json").read_text())
        score = python_with("pdf-scorer"), data / "score.py", data
        return {
            tool: Result(json.loads(_output(*score, Path(work, tool))), costs[tool])
            for tool in commands
        }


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


def compare_scans(paths: list[Path], data: Path, with_peers: bool) -> None:
    commands = {"sitesheaf": _OURS}
    if with_peers:
        commands |= {"release": peer("release", "read_pdfs.py"), "tesseract": _OURS}
    with TemporaryDirectory() as folder:
        scans = [rasterised(path, Path(folder)) for path in paths]
        results = run(commands, scans, data)
        seconds = {tool: seconds_a_page(result, scans) for tool, result in results.items()}
    print(f"{len(scans)} pages as scans at {_SCAN_DPI} dpi")
    for tool, result in results.items():
        print(f"{tool:12} {structure(result)} {seconds[tool]:.2f} s CPU a page")
    if with_peers:
        print(f"sitesheaf over the release: {seconds['sitesheaf'] / seconds['release']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", action="store_true", help="also run the other tools")
    parser.add_argument("--scans", action="store_true", help="also read DP-Bench through OCR")
    parser.add_argument("--floor", type=float, nargs=2, metavar=("DP_BENCH", "ICDAR"))
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    paths = sorted((data / "pdfs").glob("*.pdf"))
    peers = {name: peer(name, "read_pdfs.py") for name in _PEERS if arguments.peers}
    like_peers = {"without-ocr": _OURS} if peers else {}
    results = run({"sitesheaf": _OURS, **like_peers, **peers}, paths, data)
    ours = results["sitesheaf"]
    # The peers run without OCR, so the files that we gave to Tesseract are timed for no one.
    text_only = [path for path in paths if not ours.costs[path.name]["ocr"]]
    print(f"{len(text_only)} of {len(paths)} files need no OCR")
    for name, result in results.items():
        icdar, seconds = result.scores["icdar"]["f1"], seconds_a_page(result, text_only)
        print(f"{name:12} {structure(result)} icdar {icdar:.3f} {seconds:.4f} s CPU a text page")
    print(f"with OCR     {seconds_a_page(ours, paths):.4f} s CPU a page")
    if arguments.scans:
        compare_scans([path for path in paths if path.name[:3] == "dp-"], data, arguments.peers)
    found = ours.scores["overall"], ours.scores["icdar"]["f1"]
    if arguments.floor and any(map(float.__lt__, found, arguments.floor)):
        sys.exit("Below the floors of {} on DP-Bench and {} on ICDAR.".format(*arguments.floor))


if __name__ == "__main__":
    main()
