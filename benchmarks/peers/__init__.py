"""Other tools, each installed from PyPI into an environment of its own."""

import subprocess
import sys
from pathlib import Path

_REQUIREMENTS = {
    "trafilatura": ["scrapy==2.19.0", "trafilatura==2.4.0"],
    "crawl4ai": ["crawl4ai==0.9.5"],
    "scrapling": ["scrapling[all]==0.5"],
    "liteparse": ["liteparse==2.18.0"],
    "pymupdf4llm": ["pymupdf4llm==2.2"],
    # The release 0.2.0, from this project's own history.
    "release": [f"sitesheaf @ git+{Path(__file__).parents[2].as_uri()}@0f2d8e3"],
    "pdf-scorer": ["apted", "lxml", "rapidfuzz"],
    "pdf-producers": [
        *("fpdf2", "openpyxl", "pdfminer.six", "playwright"),
        *("python-docx", "reportlab", "typst", "weasyprint"),
    ],
    "xberg": ["xberg==1.3.9"],
    "markitdown": ["markitdown[all]==0.1.10"],
}


def script(file_name: str, python: object = sys.executable) -> list[object]:
    """Return the command that runs one of this folder's scripts."""
    return [python, "-P", Path(__file__).with_name(file_name)]


def peer(name: str, file_name: str) -> list[object]:
    """Return the command that runs one of this folder's scripts with that peer."""
    return script(file_name, python_with(name))


def python_with(name: str) -> Path:
    """Install those requirements into an environment of their own, and return its Python."""
    environment = Path("~/.cache/sitesheaf-peers").expanduser() / name
    uv = Path(sys.executable).with_name("uv")
    if not environment.exists():
        subprocess.run([uv, "venv", "-q", "-p", sys.executable, environment], check=True)
    install = [uv, "pip", "install", "-q", "--compile-bytecode", "-p", environment]
    subprocess.run([*install, *_REQUIREMENTS[name]], check=True)
    return environment / "bin" / "python"
