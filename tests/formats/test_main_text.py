from contextlib import nullcontext
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats import ExtractionError, load
from sitesheaf.formats.html.page import parse_page
from sitesheaf.formats.html.shell import refuse_shell
from sitesheaf.formats.source import Source
from support.documents import PROSE

CODE = "for tide in tides:\n    print(tide)"
ENGLISH = " ".join(PROSE)
GREEK = "Το λιμεναρχείο ανοίγει στις εννέα κάθε πρωί, και τα σκάφη δένουν στη βόρεια προβλήτα. " * 2
JAPANESE = (
    "港の事務所は毎朝九時に開きます。寄港する船は北の岸壁に係留し、夕方までに料金を払ってください。"
    * 2
)


def links(*labels):
    return (
        "<ul>" + "".join(f'<li><a href="/{label}">{label}</a></li>' for label in labels) + "</ul>"
    )


LONG_MENU = "".join(f"<div><a href=/{number}>Page {number}</a></div>" for number in range(20))


def read(body, head="", **options):
    return load(f"<!doctype html><meta charset=utf-8>{head}<body>{body}".encode(), **options)


@pytest.mark.parametrize("prose", [ENGLISH, GREEK, JAPANESE], ids=["en", "el", "ja"])
def test_an_article_is_kept_whole_and_its_surroundings_are_not(prose):
    article = (
        f"<h1>Harbour</h1><p>1 {prose}</p><h2>Tides</h2><p>2 {prose}</p><pre>{CODE}</pre>"
        f"<table><tr><th>Quay<th>Depth<tr><td>North<td>4</table><ul><li>One<li>Two</ul><p>3 {prose}"
    )
    body = (
        f'<div class="cookie-banner">We use cookies. <button>Accept</button></div>'
        f'<div class="menu">{links("Home", "News", "About", "Contact")}</div>'
        f'<div class="content">{article}</div>'
        f'<div class="sidebar"><h3>Related posts</h3>{links("Cranes", "Lights", "Buoys")}</div>'
        f'<div class="footer">© 2024 Harbour. All rights reserved. {links("Privacy")}</div>'
    )
    assert read(body, keep="main").content == read(article).content


@pytest.mark.parametrize(
    "main",
    [
        "<h1>Opening hours</h1><p>Nine to five.</p>",
        f"<h1>Contents</h1>{links('Arriving', 'Mooring', 'Fees', 'Leaving')}",
        f"<h2>tides()</h2><pre>{CODE}</pre>",
        "<p>Closed.</p><p>Back on Monday.</p>",
    ],
    ids=["short", "contents", "code", "no heading"],
)
def test_pages_with_little_prose_are_content_too(main):
    body = f"<header>Harbour</header><nav>{links('Home', 'News')}</nav>"
    body += f"<main>{main}</main><footer>© 2024</footer>"
    assert read(body, keep="main").content == read(main).content


@given(
    st.lists(st.sampled_from([*PROSE, "Open.", "Call 555-0100."]), min_size=1, unique=True),
    st.integers(0, 150),
)
def test_a_plain_page_keeps_every_paragraph_however_long_its_menu(paragraphs, menu_size):
    menu = links(*(f"Page{number}" for number in range(menu_size)))
    body = f"<nav>{menu}</nav><p>{'<p>'.join(paragraphs)}<footer>© 2024</footer>"
    assert read(body, keep="main").content == "\n\n".join(paragraphs)


@pytest.mark.parametrize(
    ("tag", "paragraph"),
    [
        ("nav", f"<p>{ENGLISH}"),
        ("footer", f"<p>{ENGLISH}"),
        ("nav", "<p>港务局每年春天发布潮汐表，引航员会对照北码头的水位计进行核对，然后签字。"),
        ("footer", f"<div>{'The pilots <b>check the tables</b> at the quay. ' * 4}</div>"),
        ("nav", f"<div>{'The tide comes in at the north quay<br>' * 5}</div>"),
    ],
    ids=["nav", "footer", "chinese", "marked-up", "verse"],
)
def test_the_prose_after_a_menu_that_is_never_closed_is_kept(tag, paragraph):
    text = "".join(paragraph.replace(">", f">{number} ", 1) for number in range(3))
    content = read(f"<h1>Tides</h1><{tag}>{LONG_MENU}{text}", keep="main").content
    assert content.endswith(read(text, keep="all").content)


def test_a_title_in_the_header_above_the_content_is_kept():
    body = f"<header>{LONG_MENU}<h2>Tides of the quay</h2></header>"
    body += f"<main><p>1 {ENGLISH}<p>2 {ENGLISH}</main>"
    document = read(body, "<title>Tides of the quay</title>", keep="main", format="markdown")
    assert document.content.startswith("## Tides of the quay\n\n1 ")


def test_a_section_beside_the_article_keeps_the_heading_in_its_header():
    body = f"<article><header><h1>Tides</h1></header><p>1 {ENGLISH}</article>"
    body += f"<section><header><h2>Neap tides</h2>{LONG_MENU}</header><p>2 {ENGLISH}</section>"
    assert "\n\nNeap tides\n\n" in read(body, "<title>Tides</title>", keep="main").content


pieces = st.sampled_from(
    "<p>|</p>|<div>|</div>|<nav>|<li>|<table><td>|<pre>|<h1>|<footer>|<br>|<b>|word|.| "
    "|<a href=/a>|<img alt=x src=a.png>".split("|")
)


@given(st.lists(pieces, max_size=25).map("".join))
def test_a_page_with_visible_text_never_comes_out_empty(body):
    assert bool(read(body, keep="main").content) == bool(read(body).content)


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    ("head", "body", "expected"),
    [
        ("<title>Tides | Harbour</title>", "", "Tides"),
        ("<title>Tides - Harbour</title>", "<h1>Tides<a href=#t>¶</a></h1>", "Tides"),
        ("<title>Tides - Harbour</title>", "<h1><a href=#t><b>◆</b> Tides</a></h1>", "Tides"),
        ("<title>Learn C# - Harbour</title>", "<h1>Learn C#<a href=#c>#</a></h1>", "Learn C#"),
        ("<title>Tides - Harbour</title>", "<h1><span class=anchor>#</span> Tides</h1>", "Tides"),
        ("<title>Tides - Harbour</title>", "<h1><a href=#t>Tides ¶</a></h1>", "Tides"),
        ("<title>Use C# - Harbour</title>", "<h1><a href=/c>Use C<b>#</b></a></h1>", "Use C#"),
        ("<title>§ 5 Dues - Harbour</title>", "<h1>§ 5 Dues</h1>", "§ 5 Dues"),
        (
            "<title>Tides of the north quay</title>",
            "<h1>Fees of the north quay",
            "Tides of the north quay",
        ),
        ("<title>Ebb - and flow</title>", "<h1>Harbour</h1>", "Ebb - and flow"),
        (
            '<title>Harbour – Tides</title><meta property="og:site_name" content="Harbour">',
            "",
            "Tides",
        ),
        ('<title>A</title><meta property="og:title" content="B">', "<h1>C</h1>", "B"),
    ],
)
def test_title(head, body, expected):
    assert read(body, head).properties["title"] == expected


@pytest.mark.parametrize(
    ("head", "body", "author", "day"),
    [
        (
            json_ld(
                '{"@graph": [{"author": {"@id": "#a"}, "datePublished": "2024-03-09T08:00:00Z"},'
                ' {"@id": "#a", "name": "Harbour Office"}]}'
            ),
            "",
            "Harbour Office",
            "2024-03-09",
        ),
        (
            "",
            '<h1>T</h1><p class="byline">By Harbour Office on July 2, 2025',
            "Harbour Office",
            "2025-07-02",
        ),
        ("", "<h1>T</h1><p>9. März 2024</p>", "", "2024-03-09"),
        ("", "<h1>T</h1><p>1er mars 2024</p>", "", "2024-03-01"),
        ("", "<h1>T</h1><p>1º de marzo de 2024</p>", "", "2024-03-01"),
        ("", "<h1>T</h1><p>Atualizado em 9 de março de 2024</p>", "", None),
        ("", "<h1>T</h1><p>Uppdaterad 9 mars 2024</p>", "", None),
        ("", "<h1>T</h1><p>Zaktualizowano 9 marca 2024</p>", "", None),
        ("", "<h1>T</h1><p>Güncellendi 9 Mart 2024</p>", "", None),
        ("", "<h1>T</h1><p>수정 2024년 3월 9일</p>", "", None),
        ("", "<h1>T</h1><p>01/02/2024</p>", "", None),
        (json_ld("{broken"), "<h1>T</h1><pre>2024-03-09</pre><footer>© 2024</footer>", "", None),
    ],
)
def test_author_and_date_only_when_the_page_gives_them(head, body, author, day):
    found = read(body, head).properties
    date = datetime.fromtimestamp(found["publish_at"], UTC).date().isoformat()
    assert (found["author"], date) == (author, day or "1970-01-01")


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ('<div id="root"></div>', True),
        ("<p>Loading…</p>", True),
        ("<noscript>You need to enable JavaScript to run this app.</noscript><app-root>", True),
        (f"<nav>{ENGLISH * 3}</nav><h1>Boats</h1><main><img src=spinner.gif></main>", True),
        (f'<p>{PROSE[0]}</p><ul id="list"></ul><script>getElementById("list")</script>', True),
        (f"<div v-cloak><p>{ENGLISH * 3} {{{{ name }}}}</p></div>", True),
        ("<h1>Loading the boat</h1>", False),
        ('<iframe src="/a.pdf"></iframe>', False),
        (f'<p>{ENGLISH * 2}</p><div id="app"></div>', False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_which_pages_need_a_browser(body, is_shell):
    source = Source(f"<body>{body}<script src=a.js></script>".encode(), can_be_rendered=True)
    with pytest.raises(ExtractionError) if is_shell else nullcontext():
        refuse_shell(parse_page(source), source)
