"""Read a web page."""

from ..errors import ExtractionError
from ..model import Reading
from ..source import Options, Source
from .blocks import html_blocks
from .links import followable_links
from .metadata import stated_properties
from .page import parse_page
from .regions import keep_regions
from .shell import could_be_shell, is_placeholder


def read(source: Source, options: Options) -> Reading:
    page = parse_page(source)
    properties = stated_properties(page, source)
    links = followable_links(page)
    scripted = options.refuse_shells and could_be_shell(page)
    try:
        regions = keep_regions(page, options)
        if scripted and is_placeholder(page.tree.text):
            raise ExtractionError(
                "missing_dependency",
                "The page is empty until its scripts run, and sitesheaf has no browser. "
                "Pass render=never to take it as it is.",
            )
        blocks = html_blocks(regions, page)
    except ExtractionError as error:
        error.links = links
        raise
    return Reading(blocks, properties, links=links)
