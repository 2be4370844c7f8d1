"""Check the options, route bytes to the reader of their type, and render what it finds."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from .containers.archives import GZIP_SIGNATURE, gunzip
from .containers.bundles import packing_of
from .detection import HEAD_SIZE, detect, sniff
from .errors import ErrorCode, ExtractionError, damaged, suggest
from .model import Block, Container, Document, Paragraph
from .properties import Properties, checked_overrides, complete_properties, modified_at
from .readers import readers
from .render import render
from .source import Format, Keep, Ocr, Options, Source

_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE)
_INTERRUPTIONS = (KeyboardInterrupt, SystemExit, GeneratorExit)
_CHOICES = {"keep": get_args(Keep), "format": get_args(Format), "ocr": get_args(Ocr)}


def load(file: str | os.PathLike[str] | bytes, **options: Any) -> Document:
    """Read a path or bytes. The keywords are the text spiders' arguments of the same names."""
    checked = _checked_options(options)
    is_bytes = isinstance(file, bytes | bytearray | memoryview)
    return read(Source(bytes(file)) if is_bytes else _file_source(Path(file)), checked)


def _file_source(path: Path) -> Source:
    try:
        status = path.stat()
        # A pipe can be read only once.
        data = None if path.is_file() else path.read_bytes()
    except OSError as error:
        raise file_error(path, error) from error
    source = Source(data or b"", name=path.name, modified=int(status.st_mtime))
    return replace(source, path=str(path)) if data is None else source


def with_data(source: Source) -> Source:
    """Return the source with its bytes, loading them if they are still in a file."""
    if not source.path:
        return source
    try:
        return replace(source, data=Path(source.path).read_bytes(), path="")
    except OSError as error:
        raise file_error(Path(source.path), error) from error


def is_archive(source: Source) -> bool:
    """True for a zip, a tar or a mailbox, which is read as a stream."""
    try:
        return packing_of(source) is not None
    except OSError as error:
        raise file_error(Path(source.path), error) from error


def file_error(path: Path, error: OSError) -> ExtractionError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return ExtractionError(ErrorCode.NOT_FOUND, f"There is no file {path}. Check the path.")
    return ExtractionError(ErrorCode.UNREADABLE, f"Cannot read {path}: {error.strerror}.")


def read(source: Source, options: Options) -> Document:
    if options.type in (None, "archive") and source.path and is_archive(source):
        kind = "archive"
    else:
        source = without_gzip(with_data(source), options)
        with explained(None):
            kind = options.type or detect(source, options.password)
    if kind not in readers():
        raise ExtractionError(
            ErrorCode.UNSUPPORTED_TYPE, "It is packed again and again. Unpack it."
        )
    with explained(kind):
        reading = readers()[kind].function()(source, options)
        members = reading.members or [member.name for member in reading.attachments]
        listing = _listing("Members:" if kind == "archive" else "Attachments:", members)
        content, parts, sections = render([*reading.blocks, *listing], options.format)
    if not (content.strip() or kind == "archive"):
        reading.warnings.append("It holds no text.")
    properties = complete_properties(reading.properties, source)
    properties.update(options.properties)  # pyright: ignore[reportArgumentType, reportCallIssue]
    return Document(
        kind,
        content,
        parts,
        properties,
        warnings=reading.warnings,
        links=reading.links,
        is_partial=reading.is_partial,
        sections=sections,
        modified_at=modified_at(reading.properties),
        hints=reading.hints,
        members=members,
        attachments=reading.attachments,
    )


def without_gzip(source: Source, options: Options) -> Source:
    """Unpack a gzipped file, unless it is an archive that is read as a stream."""
    # A server may pack again a file that is packed already.
    for _ in range(2):
        if not source.data.startswith(GZIP_SIGNATURE) or (not options.type and is_archive(source)):
            break
        name = source.name.removesuffix(".gz")
        source = replace(source, data=gunzip(source.data), name=name, media_type="")
    if not source.data:
        raise ExtractionError(ErrorCode.CORRUPT, "It is empty (0 bytes). Get an intact copy.")
    return source


def _listing(label: str, names: list[str]) -> list[Block]:
    items = [Paragraph(name, (Container("-"),)) for name in names]
    return [Paragraph(label), *items] if names else []


def read_properties(source: Source) -> Properties:
    """Return a document's properties, without running OCR."""
    with explained(None):
        kind = detect(source) if sniff(source.data[:HEAD_SIZE], "") == "document" else None
        if kind == "pdf":
            from .pdf.reader import stated_properties

            return complete_properties(stated_properties(source), source)
    if kind in ("image", "archive"):
        return complete_properties({}, source)
    try:
        return read(source, Options(ocr="never")).properties
    except ExtractionError as error:
        if error.code != ErrorCode.OCR_REQUIRED:
            raise
        return complete_properties({}, source)


@contextmanager
def explained(kind: str | None) -> Iterator[None]:
    """Turn whatever a reader raises into an ExtractionError that has the type."""
    try:
        try:
            yield
        except (ExtractionError, MemoryError, ImportError, *_INTERRUPTIONS):
            raise
        except RecursionError as error:
            raise ExtractionError(
                ErrorCode.TOO_LARGE, "It is nested too deeply to read."
            ) from error
        except BaseException as error:
            if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
                message = f"It could not be read here: {error.strerror}. Try again later."
                raise ExtractionError(ErrorCode.UNREADABLE, message) from error
            # Format libraries report damage with exceptions of every kind, Rust's panics too.
            raise damaged(kind or "a document", error) from error
    except ExtractionError as error:
        error.type = kind
        raise


def checked_option(name: str, value: Any) -> Any:
    """Validate one of the `Options`, and return it in its usual spelling. Raises ValueError."""
    if name == "properties":
        return checked_overrides(value)
    if name == "ocr_language":
        return _checked_languages(str(value))
    if name.endswith("_selector"):
        from .html.page import check_selector

        check_selector(value)
    elif choices := tuple(readers()) if name == "type" else _CHOICES.get(name):
        value = str(value).strip().lower()
        if value not in choices:
            raise ValueError(f"{value!r} is not valid; {suggest(value, choices)}")
    return value


def _checked_languages(given: str) -> str:
    codes = re.split(r"\s*[+,]\s*", given.strip())
    if not all(re.fullmatch(r"[A-Za-z]\w{2,}(?:/\w+)?", code, re.A) for code in codes):
        raise ValueError("write Tesseract's three-letter codes, such as eng or deu+eng")
    return "+".join(code.lower() if len(code) == 3 else code for code in codes)


def _checked_options(given: dict[str, Any]) -> Options:
    # A profile comes from a harvest's `platform`.
    known, checked = [option.name for option in fields(Options) if option.name != "profile"], {}
    for name, value in given.items():
        if value is None:
            continue
        if name not in known:
            message = f"No option {name}. Use {', '.join(known)}."
            raise ExtractionError(ErrorCode.BAD_OPTION, message)
        try:
            checked[name] = checked_option(name, value)
        except ValueError as error:
            raise ExtractionError(ErrorCode.BAD_OPTION, f"{name}: {error}") from None
    return Options(**checked)
