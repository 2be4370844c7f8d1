"""Which plain pages have a list that is worth a browser."""

import pytest

from sitesheaf.formats.html.more import Growth, growth, has_more, refuse_unexpanded
from sitesheaf.formats.html.page import parse_page
from sitesheaf.formats.source import Source

ITEMS = "".join(
    f'<li><a href="/{number}">The harbour notice of day {number}</a></li>' for number in range(4)
)
LIST = f"<ul>{ITEMS}</ul>"
CARDS = '<div class="card"><h2>Fees</h2><p>They rise in May.</p></div>' * 3
MENU = '<li><a href="/a">Ships</a></li><li><a href="/b">Quays</a></li>'
ENDLESS = """<script>new IntersectionObserver(async () =>
list.insertAdjacentHTML("beforeend", await (await fetch("/next")).text())).observe(end)</script>"""


def grows(body):
    return has_more(parse_page(Source(f"<body>{body}".encode(), charset="utf-8")))


@pytest.mark.parametrize(
    "label",
    [
        *("Load more", "Show 12 more comments", "Older posts", "More", "Weitere Meldungen laden"),
        *("Voir plus", "Cargar más", "Pokaż więcej", "Показать ещё", "加载更多", "もっと見る"),
        "और देखें",
    ],
)
def test_a_label_counts_only_after_a_list(label):
    button = f"<button>{label}</button>"
    assert (grows(LIST + button), grows(button + LIST)) == (True, False)


@pytest.mark.parametrize(
    "label",
    [
        *("Delete all", "Subscribe", "Read more", "More options", "Order more", "Show less"),
        *("Delete older posts", "Ältere löschen", "Mehr bestellen", "删除更多", "Next", ""),
    ],
)
def test_other_labels_do_not(label):
    assert not grows(f"{LIST}<button>{label}</button>")


@pytest.mark.parametrize(
    "body",
    [
        f'{CARDS}<p>3 of 40</p><div><a href="#">Show more</a></div>',
        f'<ul>{ITEMS}<li><span role="button">See more</span></li></ul>',
        f'{LIST}<footer><input type="button" value="Load more"></footer>',
        f'{LIST}<div class="load-more">Zaidi</div>',
        f'{LIST}<div hx-get="/next" hx-trigger="revealed"></div>',
        f"<div data-infinite-scroll>{CARDS}</div>",
        f'{LIST}<div id="sentinel"></div><h2>Contact</h2>',
        LIST + ENDLESS,
        f'{LIST}<div x-intersect.margin.200px="load()"></div>',
        f'{LIST}<script>new InfiniteScroll("ul", options)</script>',
        '<div hx-get="/rows" hx-trigger="load delay:1s">Loading…</div>',
        '<turbo-frame id="rows" src="/rows"></turbo-frame>',
        '<ul x-data="list" x-init="load()"><template x-for="row in rows"><li><a></template></ul>',
        '<table id="rows"><thead><tr><th>Notice<th>Berth</thead></table>',
        "<notice-list></notice-list>",
        "<p>One notice.</p><p>Another.</p><p>A third.</p><button>Load more</button>",
        '<h2><a href="/a">Fees</a></h2><p>They rise.</p>' * 3 + "<button>Show more</button>",
    ],
)
def test_a_list_grows(body):
    assert grows(body)


@pytest.mark.parametrize(
    "body",
    [
        f'{LIST}<a href="?page=2">Load more</a>',
        f'{LIST}<div class="load-more"><a href="?page=2">Load more</a></div>',
        f'{LIST}<button class="load-more">Delete all</button>',
        f"{LIST}<form><button>Load more</button></form>",
        f'{LIST}<button data-toggle="collapse">Show more</button>',
        f"{LIST}<button disabled>Load more</button>",
        f"<nav>{LIST}<button>Show more</button></nav>",
        f"<aside>{LIST}<button>Show more</button></aside>",
        f"<ul>{MENU}<li><button>More</button></li></ul>",
        "<p>One paragraph.</p><p>Another.</p><p>A third.</p><button>Show more</button>",
        f"{LIST}<p>{'A text follows the list. ' * 9}</p><button>Show more</button>",
        f'{LIST}<h2 id="redis-sentinel">Redis Sentinel</h2><p>It watches.</p>',
        f'{LIST}<section id="sentinel"><h2>sentinel</h2><p>It is unique.</p></section>',
        f'{LIST}<span id="using-sentinel"></span><h2>Sentinel</h2>',
        f'<section id="infinite-scroll"><h2>Infinite scroll</h2>{LIST}</section>',
        '<nav><turbo-frame id="inbox" src="/inbox"></turbo-frame></nav>',
        f'<turbo-frame id="rows" src="/rows">{LIST}</turbo-frame>',
        '<div hx-get="/seen" hx-trigger="load" hx-swap="none"></div>',
        '<div class="search"><hit-list></hit-list></div>',
        '<ol x-data="contents"><template x-for="heading in headings"><li><a></template></ol>',
        '<div x-data="{ask: () => fetch(url)}"><template x-for="line in chat"><p></template></div>',
        '<p>Call <span hx-get="/phone" hx-trigger="load"></span></p>',
        "<table><thead><tr><th>Notice<th>Berth</thead></table><theme-switch></theme-switch>",
        '<table id="fees"><tr><th>Fee<tr><td>12</table>',
        "<p>See the fees <icon-table></icon-table></p>",
        f'{LIST}<div x-intersect="shown = true">This fades in.</div>',
        f'{LIST}<a rel="next" href="?page=2">Next</a>{ENDLESS}',
    ],
)
def test_a_page_is_whole(body):
    assert not grows(body)


def warnings(body):
    source = Source(f"<body>{body}<script>start()</script>".encode(), expand="auto")
    refuse_unexpanded(page := parse_page(source), source)
    return page.warnings


@pytest.mark.parametrize(
    "body",
    [
        f'{LIST}<nav aria-label="Pagination">1<button aria-label="Next page">→</button></nav>',
        f"{LIST}<div><span>Seite 1</span><button>Weiter</button></div>",
    ],
)
def test_a_pager_without_links_is_reported(body):
    (warning,) = warnings(body)
    assert "A button turns its pages" in warning


@pytest.mark.parametrize(
    "body",
    [
        f'{LIST}<div class="pager"><button>Previous</button> <button>Next</button></div>',
        f"{LIST}<div><span>Step 1 of 3</span><button>Next</button></div>",
        f"<form>{LIST}<div>Page 1 of 3 <button type=button>Next</button></div></form>",
        f'{LIST}<div class="pager"><a href="/1">1</a> <a href="#">Next</a></div>',
        f'{LIST}<ul class="pagination"><li>1<li class="disabled"><a href="#">Next</a></ul>',
        f'{CARDS}<div class="swiper-pagination">1 / 3<button>Next</button></div>',
        "<table>" + "<tr><td>The notice of the day<td><form><button>View more</button></form>" * 5,
    ],
)
def test_other_controls_are_not_reported(body):
    assert warnings(body) == []


@pytest.mark.parametrize(
    ("rendered", "change"),
    [
        (f"{LIST}<ul>{MENU}</ul>", Growth(True, False, False)),
        (f"{LIST}<p>No more notices.</p><aside>{LIST}</aside>", Growth(False, False, False)),
        (f"{LIST}<p>{' '.join(map(str, range(100)))}</p>", Growth(False, True, False)),
    ],
)
@pytest.mark.parametrize("control", ["<button>Load more</button>", ENDLESS])
def test_growth_is_told_from_what_else_scripts_add(control, rendered, change):
    assert growth(Source(f"<body>{LIST}{control}".encode()), rendered.encode()) == change
