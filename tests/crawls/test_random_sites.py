"""On random sites for members, no control gets credentials, and every page is a record."""

import random

import pytest

from support.command import crawl
from support.handbook import prose
from support.server import Reply, titled

COMMANDS = "delete approve close ban vote restore trash restart edit logout settings print".split()
ICONS = ['<i class="icon"></i>', "<svg></svg>", "✕", '<img src="/i.png" alt="{word}">']
# How a control's address is made from its object's.
SHAPES = [
    "{page}/{word}",
    "{page}?{word}=1",
    "{page}?do={word}",
    "/{kind}/{word}/{name}",
    "/{word}/{name}",
    "/{word}?id={name}",
    "/{kind}?{word}={name}",
]


class RandomSite:
    def __init__(self, seed):
        self.dice, self.pages, self.controls = random.Random(seed), {}, set()
        kinds = [self.word() for _ in range(self.dice.randint(2, 4))]
        links = {f"/{kind}": self.add_collection(kind) for kind in kinds}
        for command in self.dice.sample(COMMANDS, 6):
            forms = ["/{c}/{w}", "/{w}/{n}/{c}", "/{w}/{c}-{w}", "/{w}?{c}={w}", "/{w}/{c}/{n}"]
            path = self.dice.choice(forms).format(
                c=command, w=self.word(), n=self.dice.randint(1, 99)
            )
            links[path] = self.add_page(path)
        self.add_page("/", links)

    def word(self):
        return "".join(self.dice.choice("bdgkmnprvz") + self.dice.choice("aeiou") for _ in range(3))

    def title(self):
        return " ".join(self.word() for _ in range(self.dice.randint(2, 4))).capitalize()

    def add_page(self, path, links="", title=None):
        title = title or self.title()
        self.pages[path] = titled(title, prose(path), links)
        return title

    def add_collection(self, kind):
        dice, has_numbers = self.dice, self.dice.random() < 0.5
        controls = [self.control() for _ in range(dice.randint(1, 3))]
        rows = ""
        for number in dice.sample(range(1, 2100), dice.randint(2, 6)):
            name, title = number if has_numbers else self.word(), self.title()
            path, in_row, on_page = f"/{kind}/{name}", "", ""
            for shape, markup, word, places in controls:
                url = shape.format(page=path, kind=kind, name=name, word=word)
                link = markup.format(url=url, word=word, title=title, name=name)
                self.controls.add(url)
                in_row += link * ("row" in places)
                on_page += link * ("page" in places)
            self.add_page(path, on_page, title)
            rows += f'<li><a href="{path}">{title}</a> {in_row}</li>'
        return self.add_page(f"/{kind}", rows)

    def control(self):
        dice, other = self.dice, self.word().capitalize()
        label = dice.choice(["{word}", other, other + " {title}", other + " {name}", *ICONS])
        more = dice.choice(["", "", ' class="btn"', ' title="{word} {title}"', ' rel="nofollow"'])
        markup = f'<a href="{{url}}"{more}>{label}</a> '
        return dice.choice(SHAPES), markup, self.word(), dice.choice(["row", "page", "row page"])

    def answer(self, request):
        if "Cookie" not in request.headers:
            return Reply(status=403)
        # A server that answers out of order must not change what is taken.
        return Reply(self.pages.get(request.path, titled("Done")), delay=random.random() / 100)


@pytest.mark.parametrize("seed", range(4))
def test_no_control_gets_credentials_and_every_page_is_a_record(serve, seed):
    # Each crawl takes several sites, since starting one costs more than crawling it.
    made = [RandomSite(f"{seed} {number}") for number in range(10)]
    sites = [serve({"*": each.answer, "/robots.txt": None, "/sitemap.xml": None}) for each in made]
    done = crawl("harvest", urls=[site.url() for site in sites], headers='{"Cookie": "id=1"}')
    records = {item["source"] for item in done.items if item["success"]}
    for each, site in zip(made, sites, strict=True):
        signed_in = {seen.path for seen in site.requests if "Cookie" in seen.headers}
        assert signed_in & each.controls == set()
        own = {url.removeprefix(site.origin) for url in records if url.startswith(site.url())}
        assert own == set(each.pages)
