"""Score `load` on a corpus of real documents.

    python -m benchmarks.documents CORPUS [--floor 116]

CORPUS holds `manifest.jsonl`, `files/` and its own scorer, `score.py`.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from sitesheaf.formats import ExtractionError, load


def predict(corpus: Path, entry: dict[str, str], format: str) -> dict[str, object]:
    options = {name: entry.get(name) for name in ("password", "ocr_language")}
    try:
        document = load(corpus / "files" / entry["file"], format=format, **options)
    except ExtractionError as error:
        print(f"ERROR {entry['file']}: {error}")
        return {"file": entry["file"]}
    return {"file": entry["file"], "content": document.content, "properties": document.properties}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--format", default="text")
    parser.add_argument("--floor", type=int, default=0, help="fail below this, or on any property")
    arguments = parser.parse_args()
    manifest = arguments.corpus / "manifest.jsonl"
    with NamedTemporaryFile("w") as predictions:
        for line in manifest.read_text().splitlines():
            prediction = predict(arguments.corpus, json.loads(line), arguments.format)
            print(json.dumps(prediction), file=predictions, flush=True)
        command = [sys.executable, arguments.corpus / "score.py", manifest, predictions.name]
        scores = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    print(scores, end="")
    right, stated, passed = re.findall(r"properties (\d+)/(\d+)\nTOTAL +(\d+)", scores)[0]
    if arguments.floor and (int(passed) < arguments.floor or right != stated):
        sys.exit(f"Below the floor of {arguments.floor} files and all properties.")


if __name__ == "__main__":
    main()
