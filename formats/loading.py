"""Route bytes to the reader of their type and render what it finds."""

import os
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from .detection import detect
from .errors import ExtractionError
from .kinds import TYPES
from .model import Document, Reading
from .properties import complete_properties
from .render import render
from .source import Format, Keep, Options, Source

# Each module has `read(source, options) -> Reading`, and is imported only when its type turns up.
READERS = {"html": ".html.reader", "pdf": ".pdf.reader"}
_CHOICES = {"keep": get_args(Keep), "format": get_args(Format), "type": TYPES}


def load(file: str | os.PathLike[str] | bytes, **options: Any) -> Document:
    """Read a path or bytes. The keywords are the text spiders' arguments of the same names."""
    checked = _check(options)
    is_bytes = isinstance(file, bytes | bytearray | memoryview)
    return read(Source(bytes(file)) if is_bytes else open_file(Path(file)), checked)


def open_file(path: Path) -> Source:
    try:
        return Source(path.read_bytes(), name=path.name, modified=int(path.stat().st_mtime))
    except OSError as error:
        raise file_error(path, error) from error


def file_error(path: Path, error: OSError) -> ExtractionError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return ExtractionError("not_found", f"There is no file {path}. Check the path.")
    return ExtractionError("unreadable", f"Cannot read {path}: {error.strerror}.")


def read(source: Source, options: Options) -> Document:
    if not source.data:
        raise ExtractionError("corrupt", "It is empty (0 bytes). Get an intact copy.")
    kind = options.type or detect(source)
    try:
        reading = _run_reader(kind, source, options)
    except ExtractionError as error:
        error.type = kind if kind in TYPES else None
        raise
    content, parts = render(reading.blocks, options.format)
    if not content.strip():
        reading.warnings.append("It holds no text.")
    properties = complete_properties(reading.properties, source)
    return Document(kind, content, parts, properties, reading.warnings, reading.links)


def _run_reader(kind: str, source: Source, options: Options) -> Reading:
    if kind not in READERS:
        raise ExtractionError("unsupported_type", f"sitesheaf has no reader for {kind} files.")
    reader = import_module(READERS[kind], __package__)
    try:
        return reader.read(source, options)
    except (ExtractionError, MemoryError):
        raise
    except RecursionError as error:
        raise ExtractionError("too_large", "It is nested too deeply to read.") from error
    except Exception as error:
        # Format libraries report damage with exceptions of every kind.
        cause = str(error)[:200] or type(error).__name__
        message = f"It is damaged or cut short, and cannot be read as {kind} ({cause})."
        raise ExtractionError("corrupt", f"{message} Get an intact copy.") from error


def _check(options: dict[str, Any]) -> Options:
    known = [option.name for option in fields(Options)]
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name not in known:
            raise ExtractionError("bad_option", f"No option {name}. Use {', '.join(known)}.")
        if name in _CHOICES:
            given[name] = str(value).lower()
            if given[name] not in _CHOICES[name]:
                choices = ", ".join(_CHOICES[name])
                raise ExtractionError("bad_option", f"{name} is one of {choices}, not {value!r}.")
    return Options(**given)
