"""Stored documents are read again only if their reader's version is raised, so this reminds you."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path

import pytest

from sitesheaf import formats
from sitesheaf.formats import load
from sitesheaf.formats.readers import readers
from support.documents import SAMPLES

# By type: the reader's version, and a hash of what that version makes of the samples.
READINGS = {
    "csv": (1, "d79dc425494d"),
    "epub": (1, "9099ea06ec73"),
    "excel": (1, "a5c6202f9ced"),
    "html": (1, "182912cefe2b"),
    "markdown": (1, "9bbe1dc30d1b"),
    "odp": (1, "478b7f447add"),
    "ods": (1, "28f64abecd94"),
    "odt": (1, "2e4dc37afa4d"),
    "pdf": (1, "39015a49d2d5"),
    "ppt": (1, "84cc9f87842d"),
    "pptx": (1, "d29dce4ba57a"),
    "rtf": (1, "674eb0d572d7"),
    "text": (1, "460e5d374382"),
    "word": (1, "800d6e512a08"),
    "xml": (1, "cb2880d09b23"),
}
MODEL = Path(formats.__file__).parent / "html" / "main" / "weights.npz"


@pytest.fixture(scope="module")
def hashes():
    found = defaultdict(hashlib.sha256)
    found["html"].update(MODEL.read_bytes())
    folders = (SAMPLES, SAMPLES / "generated", SAMPLES / "shown", SAMPLES / "pdf")
    for path in sorted(path for folder in folders for path in folder.glob("*.*")):
        if path.name in ("README.md", "cases.jsonl") or path.name.startswith("manual-"):
            continue
        # What OCR gives depends on the installed Tesseract.
        try:
            document = load(path, format="markdown", ocr="never", password="anchor")
        except formats.ExtractionError:
            continue
        said = document.content, document.sections, document.properties["title"]
        found[document.type].update(json.dumps(said).encode())
    return {kind: digest.hexdigest()[:12] for kind, digest in found.items()}


def test_a_reader_whose_text_has_changed_has_a_new_version(hashes):
    now = {kind: (readers()[kind].version, digest) for kind, digest in hashes.items()}
    assert now == READINGS, (
        "If a released reader now gives another text, raise its version in formats/readers.py. "
        "Then, or after adding a sample, update READINGS."
    )
