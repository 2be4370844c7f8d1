"""The outside programs that sitesheaf uses, and the command that installs each."""

import sys
from typing import NamedTuple


class Package(NamedTuple):
    apt: str
    brew: str


TESSERACT = Package("tesseract-ocr", "tesseract")
CHROMIUM = Package("chromium", "--cask google-chrome")
# Debian names a script's package by four letters, which for the others are its first four.
_SCRIPTS = {
    "Armenian": "armn",
    "Canadian": "cans",
    "Cyrillic": "cyrl",
    "Greek": "grek",
    "Gujarati": "gujr",
    "Gurmukhi": "guru",
    "Japanese": "jpan",
    "Kannada": "knda",
    "Khmer": "khmr",
    "Lao": "laoo",
    "Latin": "latn",
    "Malayalam": "mlym",
    "Myanmar": "mymr",
    "Oriya": "orya",
    "Syriac": "syrc",
    "Tamil": "taml",
    "Tibetan": "tibt",
}


def language_pack(code: str) -> Package:
    """Return the package for a language such as `chi_sim`, or a script such as `script/Latin`."""
    name = code.removeprefix("script/")
    if name != code or (name[:1].isupper() and not name.isupper() and len(name) > 3):
        script, _, variant = name.partition("_")
        name = f"script-{_SCRIPTS.get(script, script[:4])}{'-vert' * (variant == 'vert')}"
    return Package(f"tesseract-ocr-{name.lower().replace('_', '-')}", "tesseract-lang")


def install_command(package: Package) -> str:
    is_mac = sys.platform == "darwin"
    return f"brew install {package.brew}" if is_mac else f"sudo apt install {package.apt}"
