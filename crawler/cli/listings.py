"""What `sitesheaf --help` says of each command.

It stands here, and not in the commands and spiders, so that the help needs to import none of them.
"""

from collections.abc import Mapping
from typing import NamedTuple

_BUILD, _USE, _READ, _MORE = "Build a corpus", "Use it", "Read single URLs", "More"


class Listing(NamedTuple):
    summary: str
    # What follows the command's name in an example. None if it has no example.
    example: str | None = None
    group: str = _MORE


LISTINGS = {
    "harvest": Listing(
        "A whole site and the documents it links to",
        "https://example.com/ --state state -O corpus.jsonl",
        _BUILD,
    ),
    "files": Listing(
        "Local files: one, a folder with all below it, or a glob",
        "documents -O documents.xlsx",
        _BUILD,
    ),
    "explain": Listing(
        "Show what became of each URL pattern, or of one URL, and why",
        "state https://example.com/fees",
        _BUILD,
    ),
    "export": Listing(
        "Write a corpus as a feed or as Markdown files, with no network",
        "state --since 1d -O changes.jsonl",
        _USE,
    ),
    "diff": Listing("Print what was added, edited and removed", "state --since 7d", _USE),
    "search": Listing(
        "Find the passages that answer a question, each with its citation",
        'state "What does a mooring cost?"',
        _USE,
    ),
    "index": Listing(
        "Build the search index now, so that searches go by meaning too", "state", _USE
    ),
    "report": Listing(
        "Write one HTML file with the verdict, edits, broken links and text",
        "state -o report.html",
        _USE,
    ),
    "mcp": Listing(
        "Serve a corpus to an assistant, over MCP on standard input and output", "state", _USE
    ),
    "fetch": Listing(
        "The text of a URL: a page, or a document of any supported type",
        "https://example.com/files/byelaws.docx",
        _READ,
    ),
    "extract": Listing(
        "The elements of a page that match a CSS selector or an XPath expression",
        "https://example.com/visiting.html --selector td",
        _READ,
    ),
    "links": Listing(
        "The links of a page, outside its navigation, header and footer",
        "https://example.com/ -O links.csv",
        _READ,
    ),
    "metadata": Listing(
        "What a page says about itself: title, description, Open Graph, canonical URL",
        "https://example.com/ https://example.com/tides.html",
        _READ,
    ),
    "doctor": Listing("Show which outside programs are present, and how to install the rest", ""),
    "schedule": Listing("Run the jobs of a TOML file at their times", "jobs.toml --once"),
    "crawl": Listing(
        "Run any spider, yours too, as Scrapy does",
        "harvest -a url=https://example.com/ -O corpus.jsonl",
    ),
}


class ListedCommand:
    """Gives a command the summary that is listed under its module's name."""

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def listing(self) -> Listing:
        return LISTINGS[self.name]

    def short_desc(self) -> str:
        return self.listing.summary


def example_line(name: str, listing: Listing) -> str | None:
    return None if listing.example is None else f"sitesheaf {name} {listing.example}".rstrip()


def overview(listings: Mapping[str, Listing]) -> str:
    """Return the text of `sitesheaf --help`."""
    lines = [
        "sitesheaf turns websites, their documents and local files into clean text and metadata.",
        "",
        "usage: sitesheaf COMMAND [options]",
    ]
    for group in (_BUILD, _USE, _READ, _MORE):
        lines += ["", f"{group}:"]
        for name, listing in listings.items():
            if listing.group == group:
                lines.append(f"  {name:9} {listing.summary}")
                if example := example_line(name, listing):
                    lines.append(f"{'':14}{example}")
    lines += ["", "See also `sitesheaf COMMAND --help` and `sitesheaf --version`."]
    return "\n".join(lines)
