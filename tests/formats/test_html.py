import pytest

from sitesheaf.formats import load


def content(body, **options):
    return load(f"<!doctype html><meta charset=utf-8><body>{body}".encode(), **options).content


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>a\n  <b>b</b>c<br>d</p><div>e</div>", "a bc\nd\n\ne"),
        ("<p>a<span hidden>b</span><script>c</script><i style='display: none'>d</i>", "a"),
        ("<h2>Title<a href='#t'>¶</a></h2>", "Title"),
        ("<pre>if x:\n\ty  = 1\n\n  z</pre>", "if x:\n\ty  = 1\n\n  z"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<table><tr><td>007<td>a\tb<br>c</table>", "007\ta b c"),
        (
            "<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e<td>f</table>",
            "a\tb\t\tc\n\td\te\tf",
        ),
        ("<p>10<sup>3</sup> m", "10^3 m"),
        ("<div>" * 5000 + "deep", "deep"),
    ],
    ids=lambda value: value[:20],
)
def test_text(body, expected):
    assert content(body) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<h2>A <code>b</code></h2><p><em>c</em> 2*3", "## A `b`\n\n*c* 2\\*3"),
        ("<pre><code class='language-sql'>a ``` b</code></pre>", "````sql\na ``` b\n````"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<table><tr><th>a<th>b<tr><td>c|d<td></table>", "| a | b |\n| --- | --- |\n| c\\|d |  |"),
        ("<a href='javascript:alert(1)'>a</a>", "a"),
    ],
)
def test_markdown(body, expected):
    assert content(body, format="markdown") == expected


def test_keep_body_drops_only_the_pages_own_header_and_footer():
    body = "<header>Site</header><nav>Menu</nav><article><header>By me</header>Text</article>"
    assert content(body, keep="body") == "By me\n\nText"
    assert content(body, keep="all") == "Site\n\nMenu\n\nBy me\n\nText"


@pytest.mark.parametrize("keep", ["body", "main"])
def test_a_page_that_is_all_navigation_is_not_emptied(keep):
    assert content("<nav><a href='/a'>Only a menu</a></nav>", keep=keep) == "Only a menu"
