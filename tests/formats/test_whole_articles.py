"""An article comes whole, under its title, and the same on every night."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesheaf.formats import load
from sitesheaf.formats.html.main import choice
from sitesheaf.formats.html.main.network import Operations
from support.documents import PROSE

TEXT = " ".join(PROSE)
MENU = '<div class="menu"><ul>' + "".join(f'<li><a href="/{n}">Quay {n}</a>' for n in range(6))
MENU += "</ul></div>"
SIDE = '<div class="sidebar"><h3>Related posts</h3><ul><li><a href="/a">Cranes</a></ul></div>'
# Enough names that the page does not count as bare, which would settle it without the network.
WRAPPERS = "".join(f'<div class="box{number}">' for number in range(90))


def read(body, head="", format="markdown", **options):
    page = f"<!doctype html><meta charset=utf-8><title>Tides | Harbour</title>{head}<body>{body}"
    return load(page.encode(), **{"keep": "main", "format": format, **options})


def paragraphs(*numbers):
    return "".join(f"<p>{number}. {TEXT}</p>" for number in numbers)


@pytest.fixture
def network_believes(monkeypatch):
    """Replace the network with one that is sure of the blocks that have a word, and of no other."""

    def believe(word):
        def beliefs(self, measured, outline, head):
            return np.array([0.99 if word in words else 0.001 for words in measured.openings])

        monkeypatch.setattr(choice.MainTextModel, "_beliefs", beliefs)

    return believe


@pytest.mark.parametrize("head", ["", '<meta property="og:title" content="Tides">'])
@pytest.mark.parametrize(
    "hole",
    [
        f"<p>{TEXT}</p>",
        f'<section id="related-objects"><h2>Related objects</h2><p>{TEXT}</p></section>',
        "<p>Run this:</p><div><div><pre>tides --today</pre></div></div>",
        "<figure><table><tr><th>Quay<th>Depth<tr><td>North<td>4</table></figure>",
        "<ol><li>Moor<li>Pay</ol>",
        "<p>Never at night.</p>",
    ],
    ids=["prose", "section", "code", "table", "list", "sentence"],
)
def test_what_the_network_drops_within_a_text_stays(network_believes, hole, head):
    network_believes("sure")
    sure = f"<p>sure {TEXT}</p>" * 2
    article = f"<h1>Tides</h1><p>Opening. {TEXT}</p>{sure}{hole}{sure}".replace("sure ", "sure {} ")
    article = article.format(*range(4))
    page = f"{MENU}<div>{article}</div>{SIDE}"
    assert read(page, head).content == read(article, keep="all").content


@pytest.mark.parametrize("name", ["advert", "newsletter-signup", "share-buttons"])
def test_an_insert_within_a_text_stays_out(network_believes, name):
    network_believes("sure")
    first, last = f"<h1>Tides</h1><p>sure 1 {TEXT}</p>", f"<p>sure 2 {TEXT}</p>"
    page = f'{first}<div class="{name}"><p>{PROSE[0]} {PROSE[1]}</p></div>{last}'
    assert read(page).content == read(first + last, keep="all").content


@pytest.mark.parametrize(
    "top",
    [
        '<p><a href="/">Home</a> › <a href="/t">Tides</a></p><h1>Tides</h1>',
        '<header><h1><a href="/">Harbour</a></h1></header><p>Weather</p><h1>Tides</h1>',
        '<h1><a href="http://harbour.localhost/tides" rel="bookmark">Tides</a></h1>',
        '<div class="title">Tides</div>',
    ],
    ids=["breadcrumbs", "logo", "linked", "no heading"],
)
def test_markdown_opens_with_the_title(top):
    content = read(f"{MENU}{WRAPPERS}{top}{paragraphs(1, 2, 3)}").content
    assert content == read(f"<h1>Tides</h1>{paragraphs(1, 2, 3)}", keep="all").content


@pytest.mark.parametrize(
    "furniture",
    [
        '<p>On this page</p><ul><li><a href="#a">Springs</a><li><a href="#b">Neaps</a></ul>',
        '<ol><li><a href="#a">Springs</a><li><a href="#b">Neaps</a><li><a href="#c">Slack</a></ol>',
        '<p><a href="/edit/tides.md">Edit this page</a></p>',
    ],
    ids=["labelled contents", "contents", "edit link"],
)
def test_contents_lists_and_edit_links_go(furniture):
    first, rest = f"<h1>Tides</h1>{paragraphs(1)}", f"<h2>Springs</h2>{paragraphs(2)}<pre>x</pre>"
    page = f"{MENU}<main>{first}{furniture}{rest}</main>"
    assert read(page).content == read(first + rest, keep="all").content


def test_a_file_with_relative_links_has_its_menu_dropped_and_no_link_made_up():
    article = f'<h1>Tides</h1><p>See <a href="fees.html">the fees</a>. {TEXT}</p>{paragraphs(2)}'
    menu = MENU.replace(' class="menu"', "")
    assert read(menu + article).content == read(article, keep="all").content


@pytest.mark.parametrize(
    "layout",
    [
        "<header><p>Harbour</p><p>{day:%A, %d %B %Y}</p></header>{menu}<main>{article}</main>",
        '<div class="date">{day:%B %d, %Y}</div>{menu}<div>{article}</div>',
        "<p>{day:%A, %d %B %Y}</p>{article}",
        '<div id="masthead"><time datetime="{day}">{day:%d.%m.%Y}</time></div>{article}',
        "{menu}{article}<p>Today is {day:%A, %d %B %Y}.</p>",
        '{menu}<article>{article}</article><footer><time datetime="{day}">{day}</time></footer>',
        '{article}<div id="footer">Harbour, <time datetime="{day}">{day}</time></div>',
        '<main>{article}<footer>Generated <time datetime="{day}">{day}</time></footer></main>',
        "{article}<p>Last updated on {day:%B %d, %Y}.</p>",
        '<header><h1>Tides</h1><span class="today">{day:%d %B %Y}</span></header>{text}',
    ],
)
@pytest.mark.parametrize("text", [paragraphs(1, 2), "<p>High water is at noon.</p>"], ids=len)
@settings(max_examples=8)
@given(st.integers(0, 800))
def test_todays_date_changes_neither_text_nor_properties(layout, text, days):
    day = date(2027, 1, 1) + timedelta(days)
    article = f"<h1>Tides</h1>{text}"
    document = read(layout.format(day=day, menu=MENU, article=article, text=text))
    assert document.content == read(article, keep="all").content
    assert document.properties == read(article).properties


@pytest.mark.parametrize("last", ["Next meeting: 3 March 2025", "The quay opened on 3 March 1950."])
def test_a_date_that_is_part_of_the_text_stays(last):
    assert read(f"<h1>Tides</h1>{paragraphs(1)}<p>{last}</p>").content.endswith(last)


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ('<meta property="article:modified_time" content="2024-03-09T00:00:00Z">', ""),
        ('<script type="application/ld+json">{"dateModified": "2024-03-09"}</script>', ""),
        ("", "<p>Updated: March 9, 2024</p>"),
        ("", '<p>Last edited <time datetime="2024-03-09">last week</time></p>'),
        ("", f"{paragraphs(1)}<footer>© 2020 Harbour. Last updated on Mar 09, 2024.</footer>"),
    ],
)
def test_the_time_of_a_change_is_not_the_time_of_publication(head, body):
    document = read(f"<h1>Tides</h1>{body}", head)
    assert document.modified_at == "2024-03-09T00:00:00+00:00"
    assert document.properties["publish_at"] == 0


@pytest.mark.parametrize(
    ("prose", "others"),
    [
        (
            "5月9日，港务局举行新闻发布会，介绍了今年的潮汐情况。有关负责人表示，北码头将在夏季之前完成维修。",
            ["分享到：微信 微博", "责任编辑：王明", "版权所有，未经许可不得转载。"],
        ),
        (
            "Das Hafenamt öffnet jeden Morgen um neun Uhr. Wer am Nordkai anlegt, zahlt bis zum "
            "Abend seine Gebühr, und bei Springflut bleibt die Schleuse geschlossen.",
            ["Teilen: Facebook Twitter", "Schlagwörter: Hafen", "© 2024 Alle Rechte vorbehalten."],
        ),
    ],
    ids=["zh", "de"],
)
def test_furniture_is_known_by_its_words_in_other_languages(prose, others):
    text = "".join(f"<p>{number} {prose * 2}</p>" for number in range(4))
    below = "".join(f"<div><div>{line}</div></div>" for line in others)
    content = read(f"{MENU}{WRAPPERS}<h1>Tides</h1><div>{text}</div>{below}{SIDE}").content
    assert content == read(f"<h1>Tides</h1>{text}", keep="all").content


@given(st.integers(1, 700), st.sampled_from([1, 32, 224]))
def test_a_product_in_slices_is_the_whole_product(count, width):
    numbers = np.random.default_rng(count)
    rows, matrix = (
        numbers.random((count, width), np.float32),
        numbers.random((width, 32), np.float32),
    )
    assert np.allclose(Operations().product(rows, matrix), rows @ matrix, rtol=1e-4)


def test_plain_text_has_the_title_over_sections_and_markdown_always(network_believes):
    network_believes("sure")
    story = f"<h1>Tides</h1><p>sure {TEXT}</p>"
    news = '<meta property="og:title" content="Tides">'
    assert read(story, news).content.startswith("# Tides\n")
    assert read(story, news, format="text").content == f"sure {TEXT}"
    sections = f"{story}<h2>Springs</h2><p>sure again. {TEXT}</p>"
    assert read(sections, news, format="text").content.startswith("Tides\n")


SECTION = f"<h1>Tides</h1>{paragraphs(1, 2)}<h2>See also</h2><p><a href='/moon'>The moon</a></p>"
FOOTER = '<div class="footer">© The harbour office. All rights are reserved by the office.</div>'


@pytest.fixture
def network_calls(monkeypatch):
    calls, beliefs = [], choice.MainTextModel._beliefs

    def counted(self, *arguments):
        calls.append(arguments)
        return beliefs(self, *arguments)

    monkeypatch.setattr(choice.MainTextModel, "_beliefs", counted)
    return calls


@pytest.mark.parametrize(
    "body",
    [
        f"{MENU}<div>{SECTION}</div>{FOOTER}",
        f"<div><div>{SECTION}</div>{SIDE}</div>",
        f"<main>{SECTION}</main>",
        f'<div>{SECTION}</div><div id="footer">Built at night</div>',
    ],
)
def test_a_page_that_leaves_nothing_to_choose_is_kept_to_its_last_line(network_calls, body):
    content = read(body).content
    assert content.startswith("# Tides") and content.endswith("## See also\n\nThe moon")
    assert not network_calls


@pytest.mark.parametrize(
    "body",
    [
        f'<div>{SECTION}<div id="comments">{paragraphs(3, 4)}</div></div>{FOOTER}',
        f"<div>{SECTION}<p>3 May 2020</p><p>Fine.</p><p>4 May 2020</p><p>Yes.</p></div>{FOOTER}",
        f"<div>{SECTION}</div><div>{paragraphs(3)}</div>{FOOTER}",
        f'<div>{SECTION}</div><div class="menu"><p>Herring</p><p>Chips</p></div>',
        f"{paragraphs(3)}<div>{SECTION}</div>{FOOTER}",
        f"<div>{SECTION}<p>© The harbour office</p></div>",
    ],
    ids=["comments", "posts", "more text", "dishes", "text above", "unnamed footer"],
)
def test_any_doubt_is_left_to_the_network(network_calls, body):
    read(body)
    assert network_calls


def test_a_page_that_is_all_one_menu_is_not_shortened():
    entries = "".join(f'<li><a href="/{n}">Quay {n}</a>' for n in range(20))
    for body in (f"<nav><ul>{entries}</ul></nav>", f"<main><nav><ul>{entries}</ul></nav></main>"):
        assert "- Quay 18\n- Quay 19" in read(body).content


def test_prose_after_an_unclosed_menu_stays():
    points = "".join(f"<li>{number}. {TEXT}" for number in range(4))
    assert read(f"<h1>Tides</h1><nav>{MENU}<ul>{points}</ul>").content.count(TEXT) == 4


def test_a_date_under_a_heading_that_calls_it_an_update_goes(network_believes):
    network_believes("1")
    stamp = "<h3>Last update: 1</h3><p>Nov 11, 2026</p>"
    content = read(f"{WRAPPERS}<h1>Tides</h1><p>1 {TEXT}</p>{stamp}").content
    assert content == f"# Tides\n\n1 {TEXT}"


@pytest.mark.parametrize("name", ["prettyprint", "considerations", "admonition-share-a-berth"])
def test_a_name_that_only_holds_a_word_for_furniture_makes_no_hole(network_believes, name):
    network_believes("sure")
    middle = f'<div class="{name}"><p>Within. {TEXT}</p></div>'
    body = f"{WRAPPERS}<h1>Tides</h1><p>Sure {TEXT}</p>{middle}<p>Sure again. {TEXT}</p>"
    assert "Within." in read(body, '<meta property="og:title" content="Tides">').content


def test_a_manuals_footnotes_stay_though_they_lie_outside_it(network_believes):
    network_believes("sure")
    text = "".join(f"<p>Sure {number}. {TEXT}</p>" for number in range(4))
    notes = '<div class="footnotes"><h4>Notes</h4><p>(1) Only at spring tides.</p></div>'
    content = read(f"<div><h1>Tides</h1>{text}</div>{notes}{FOOTER}").content
    assert content.endswith("(1) Only at spring tides.")


def test_a_sure_line_does_not_stand_in_for_a_doubtful_table():
    beliefs, lengths = np.array([0.95, 0.3, 0.01]), np.array([60, 3000, 500])
    assert choice.most_believed(beliefs, lengths).tolist() == [True, True, False]
    lengths[0] = 600
    assert choice.most_believed(beliefs, lengths).tolist() == [True, False, False]


def test_a_manual_opens_with_its_heading_though_the_page_has_another_title(network_believes):
    network_believes("sure")
    text = "".join(f"<p>Sure {number}. {TEXT}</p>" for number in range(4))
    opening = "<h3>Rules of the port</h3><pre>Issued by\nthe office</pre>"
    content = read(f"{MENU}<div>{opening}{text}</div>{FOOTER}").content
    assert content.startswith("### Rules of the port\n\n```\nIssued by\nthe office\n```")


@pytest.mark.parametrize("head", ["", '<meta property="og:title" content="Tides">'])
@pytest.mark.parametrize("name", ["sidebar", "widget", "banner", "comment", "meta-info", "related"])
def test_a_box_of_prose_is_text_whatever_it_is_called(network_believes, name, head):
    network_believes("sure")
    box = f'<div class="{name}"><p><b>Caution</b></p><p>{{}} {TEXT}</p></div>'.format
    article = (
        f"<h1>Tides</h1>{box('A.')}<p>sure 1 {TEXT}</p>{box('B.')}<p>sure 2 {TEXT}</p>{box('C.')}"
    )
    page = f"{MENU}<div>{article}</div>{SIDE}"
    assert read(page, head).content == read(article, keep="all").content


@pytest.mark.parametrize(
    "box",
    [
        f'<p>{TEXT}</p><p><a href="/buy">Order now</a></p>',
        f'<img src="ann.jpg"><p>{TEXT}</p>',
        f"<p>{TEXT}</p><input>",
        f"<p>Subscribe today. {TEXT}</p>",
    ],
    ids=["link", "picture", "field", "appeal"],
)
def test_a_box_that_the_site_put_into_a_text_stays_out(network_believes, box):
    network_believes("sure")
    first, last = f"<h1>Tides</h1><p>sure 1 {TEXT}</p>", f"<p>sure 2 {TEXT}</p>"
    page = f'{first}<div class="widget">{box}</div>{last}'
    head = '<meta property="og:title" content="Tides">'
    assert read(page, head).content == read(first + last, keep="all").content


@pytest.mark.parametrize("article", ["<main>{}</main>", '<div class="theme-doc-markdown">{}</div>'])
@pytest.mark.parametrize(
    ("name", "words", "is_kept"),
    [
        ("role=alert", "This is documentation for 1.0, which is no longer actively maintained.", 1),
        ('id="outdated-warning"', "This document is for an insecure version.", 1),
        ('class="theme-doc-version-banner"', "Tämä versio on vanhentunut.", 1),
        ('class="banner"', "This version of your browser is no longer supported.", 0),
        ('class="banner"', "Version 3 is out, so come to our conference.", 0),
    ],
)
def test_an_old_versions_warning_follows_the_title(article, name, words, is_kept):
    text = article.format(f"<h1>Tides</h1>{paragraphs(1, 2)}")
    expected = f"<h1>Tides</h1>{f'<p>{words}</p>' * is_kept}{paragraphs(1, 2)}"
    page = f"<header><div {name}>{words}</div></header>{MENU}{text}"
    assert read(page).content == read(expected, keep="all").content


@pytest.mark.parametrize(
    ("ending", "is_kept"),
    [
        ("<h2>Depths</h2><table><tr><th>Quay<th>Depth<tr><td>North<td>4</table>", True),
        ("<p>Run:</p><pre>tides --today</pre>", True),
        ("<h2>Bring</h2><ul><li>Ropes<li>Fenders</ul>", True),
        ('<h2>Tags</h2><ul class="tags"><li>Ropes<li>Fenders</ul>', False),
        ('<h2>More</h2><ul><li><a href="/a">Ropes</a><li><a href="/b">Fenders</a></ul>', False),
        ("<div>Share</div><ul><li>Ropes<li>Fenders</ul>", False),
    ],
    ids=["table", "code", "list", "theme's list", "links", "after the end"],
)
def test_a_text_may_end_with_a_table_code_or_a_list(network_believes, ending, is_kept):
    network_believes("sure")
    text = f"<h1>Tides</h1><p>sure 1 {TEXT}</p><p>sure 2 {TEXT}</p>"
    page = f"<div>A notice. {TEXT}</div>{MENU}<div>{text}{ending}<h2>Replies</h2></div>{SIDE}"
    head = '<meta property="og:title" content="Tides">'
    assert read(page, head).content == read(text + ending * is_kept, keep="all").content


def test_a_box_whose_title_is_believed_has_its_prose_too(network_believes):
    network_believes("sure")
    box = f'<div class="sidebar"><div><p>sure tip</p></div><div>B. {TEXT}</div></div>'
    article = f"<h1>Tides</h1><p>sure 1 {TEXT}</p>{box}"
    page, head = f"{MENU}<div>{article}</div>", '<meta property="og:title" content="Tides">'
    assert read(page, head).content == read(article, keep="all").content
