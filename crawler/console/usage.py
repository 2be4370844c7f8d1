"""What `sitesheaf` says when the words name no command."""

from collections.abc import Mapping

from scrapy.commands import ScrapyCommand

from ...formats.errors import suggest
from .catalog import module_names

# Commands of other names come last.
_GROUPS = {
    "Build a corpus": ("harvest", "files"),
    "Use it": ("export", "search", "report", "mcp"),
    "Read single URLs": ("fetch", "extract", "links", "metadata"),
}


def overview(commands: Mapping[str, ScrapyCommand]) -> str:
    grouped = {name for names in _GROUPS.values() for name in names}
    groups = _GROUPS | {"More": sorted(commands.keys() - grouped, key=lambda n: (n == "crawl", n))}
    lines = [
        "sitesheaf turns websites, their documents and local files into clean text and metadata.",
        "",
        "usage: sitesheaf COMMAND [options]",
    ]
    for title, names in groups.items():
        lines += ["", f"{title}:"]
        for name in filter(commands.__contains__, names):
            lines.append(f"  {name:9} {commands[name].short_desc()}")
            if example := getattr(commands[name], "example", None):
                lines.append(f"{'':14}{example}")
    lines += ["", "See also `sitesheaf COMMAND --help` and `sitesheaf --version`."]
    return "\n".join(lines)


def unknown_command(word: str, commands: Mapping[str, ScrapyCommand]) -> str:
    if word in module_names("scrapy.commands"):
        return f"sitesheaf: {word} is one of Scrapy's commands; run `scrapy {word}`."
    if word.startswith("-"):
        problem = "name a command first, as in `sitesheaf harvest URL`"
    elif "." in word or "/" in word:
        problem = "name a command first: `harvest` for a site, or `files` for local files"
    else:
        problem = f"no command is called {word}; {suggest(word, commands)}"
    return f"sitesheaf: {problem}\nSee `sitesheaf --help`."
