"""Made-up manuals and plain sites, where everything but the navigation is content.

The labelled web pages are mostly news, shops and blogs. Without these, the network would drop
what documentation is made of: tables of contents, signatures, link lists and very short pages.
"""

import random
import re
from collections.abc import Callable, Iterator
from html import unescape

from sitesheaf.formats.html.main.lexicon import CONCEPT_OF_WORD

from .pages import LabelledPage

_SECTION_NAMES = """section sect1 sect2 chapter refentry refsect1 contents memitem memdoc block
description details summary body text docblock method member paragraph""".split()
_CONTENT_NAMES = """content contents main main-content body document page-content doc-content
article markdown-body text page book chapter sect1""".split()
_BAR_NAMES = """navheader navfooter nav navigation navbar header related breadcrumbs breadcrumb top
topnav menu tabs navpath toolbar pager prev-next nav-panel""".split()
_SIDE_NAMES = (
    "sidebar sphinxsidebar side-nav menu leftnav nav toc-sidebar navigation sidemenu".split()
)
_FOOT_NAMES = "footer foot copyright legal bottom page-footer colophon".split()
_STEPS = ["Prev Up Home Next", "Previous Next Contents Index", "index modules next previous"]
_MENUS = [
    "Home About Documentation Download Support Search",
    "Overview Package Class Tree Index Help",
]
_TOOLS = ["Edit this page", "View source", "Report an issue", "Print", "Search", "Back to top"]
_AFTERWORDS = [
    [word for word, meaning in CONCEPT_OF_WORD.items() if meaning == concept and word.isalpha()]
    for concept in ("~share", "~legal", "~tags", "~source", "~subscribe")
]


def synthetic_pages(count: int, words: list[str]) -> Iterator[LabelledPage]:
    """`words` are drawn from at random, so that the text has the statistics of real text."""
    for number in range(count):
        html, content = _Author(random.Random(number), words).page()
        truth = unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</(?:p|h\d|li|d[td])>", "\n", content)))
        yield LabelledPage(
            f"made-{number}", "made", f"http://{number}.localhost/", html.encode(), truth
        )


class _Author:
    def __init__(self, dice: random.Random, words: list[str]) -> None:
        self.words = words
        self.dice, self.pick = dice, dice.choice
        self.naming = self.pick([0, 0.4, 0.9, 0.9])
        self.familiarity = self.pick([0, 0.7, 0.9, 0.9])
        self.is_semantic = self.chance(0.4)
        self.link_rate = self.pick([0, 0.1, 0.3])
        self.wrapping = self.pick([0, 0.3, 0.9])
        self.numbering = self.pick([0, 0, 1])
        self.taste = [self.dice.random() ** 2 + 0.02 for _ in range(20)]
        self.headings: list[str] = []
        self.written: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def some(self, make: Callable[[], str], most: int, least: int = 1) -> str:
        count = round(least * (most / least) ** self.dice.random())
        return " ".join(make() for _ in range(count))

    def word(self) -> str:
        if self.chance(self.familiarity):
            return self.pick(self.words)
        return "".join(self.dice.choices("eeaaiiooutnsrlcdmpghbf", k=self.dice.randint(2, 10)))

    def phrase(self) -> str:
        return self.some(self.word, 6).capitalize()

    def number(self) -> str:
        return f"{self.dice.randint(1, 60)}.{self.dice.randint(1, 9)}. " * self.chance(
            self.numbering
        )

    def wrapped(self, inner: str) -> str:
        for _ in range(self.dice.randint(1, 3) * self.chance(self.wrapping)):
            inner = self.box(inner, [self.word()])
        return inner

    def link(self, text: str = "", is_anchor: bool = False) -> str:
        anchor = f"#{self.word()}" * (is_anchor or self.chance(0.3))
        return f'<a href="{self.word()}.html{anchor}">{text or self.phrase()}</a>'

    def box(self, inner: str, names: list[str], semantic: str = "div", role: str = "") -> str:
        tag = semantic if self.is_semantic else "div"
        name = self.pick(names) if self.chance(0.8) else self.word()
        attributes = f' {self.pick(["class", "class", "id"])}="{name}"' * self.chance(self.naming)
        attributes += f' role="{role}"' * bool(role and self.chance(0.25))
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def sentence(self) -> str:
        def token() -> str:
            word = self.word()
            marked = self.pick([f"<code>{word}()</code>", self.link(word), f"<em>{word}</em>"])
            return marked if self.chance(self.link_rate) else word + "," * self.chance(0.06)

        return f"{self.word().capitalize()} {self.some(token, 22, 3)}{self.pick('.....:')}"

    def paragraph(self) -> str:
        text = self.some(self.sentence, 4) if self.chance(0.85) else self.phrase()
        # A reference repeats itself, and each time it is meant.
        text = self.pick(self.written) if self.written and self.chance(0.08) else text
        self.written.append(text)
        return f"<p>{text}</p>" if self.chance(0.9) else self.box(text, _SECTION_NAMES)

    def signature(self) -> str:
        name = self.pick([self.link(self.word()), f"<b>{self.word()}</b>", self.word()])
        return f"{self.word()} {name}({self.some(lambda: f'<em>{self.word()}</em>,', 4)})"

    def call(self) -> str:
        return f"<code>{self.word()}_{self.word()}({self.word() * self.chance(0.5)})</code>"

    def code(self) -> str:
        lines = self.some(
            lambda: f"{self.word()} = {self.word()}({self.dice.randint(0, 99)});\n", 15
        )
        return self.box(f"<pre>{lines}</pre>", ["highlight", "example", "fragment", "listing"])

    def table(self) -> str:
        makers = [
            self.pick([self.link, self.word, self.sentence, self.signature]) for _ in range(3)
        ]
        rows = self.some(lambda: _row([make() for make in makers]), 25)
        header = "".join(f"<th>{self.word()}</th>" for _ in makers)
        return f"<table>{f'<tr>{header}</tr>' * self.chance(0.7)}{rows}</table>"

    def links(self, most: int = 25, depth: int = 0) -> str:
        outer, item = self.pick([("ul", "li"), ("ul", "li"), ("dl", "dt"), ("ol", "li")])
        is_numbered, has_notes, is_anchor = (self.chance(0.3) for _ in range(3))

        def entry() -> str:
            number = f"{self.dice.randint(1, 40)}.{self.dice.randint(1, 9)}. " * is_numbered
            below = self.links(6, depth + 1) if depth < 2 and self.chance(0.15) else ""
            note = f" — {self.phrase()}" * has_notes
            return f"<{item}>{self.link(number + self.phrase(), is_anchor)}{note}{below}</{item}>"

        return f"<{outer}>{self.some(entry, most, 2)}</{outer}>"

    def element(self) -> str:
        def definition() -> str:
            term = self.pick([self.signature, self.word, self.phrase, self.call])()
            return f"<dt>{term}</dt><dd>{self.some(self.paragraph, 3)}</dd>"

        makers = [
            *[self.paragraph] * 6,
            *[self.code] * 2,
            self.table,
            lambda: self.links(8),
            lambda: f"<dl>{self.some(definition, 20)}</dl>",
            lambda: self.box(self.signature(), _SECTION_NAMES),
            lambda: _list([self.pick([self.phrase, self.paragraph])() for _ in range(4)]),
            lambda: self.box(
                f"<p>{self.pick(['Note', 'Warning', 'See also', 'Tip'])}</p>{self.paragraph()}",
                ["note", "admonition", "seealso", "warning", "footnote", "versionadded"],
                self.pick(["div", "aside"]),
            ),
        ]
        (make,) = self.dice.choices(makers, self.taste[: len(makers)])
        return make() if make == self.paragraph else self.wrapped(make())

    def section(self) -> str:
        usual = ["See Also", "Description", "Examples", "Notes", "Parameters", "Author", "Synopsis"]
        self.headings.append(
            self.pick(usual) if self.chance(0.2) else self.number() + self.phrase()
        )
        level = self.dice.randint(2, 4)
        inner = self.wrapped(f"<h{level}>{self.headings[-1]}</h{level}>") + self.some(
            self.element, 10
        )
        return self.box(inner, _SECTION_NAMES, "section") if self.chance(0.7) else inner

    def content(self, title: str) -> str:
        level = self.pick([1, 1, 2])
        heading = self.wrapped(f"<h{level}>{title}</h{level}>") * self.chance(0.93)
        kind = self.dice.random()
        if kind < 0.25:
            return heading + self.some(self.element, 4)
        label = f"<p><b>{self.pick(['Table of Contents', 'Contents', self.phrase()])}</b></p>"
        contents = self.box(
            label * self.chance(0.6) + self.links(self.pick([10, 25, 120])),
            ["toc", "toctree-wrapper", "index"],
        )
        opening = self.some(self.paragraph, 3) * self.chance(0.7)
        if kind < 0.45:
            return heading + self.pick([opening + contents, contents + opening])
        sections = self.some(self.section, 14)
        own = self.box(_list([self.link(text, is_anchor=True) for text in self.headings]), ["toc"])
        return heading + self.pick([contents, own, "", "", ""]) + opening + sections

    def bar(self, title: str) -> str:
        labels = self.pick([*_STEPS, *_MENUS, self.some(self.word, 6, 2).title()]).split()
        links = [self.link(label) for label in labels]
        if self.chance(0.3):
            links = [f"{label}: {self.link()}," for label in ("Next", "Previous", "Up")]
        layouts = [
            self.pick([" | ", " » ", " "]).join(links),
            _list(links + [title] * self.chance(0.4)),
            f"<table><tr><th>{self.pick([title, ''])}</th></tr>{_row(links)}"
            f"{_row([self.phrase(), self.phrase()]) * self.chance(0.6)}</table>",
        ]
        return self.box(self.pick(layouts), _BAR_NAMES, "nav", "navigation") + "<hr>" * self.chance(
            0.3
        )

    def sidebar(self) -> str:
        def group() -> str:
            title = self.pick(
                ["Navigation", "On this page", "Next topic", "Table of Contents", self.phrase()]
            )
            own = [self.link(heading, is_anchor=True) for heading in self.headings]
            tools = list(map(self.link, self.dice.sample(_TOOLS, 2)))
            listed = _list(self.pick([own, tools]))
            return f"<h4>{title}</h4>{self.pick([listed, self.links(40), f'<p>{self.link()}</p>'])}"

        inner = self.some(group, 4)
        tag = self.pick(["nav", "aside"]) if self.is_semantic else "div"
        return f'<{tag} class="{self.pick(_SIDE_NAMES)}">{inner}</{tag}>'

    def footer(self) -> str:
        year = self.dice.randint(1995, 2026)
        lines = [
            f"© Copyright {year}, {self.phrase()}. All rights reserved.",
            f"Generated on {year}-03-09 by {self.link(self.word())} 1.{year % 9}",
            f"Last updated {year}. {self.link('Privacy')} {self.link('Contact')}",
            f"This page is licensed under the {self.link()} License. {self.sentence()}",
        ]
        inner = "".join(
            f"<p>{line}</p>" for line in self.dice.sample(lines, self.dice.randint(1, 2))
        )
        return self.box(inner, _FOOT_NAMES, "footer")

    def afterword(self) -> str:
        """A line such as "Share: Facebook", which only its words give away."""
        words = self.pick(_AFTERWORDS)
        rest = self.some(lambda: self.pick([self.pick(words), self.word()]), 4)
        return self.wrapped(f"<div>{self.pick(words).capitalize()}: {rest}</div>")

    def page(self) -> tuple[str, str]:
        title, site = self.number() + self.phrase(), self.phrase()
        content = body = self.content(title)
        if self.chance(0.75):
            body = self.box(content, _CONTENT_NAMES, self.pick(["main", "article"]), "main")
            body += self.some(self.afterword, 4) * self.chance(0.25)
        if self.chance(0.4):
            body = self.pick([body + self.sidebar(), self.sidebar() + body])
            body = (
                self.box(body, ["document", "wrapper", "container"]) if self.chance(0.6) else body
            )
        # Page builders nest dozens of elements, which must not sway the choice.
        for _ in range(self.dice.randint(1, 100) * self.chance(0.1)):
            body = self.box(body, [self.word()])
        banner = self.box(
            self.pick([site, self.link(site)]), ["header", "banner", "logo"], "header"
        )
        above = banner * self.chance(0.3) + self.some(lambda: self.bar(title), 2) * self.chance(0.7)
        below = self.bar(title) * self.chance(0.45) + self.footer() * self.chance(0.5)
        head = f"<title>{self.pick([title, f'{title} — {site}', f'{site}: {title}', ''])}</title>"
        head += f'<meta name="description" content="{self.phrase()}">' * self.chance(0.25)
        head += f'<meta property="og:title" content="{title}">' * self.chance(0.15)
        return f"<!doctype html><html><head>{head}</head><body>{above}{body}{below}", content


def _row(cells: list[str]) -> str:
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def _list(items: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"
