"""Read a web page: its blocks, its properties, its links and its flags."""

import re

from ..errors import ErrorCode, ExtractionError
from ..hints import PageFlag
from ..model import Reading
from ..source import Options, Source
from .about.metadata import stated_properties
from .blocks import html_blocks
from .head import Head
from .links import followable_links
from .main_text import main_blocks
from .more import refuse_unexpanded
from .page import parse_page
from .platforms import Platform
from .regions import keep_regions
from .shell import refuse_shell
from .sign_in import SURROUNDINGS, refuse_signed_out

_DIFF_CLASS = re.compile(r"(?:[\w-]*[-_]|u|sbs|split)?diff(?:[-_][\w-]*|table|stat)?")


def read(source: Source, options: Options) -> Reading:
    page = parse_page(source)
    head = Head(page, options.profile)
    properties = stated_properties(head, source)
    links, hints = followable_links(page, with_routes=source.is_rendered)
    platform = head.platform()
    hints.flags = _page_flags(head) | (_platform_flags(head, platform) if platform else 0)
    hints.canonical = page.absolute(head.canonical or None)
    hints.platform = platform.name if platform else ""
    try:
        refuse_shell(page, source)
        refuse_signed_out(page, source)
        if not hints.flags & (PageFlag.VIEW | PageFlag.MISSING):
            refuse_unexpanded(page, source)
        regions = keep_regions(page, options)
        if options.keep == "main" and not options.content_selector:
            blocks = main_blocks(regions, head, options.format)
        else:
            blocks = html_blocks(regions, page)
    except ExtractionError as error:
        # A sign-in page's links are not the links of the page that was asked for.
        if error.code != ErrorCode.LOGIN_REQUIRED:
            error.links, error.hints = links, hints
        raise
    return Reading(blocks, properties, page.warnings, links=links, hints=hints)


def _platform_flags(head: Head, platform: Platform) -> int:
    pages = platform.pages
    kinds = {
        PageFlag.VIEW: pages.views,
        PageFlag.LIST: pages.lists,
        PageFlag.MISSING: pages.missing,
    }
    return sum(flag for flag, selector in kinds.items() if head.select(platform, selector))


def _page_flags(head: Head) -> PageFlag:
    page = head.page
    is_diff = page.classes.matching(_DIFF_CLASS) or page.tree.select_one("del ~ ins, td > ins")
    flags = PageFlag.DIFF if is_diff else PageFlag.NONE
    if "noindex" in " ".join(head.tags.get("robots", ())).lower():
        flags |= PageFlag.NOINDEX
    # Single-page applications answer 200 to everything, and put the real status in this tag.
    if head.first("prerender-status-code") in ("404", "410"):
        flags |= PageFlag.MISSING
    for form in page.tree.select("form"):
        if not form.closest(SURROUNDINGS):
            flags |= PageFlag.FORM
            if any(area.text.strip() for area in form.select("textarea")):
                flags |= PageFlag.EDITOR
    return flags
