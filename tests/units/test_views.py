import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.similarity import figures_fingerprint
from sitesheaf.crawler.links.content import PageText, only_repeats, says_missing
from sitesheaf.crawler.links.views import classify_link, tabs_among, variation_of, without_display
from support.handbook import prose

SITE = "https://example.com"
NOT_CONTENT = """
/index.php?title=A&action=edit /index.php?title=A&oldid=5 /wiki/Spezial:Letzte_%C3%84nderungen
/doku.php?id=a&do=revisions /a?do=export_raw /post/?replytocom=3 /?feed=rss2 /wp-login.php
/node/4/edit /node/4/revisions /pages/viewpreviousversions.action?pageId=3 /A?action=info
/pmwiki.php?n=Main.A&action=diff /projects/x/wiki/A/history /posting.php?mode=reply&t=3
/viewtopic.php?t=3&view=print /search?q=tides /suche?begriff=ebbe /login?next=/a /?query=tides
/login?goto=/a /login?redirect_uri=/a /logga-in?next=/a /login?service=/a
/wdiff?id=3 /whistory?name=A /edit.php?page=A
/index.php?route=account/login /artikel.php?id=3&aktion=drucken /bin/view/Main/A?viewer=history
"""
CONTENT = """
/ /?id=4 /?page=2 /?p=12 /index.php?title=History /doku.php?id=edit /about/history /docs/3/edit
/2024/05/print /search.html /library/search /wiki/Special:MyLanguage/Help /?q=node/4
/index.php?action=view&id=3 /index.php?view=article&id=3 /ships/12/history /index.php?page=history
/report.pdf?print=1 /download?id=3&format=pdf /order?order=123 /files?dir=reports /feedback
/products/feed/ /board.php?idx=12 /posting.php?id=3 /shop.php?action=info&id=3 /stocks?share=ACME
/recent?from=2020 /register?service=yoga /anmeldung?from=list /profile?id=7&back=list
"""


def test_what_a_url_alone_shows():
    assert [path for path in NOT_CONTENT.split() if not classify_link(SITE + path)] == []
    assert [path for path in CONTENT.split() if classify_link(SITE + path)] == []


@pytest.mark.parametrize(
    ("path", "plain"),
    [
        ("/list?sort=name&page=2", "/list?page=2"),
        ("/files/?C=N;O=D", "/files/"),
        ("/a?id=3&print=1", "/a?id=3"),
        ("/order?order=123", None),
        ("/files?dir=reports", None),
        ("/download?id=3&format=pdf", None),
    ],
)
def test_the_plain_url_of_a_sorted_or_printable_page(path, plain):
    found = without_display(SITE + path)
    assert (found and found[0]) == (plain and SITE + plain)


@pytest.mark.parametrize(
    ("path", "links", "are_tabs"),
    [
        ("/w/Fees", ["/w/Fees/edit", "/w/Fees/history"], True),
        ("/Fees", ["/edit/Fees", "/history/Fees"], True),
        ("/w/Fees", ["/w/Fees/edit", "/w/Fees/delete"], True),
        ("/api/files", ["/api/files/remove", "/api/files/delete"], False),
        ("/about", ["/about/history", "/about/info"], False),
        ("/docs/git", ["/docs/git/diff", "/docs/git/blame"], False),
        ("/w/Fees", ["/w/Fees/edit"], False),
    ],
)
def test_tabs(path, links, are_tabs):
    links = [SITE + link for link in links]
    assert tabs_among(SITE + path, links) == (links if are_tabs else [])


@given(st.dictionaries(st.sampled_from("abcd"), st.integers(0, 9), min_size=1))
def test_a_filtered_list_is_compared_with_each_list_that_has_a_filter_less(filters):
    def url(chosen):
        return f"{SITE}/list?page=2&" + "&".join(f"x{name}={value}" for name, value in chosen)

    variation = variation_of(url(filters.items()))
    assert variation.level == len(filters)
    for dropped in filters:
        fewer = [pair for pair in filters.items() if pair[0] != dropped]
        assert variation_of(url(fewer)).family in variation.plainer


@pytest.mark.parametrize(
    ("path", "title", "content", "expected"),
    [
        ("/a", "Page not found - Acme", "Try the search.", True),
        ("/a", "Acme", "Oops! That page can’t be found. Try the search.", True),
        ("/a", "Acme", "# 404\n\nGo home.", True),
        ("/404.html", "Erreur", "Cette page n'existe pas.", True),
        ("/a", "ページが見つかりません", "", True),
        ("/errors/404", "404 Not Found", "The server sends this status.", False),
        ("/a", "How to fix Page not found", "Check the link.", False),
        ("/a", "New pages", "If a page does not exist, you can create it.", False),
        ("/a", "File not found", "A long article. " * 200, False),
        ("/rooms/404", "Room 404", "It is on the fourth floor.", False),
    ],
)
def test_a_notice_about_a_missing_page(path, title, content, expected):
    assert says_missing(SITE + path, title, content) is expected


def test_dates_are_not_figures():
    def month(year, number, days):
        grid = " ".join(map(str, range(1, days + 1)))
        return figures_fingerprint(f"{SITE}/cal/{year}/{number}", f"May {year} week 18 {grid}")

    assert month(2025, 2, 28) == month(2031, 7, 31)
    assert figures_fingerprint(f"{SITE}/?d=1", "Monday, 5 January 2026: 0 events") == (
        figures_fingerprint(f"{SITE}/?d=1", "Tuesday, 17 March 2027: 0 events")
    )
    assert figures_fingerprint(SITE, "Rain: 12 mm") != figures_fingerprint(SITE, "Rain: 7 mm")


def test_an_article_in_the_words_of_the_pages_that_it_links_to_is_no_archive():
    words = prose("words", 300).split()
    post = PageText(f"{SITE}/ref/views", "Views", "Views\n" + " ".join(words))

    def page(text):
        return PageText(f"{SITE}/topics/http", "HTTP", f"HTTP\nViews\n{text}")

    assert only_repeats(page(" ".join(words[:60])), [post])
    assert not only_repeats(page(" ".join(sorted(words[:60]))), [post])
