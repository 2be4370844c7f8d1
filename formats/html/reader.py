"""Read a web page: its blocks, its properties, its links and its flags."""

from ..errors import ErrorCode, ExtractionError
from ..hints import PageFlag
from ..model import Reading
from ..source import Options, Source
from .about.metadata import stated_properties
from .blocks import html_blocks
from .head import Head
from .links import followable_links
from .main_text import main_blocks
from .page import parse_page
from .regions import keep_regions
from .shell import refuse_shell
from .sign_in import SURROUNDINGS, refuse_signed_out

_PLATFORM_FLAGS = {
    PageFlag.TOOL: """body.mediawiki.ns-special, body.mediawiki.action-edit,
        body.mediawiki.action-history, body.mediawiki.action-info,
        .dokuwiki.mode_edit, .dokuwiki.mode_revisions, .dokuwiki.mode_diff, .dokuwiki.mode_search,
        body.search.search-results, body.search.search-no-results, body.wp-admin""",
    # WordPress, then Ghost.
    PageFlag.ARCHIVE: """body.archive.category, body.archive.tag, body.archive.author,
        body.archive.date, body.blog.paged, body.attachment.attachment-template-default,
        body.tag-template, body.author-template""",
    PageFlag.MISSING: "body.error404, .dokuwiki.notFound, body.mediawiki .noarticletext",
}


def read(source: Source, options: Options) -> Reading:
    page = parse_page(source)
    head = Head(page)
    properties = stated_properties(head, source)
    links, hints = followable_links(page, with_routes=source.is_rendered)
    hints.flags, hints.canonical = _page_flags(head), page.absolute(head.canonical or None)
    try:
        refuse_shell(page, source)
        refuse_signed_out(page, source)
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


def _page_flags(head: Head) -> PageFlag:
    flags = PageFlag.NONE
    for flag, selectors in _PLATFORM_FLAGS.items():
        if head.page.classes.select(selectors):
            flags |= flag
    if "noindex" in " ".join(head.tags.get("robots", ())).lower():
        flags |= PageFlag.NOINDEX
    # Single-page applications answer 200 to everything, and put the real status in this tag.
    if head.first("prerender-status-code") in ("404", "410"):
        flags |= PageFlag.MISSING
    for form in head.page.tree.select("form"):
        if not form.closest(SURROUNDINGS):
            flags |= PageFlag.FORM
            if any(area.text.strip() for area in form.select("textarea")):
                flags |= PageFlag.EDITOR
    return flags
