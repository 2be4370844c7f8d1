"""Compare what the readers make of the samples with the texts in tests/samples/texts.

Stored documents are read again only if their reader's version is raised. So when a text changes,
raise the version in formats/readers.py, and then regenerate the texts:

    UPDATE_TEXTS=1 pytest tests/formats/test_versions.py

If you changed the sample and not the reader, delete the sample's text before you regenerate.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from sitesheaf import formats
from sitesheaf.formats import load
from sitesheaf.formats.readers import readers
from support.documents import SAMPLES

TEXTS = SAMPLES / "texts"
MODEL = Path(formats.__file__).parent / "html" / "main" / "weights.npz"
NAMES = sorted(
    path.relative_to(SAMPLES).as_posix()
    for folder in (SAMPLES, SAMPLES / "generated", SAMPLES / "shown", SAMPLES / "pdf")
    for path in folder.glob("*.*")
    if path.name not in ("README.md", "cases.jsonl") and not path.name.startswith("manual-")
)
REGENERATE = "regenerate with UPDATE_TEXTS=1 pytest tests/formats/test_versions.py"


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_gives_its_stored_text(name):
    # What OCR gives depends on the installed Tesseract.
    document = load(SAMPLES / name, format="markdown", ocr="never", password="anchor")
    lines = [
        f"title: {document.properties['title']}",
        *(f"section: {json.dumps(section, ensure_ascii=False)}" for section in document.sections),
        "",
        document.content,
    ]
    check_stored(name, document.type, "\n".join(lines) + "\n")


def test_the_main_text_model_has_its_stored_hash():
    """New weights change the text of web pages, whether or not a sample shows it."""
    check_stored(MODEL.name, "html", f"sha256: {hashlib.sha256(MODEL.read_bytes()).hexdigest()}\n")


def test_every_stored_text_has_a_sample():
    stored = {path.relative_to(TEXTS).as_posix() for path in TEXTS.rglob("*.txt")}
    assert stored - {f"{name}.txt" for name in (*NAMES, MODEL.name)} == set()


def check_stored(name, kind, text):
    """Compare the text with its file, whose first line names the reader and its version."""
    path = TEXTS / f"{name}.txt"
    current = f"reader: {kind} {readers()[kind].version}\n{text}"
    stored = path.read_bytes().decode() if path.exists() else ""
    if stored:
        first_line, _, stored_text = stored.partition("\n")
        _, stored_kind, stored_version = first_line.split()
        if readers()[stored_kind].version <= int(stored_version):
            assert (kind, readers()[kind].version) == (stored_kind, int(stored_version))
            assert text == stored_text, (
                f"Version {stored_version} of the {kind} reader gave another text for {name}. "
                f"Raise the reader's version in formats/readers.py, then {REGENERATE}"
            )
            return
    if os.environ.get("UPDATE_TEXTS") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(current.encode())
    else:
        assert current == stored, f"{name} has no text for this version of its reader: {REGENERATE}"
