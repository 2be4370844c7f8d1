"""Read a saved page, in Safari's format or in MHTML: the main resource, then its frames."""

import plistlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .. import loading
from ..errors import ErrorCode, ExtractionError, damaged
from ..html import reader as html
from ..html.head import Head
from ..html.page import parse_page
from ..model import Reading, Verbatim
from ..source import Options, Source
from .mime import header, parse_message, root_of, source_of, subparts


def read(source: Source, options: Options) -> Reading:
    is_safaris = source.data.lstrip().startswith((b"bplist", b"<?xml"))
    main, *frames = _safari_resources(source.data) if is_safaris else _mime_resources(source.data)
    if "html" not in main.media_type:
        document = loading.read(main, Options(format=options.format, ocr=options.ocr))
        return Reading(
            [Verbatim(document.content, sections=document.sections)], dict(document.properties)
        )
    reading = html.read(main, options)
    # Away from its site, a saved page is known by its whole title.
    if whole_title := Head(parse_page(main)).title:
        reading.properties["title"] = whole_title
    if options.keep == "all" and not options.content_selector:
        for frame in frames:
            if "html" in frame.media_type:
                reading.blocks += html.read(frame, options).blocks
    # A harvest follows the links of the site, not those of a page that someone once saved.
    reading.links = []
    return reading


def _safari_resources(data: bytes) -> Iterator[Source]:
    archive = plistlib.loads(data)
    if not isinstance(archive, dict) or "WebMainResource" not in archive:
        raise ExtractionError(
            ErrorCode.UNSUPPORTED_TYPE, "It is a property list, not a web archive."
        )
    return _with_frames(archive)


def _with_frames(archive: dict[str, Any]) -> Iterator[Source]:
    resource = archive["WebMainResource"]
    yield Source(
        resource.get("WebResourceData", b""),
        url=resource.get("WebResourceURL", ""),
        media_type=resource.get("WebResourceMIMEType", "text/html"),
        charset=resource.get("WebResourceTextEncodingName", ""),
    )
    for frame in archive.get("WebSubframeArchives", ()):
        yield from _with_frames(frame)


def _mime_resources(data: bytes) -> Iterator[Source]:
    root = message = parse_message(data)
    while subparts(root):
        is_alternative = root.get_content_subtype() == "alternative"
        root = subparts(root)[-1] if is_alternative else root_of(root)
    if root.get_content_maintype() == "multipart" or not message.keys():
        raise damaged("a saved page", "its parts cannot be found")
    for part in (root, *(part for part in message.walk() if part is not root)):
        # Word and Excel name the folder in which the page was saved, which is no address.
        location = header(part, "Content-Location")
        url = location if location.startswith(("http://", "https://")) else ""
        yield replace(source_of(part), name="", url=url)
