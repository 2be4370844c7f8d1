"""The outside programs that sitesheaf uses, and the command that installs each."""

import sys
from typing import NamedTuple


class Package(NamedTuple):
    apt: str
    brew: str


TESSERACT = Package("tesseract-ocr", "tesseract")
CHROMIUM = Package("chromium", "--cask google-chrome")


def language_pack(code: str) -> Package:
    return Package(f"tesseract-ocr-{code.lower().replace('_', '-')}", "tesseract-lang")


def install_command(package: Package) -> str:
    is_mac = sys.platform == "darwin"
    return f"brew install {package.brew}" if is_mac else f"sudo apt install {package.apt}"
