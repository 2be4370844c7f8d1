"""No value on a command line is silently ignored because another follows it."""

from pathlib import Path

import pytest

from support.command import sitesheaf
from support.server import page


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("harvest URL --login @hush --login @b", "argument login"),
        ("fetch URL --user-agent hush --user_agent=b", "argument user_agent"),
        ("fetch URL -a password=hush --password b", "argument password"),
        ("harvest URL --accept-changes --accept-changes false", "argument accept_changes"),
        ("crawl harvest -a url=URL -a login=@hush -a login=@b", "argument login"),
        ("crawl fetch -a url=URL -a url=URLb", "argument url"),
        ("search state tides --limit 1 --limit 2", "--limit"),
    ],
)
def test_two_values_for_one_argument_are_refused(serve, line, name):
    site = serve()
    done = sitesheaf(*line.replace("URL", site.url()).split())
    assert (done.status, site.requests) == (2, [])
    assert f"{name} is given twice" in done.stderr
    assert "hush" not in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "harvest URL --exclude /a -a exclude=/b --keep all --keep all -L INFO -L ERROR",
        "crawl harvest -a url=URL -a exclude=/a -a exclude=/b -a keep=all -a keep=all",
    ],
)
def test_a_list_may_come_in_parts_and_a_value_may_be_repeated(serve, line):
    site = serve({"/": page("Home", "/a", "/b", "/c")} | {f"/{x}": page(x) for x in "abc"})
    done = sitesheaf(*line.replace("URL", site.url()).split())
    assert (done.status, sorted(done.by_path)) == (0, ["/", "/c"])


def test_an_ordinary_spider_gets_the_last_value_as_from_scrapy():
    Path("scrapy.cfg").write_text("[settings]\ndefault = own\n")
    Path("own.py").write_text(
        "import scrapy\nSPIDER_MODULES = ['own']\n"
        "class Own(scrapy.Spider):\n"
        "    name = 'own'\n"
        "    async def start(self):\n"
        "        yield {'word': self.word}\n"
    )
    done = sitesheaf("crawl", "own", "-a", "word=a", "-a", "word=b", "-O", "-:jsonl")
    assert (done.status, done.items) == (0, [{"word": "b"}])
