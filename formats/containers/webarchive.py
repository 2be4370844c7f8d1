"""Safari's web archives: the main resource, then its frames."""

import plistlib
from typing import Any

from .. import loading
from ..errors import ErrorCode, ExtractionError
from ..html import reader as html
from ..html.head import Head
from ..html.page import parse_page
from ..model import Reading, Verbatim
from ..source import Options, Source


def read(source: Source, options: Options) -> Reading:
    archive = plistlib.loads(source.data)
    if not isinstance(archive, dict) or "WebMainResource" not in archive:
        raise ExtractionError(
            ErrorCode.UNSUPPORTED_TYPE, "It is a property list, not a web archive."
        )
    reading = _read_archive(archive, options)
    # A harvest follows the links of the site, not those of a page that someone once saved.
    reading.links = []
    return reading


def _read_archive(archive: dict[str, Any], options: Options) -> Reading:
    main = _resource(archive)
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
        for frame in archive.get("WebSubframeArchives", ()):
            if "html" in _resource(frame).media_type:
                reading.blocks += _read_archive(frame, options).blocks
    return reading


def _resource(archive: dict[str, Any]) -> Source:
    resource = archive["WebMainResource"]
    return Source(
        resource.get("WebResourceData", b""),
        url=resource.get("WebResourceURL", ""),
        media_type=resource.get("WebResourceMIMEType", "text/html"),
        charset=resource.get("WebResourceTextEncodingName", ""),
    )
