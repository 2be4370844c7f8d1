"""Read a web page."""

from ..errors import ErrorCode, ExtractionError
from ..model import Reading
from ..source import Options, Source
from .about.metadata import stated_properties
from .blocks import html_blocks
from .head import Head
from .links import followable_links
from .main_text import main_blocks
from .page import parse_page
from .page_signs import canonical_url, page_signs
from .regions import keep_regions
from .shell import refuse_shell
from .sign_in import refuse_signed_out


def read(source: Source, options: Options) -> Reading:
    page = parse_page(source)
    head = Head(page)
    properties = stated_properties(head, source)
    links, hints = followable_links(page, with_routes=source.is_rendered)
    hints.flags, hints.canonical = page_signs(head), canonical_url(head)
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
