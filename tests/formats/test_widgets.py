"""What pages draw with classes, roles and styles."""

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt

from sitesheaf.formats import load
from sitesheaf.formats.html.elements import select_elements
from sitesheaf.formats.source import Source
from sitesheaf.formats.text.tex.omml import M, equation_span


def page(body, **options):
    return load(f"<!doctype html><meta charset=utf-8><body>{body}".encode(), **options)


def content(body, **options):
    return page(body, **options).content


def cases(*pairs):
    return pytest.mark.parametrize(("body", "expected"), pairs, ids=range(len(pairs)))


@cases(
    ("<p>a <math><mfrac><mn>1</mn><mn>6</mn></mfrac></math> b", r"a $\frac{1}{6}$ b"),
    ("<math alttext='a spoken one'><msup><mn>10</mn><mn>5</mn></msup></math>", "$10^{5}$"),
    ("<math><mfenced><mi>a</mi><mi>β</mi></mfenced><mi>x</mi></math>", r"$(a,\beta)x$"),
    ("<math><apply><divide/><cn>1</cn><cn>6</cn></apply></math>", "$({1} / {6})$"),
    (r"<p><img class=latex src=a.png alt='x_1^2'> <img class=math alt='Maths class'>", "$x_1^2$"),
    (r"<span class=mwe-math-element><img alt='{\displaystyle {a}+{b}}'></span>", "${a}+{b}$"),
    ("<p>$$a % why\n+ b_{1}$$", "$$a + b_{1}$$"),
    (r"<p>\begin{align}a &amp;= 1\end{align}", r"$$\begin{align}a &= 1\end{align}$$"),
    (r"<script src=mathjax.js></script><p>\(x\), $a*b$: $5 or $6", "$x$, $a*b$: $5 or $6"),
    (r"<p>Match \(x\) in $HOME/a_b/$USER", r"Match \\(x\\) in $HOME/a_b/$USER"),
    (r"<p><code>\(x^2\)</code>", r"`\(x^2\)`"),
    (r"<p>\(x^2 &lt;b&gt; [a](b)\)", "$x^2 < b> [a] (b)$"),
)
def test_formulas(body, expected):
    assert content(body, format="markdown") == expected


@cases(
    ("<button data-bs-toggle=collapse data-bs-target=#a>Q</button><p id=a hidden>A", "Q\n\nA"),
    ("<div class=faq><h3>Q</h3><div style='display: none'>A</div></div>", "Q\n\nA"),
    ("<h3><button aria-expanded=false>Q</button></h3><div hidden>A</div>", "Q\n\nA"),
    ("<button aria-controls=m aria-haspopup=true>Q</button><ul id=m hidden><li>A</ul>", "Q"),
    ("<p>Q<div class='modal collapse' hidden>A</div>", "Q"),
    (
        "<ul class=nav-tabs><li><a href=#x>X</a><li><a href=#y>Y</a></ul>"
        "<div><div id=x>one</div><div id=y style='display:none'>two</div></div>",
        "X\n\none\n\nY\n\ntwo",
    ),
    ("<ul class=tabs><li><a href=/x>X</a><li><a href=/y>Y</a></ul><div>1</div><div>2</div>",
     "- X\n- Y\n\n1\n\n2"),
    ("<p class='hidden md:block'>Same</p><p class=md:hidden>Same</p>", "Same"),
    ("<p class=offer--desktop>Same</p><p class=offer--mobile>Same</p>", "Same"),
    ("<h1>Fuel on<br>Sundays</h1><h1 class=visible-xs>Fuel on Sundays</h1>", "Fuel on\nSundays"),
    ("<a href=#more>Q</a><div id=more style='display:none'>A</div>", "Q\n\nA"),
    ("<p>Wide<p class=d-lg-none>Only on phones", "Wide\n\nOnly on phones"),
    ("<span class=a-offscreen>$19.99</span><span aria-hidden=true>$19<sup>99</sup></span>",
     "$19.99"),
    ("<div><template shadowrootmode=closed><style>p{}</style>a <slot name=s></slot></template>"
     "<b slot=s>b</b>unslotted</div>", "a b"),
    ("<iframe srcdoc='<style>p{}</style>a<iframe srcdoc=b></iframe>'></iframe>", "a\n\nb"),
)  # fmt: skip
def test_what_a_reader_can_reach_is_there_once(body, expected):
    assert content(body) == expected


@cases(
    ("<pre><div><span>python</span><button>Copy</button></div><div><code>a\n b</code></div></pre>",
     "a\n b"),
    ("<table><tr><td class=blob-num>1<td class=blob-code>a<tr><td class=blob-num>2"
     "<td class=blob-code> b</table>", "a\n b"),
    ("<pre><span class=line-number>a\n</span><span class=line-number>42\n</span></pre>", "a\n42"),
    ("<pre class=line-numbers><code class=line-numbers>1\n2</code></pre>", "1\n2"),
    ("<pre>$ <code>ls</code></pre>", "$ ls"),
    ("<div style='white-space:pre'><div>a</div><div>  b</div></div>", "a\n  b"),
    ("<style>.c { white-space: pre }</style><div class=c>a\n  b</div>", "a\n  b"),
    ("<p style='white-space: pre-line'>a\n  b</p>", "a\nb"),
)  # fmt: skip
def test_code(body, expected):
    assert content(body) == expected


@cases(
    ("<div role=grid><div role=row><div><p role=gridcell aria-colspan=2>1</p></div>"
     "<p role=gridcell>2</p></div></div>", "1\t\t2"),
    ("<div style='display:table'><div style='display:table-row'><b style='display:table-cell'>1</b>"
     "<b style='display:table-cell'>2</b></div></div>", "1\t2"),
    ("<table><tr><td>a<td>b<tr><td>c<td><table><tr><td>1<td>2<tr><td>3<td>4</table></table>",
     "a\tb\nc\t1 | 2; 3 | 4"),
    ("<table><tr><td><h1>a</h1><td>b<tr><td>c<td><table><tr><td>1<td>2</table></table>",
     "a\n\nb\n\nc\n\n1\t2"),
    ("<table><tr><td colspan='2;'>a<td>b</table>", "a\t\tb"),
    ("<table><tr><td>a<td><i class='fa fa-check'></i><td><i class='bi bi-x-lg'></i>"
     "<td><span title=Partly></span></table>", "a\t✓\t✗\tPartly"),
    ("<ul><li><i class=fa-check></i> a<li><i class=fa-times></i> b<li><img alt=No> c</ul>",
     "- a\n- ✗ b\n- No c"),
)  # fmt: skip
def test_tables_and_icons(body, expected):
    assert content(body) == expected


@cases(
    ("<span>18</span><span>95</span>", "18 95"),
    ("<b>18</b><b>95</b> 19<span class=cents>99</span>", "18 95 19 99"),
    ("<b>1</b>0 1<!-- -->2", "10 12"),
    ("<span style='font-size:9pt'>20</span><span lang=EN-GB>27</span>", "2027"),
    ("<a href=/a>one</a><a href=/b>two</a> <a href=/c>th</a><a href=/c>ree</a>", "one two three"),
    ("<span>T</span><span>he</span> <span>Fuel</span><span>Dock</span>", "The Fuel Dock"),
    ("<code><span>1</span><span>2</span></code>", "12"),
)
def test_neighbours_do_not_fuse(body, expected):
    assert content(body) == expected


@cases(
    ("<style>.c1{vertical-align:super}.c2{text-decoration:line-through}</style>"
     "10<span class=c1>4</span> <span class=c2>a</span>", "10^4 ~~a~~"),
    ("<span class=old-price>£9</span> £7<p class='tag-strike post'>News", "~~£9~~ £7\n\nNews"),
    ("5 <font face=Symbol>m</font>g <span style='font-family:Wingdings'>J</span>", "5 μg ☺"),
    ("<ol type=I start=4><li>a<li value=9>b</ol>", "IV. a\nIX. b"),
    ("<ol style='list-style-type: lower-alpha' start=28><li>a</ol>", "ab. a"),
    ("<ul><li><input type=checkbox checked disabled><p>a<li data-checked=false>b</ul>",
     "- [x] a\n- [ ] b"),
    ("<input type=checkbox id=a><label for=a>Menu</label><ul><li>b</ul>", "Menu\n\n- b"),
)  # fmt: skip
def test_styles_and_marks(body, expected):
    assert content(body) == expected


@pytest.mark.parametrize(
    "attributes",
    [
        "src=data:, data-lazy-src=https://example.com/a.jpg",
        "src=/spacer.gif data-srcset='/s.jpg 90w, https://example.com/a.jpg 800w'",
        "src=https://example.com/a.jpg data-lazy=true",
        "src=data:,><noscript><img src=https://example.com/a.jpg></noscript",
    ],
)
def test_a_lazy_picture_has_its_real_address(attributes):
    text = content(f"<p>Text <img alt=A {attributes}>", format="markdown")
    assert text == "Text ![A](https://example.com/a.jpg)"


@cases(
    ("<h2 id=a>T</h2><h2 id=a>U</h2><h2>V</h2>", ["a", None, None]),
    ("<section id=a><span id=b></span><h2>T<a href=#a>¶</a></h2><p>x<h3>U</h3></section>",
     ["a", None]),
    ("<h2><span id=old></span><span class=mw-headline id=a>Title</span>"
     "<span class=mw-editsection>[edit]</span></h2>", ["a"]),
    ("<div class=sect1 id=a><div class=titlepage><div><h2>T</h2></div></div>x</div>", ["a"]),
    ("<p>x</p><a name=a></a>\n<h2>T</h2><h2><a name=b></a>U</h2>", ["a", "b"]),
    ("<p>x<div><h2>T</h2><a id=a href=#a></a></div>", ["a"]),
    ("<div id=content><h1>T</h1><p>x</div>", [None]),
    ("<iframe srcdoc='<h2 id=a>T</h2>'></iframe>", [None]),
)  # fmt: skip
def test_an_anchor_is_an_id_that_the_page_has(body, expected):
    assert [section["anchor"] for section in page(body).sections] == expected


TAGS = """div span p li ol table td pre code h2 sup s math mfrac mn mjx-container template svg
    button label input iframe script""".split()
ATTRIBUTES = [
    *(f"role={role}" for role in "tablist tab tabpanel table row cell checkbox heading".split()),
    *(f"class={name}" for name in "katex math tabs ln copy faq md:hidden fa-times mfrac".split()),
    *["", "", "hidden", "id=a", "aria-controls=a", "type=checkbox", "shadowrootmode=open"],
    *["style=white-space:pre", "srcdoc=a", "type=math/tex", "class=katex-html"],
]
markup = st.recursive(
    st.sampled_from(["1", "a ", "$", "\\(x^2\\)", "\n"]),
    lambda inner: st.builds(
        "<{0} {1}>{2}</{0}>".format,
        st.sampled_from(TAGS),
        st.sampled_from(ATTRIBUTES),
        st.lists(inner, max_size=4).map("".join),
    ),
    max_leaves=25,
)


@given(markup, st.sampled_from(["text", "markdown"]))
def test_no_widget_disturbs_the_text_around_it(body, format):
    text = content(f"<h1>Before</h1><main><h1>Start</h1><div>{body}</div></main>", format=format)
    assert "Before" in text and "Start" in text
    assert "\0" not in text


def test_an_extracted_element_is_read_as_in_its_page():
    source = Source(b"<p>a <span class=katex><math><mn>1</mn></math><span>1</span></span><li>b")
    assert [each["text"] for each in select_elements(source, ".katex, li", None)] == ["$1$", "b"]


def test_buttons_over_as_many_panels_are_tabs():
    bar = "<div><button data-kind=a>Shell</button><button data-kind=b>Docker</button></div>"
    panels = "<div><div><pre>tides</pre></div><div hidden><pre>docker run</pre></div></div>"
    assert content(bar + panels, keep="body") == "Shell\n\ntides\n\nDocker\n\ndocker run"


def test_the_hidden_answer_to_a_button_is_no_tab():
    bar = "<div><button>Yes</button><button>No</button></div>"
    assert "Thanks" not in content(f"{bar}<div>Useful?</div><div hidden>Thanks</div>", keep="body")


@cases(
    ("<mn>2</mn><mo>&#x2062;</mo><mn>3</mn>", r"2\cdot 3"),
    ("<mn>2</mn><mo>&#x2062;</mo><mi>x</mi>", "2x"),
    ("<mn>2</mn><mo>&#x2062;</mo><mfrac><mn>1</mn><mn>3</mn></mfrac>", r"2\cdot\frac{1}{3}"),
    ("<msub><mi>a</mi><mrow><mn>1</mn><mo>&#x2063;</mo><mn>2</mn></mrow></msub>", "a_{1,2}"),
    ("<apply><times/><cn>2</cn><pi/></apply>", r"({2} \times {\pi})"),
    (
        "<mmultiscripts><mi>R</mi><mi>α</mi><none/><mi>j</mi><mi>k</mi></mmultiscripts>",
        r"R_{\alpha}{}_{j}^{k}",
    ),
)
def test_mathml_keeps_its_meaning(body, expected):
    assert content(f"<math>{body}</math>") == f"${expected}$"


@cases(
    ("<m:r><m:t>x=1 if y</m:t></m:r>", r"x=1\ if\ y"),
    ("<m:r><m:t>a + b = sin x</m:t></m:r>", r"a+b=\sin x"),
    (
        '<m:acc><m:accPr><m:chr m:val="&#x301;"/></m:accPr><m:e><m:t>e</m:t></m:e></m:acc>',
        r"\acute{e}",
    ),
)
def test_a_word_equation_keeps_its_meaning(body, expected):
    equation = etree.fromstring(f'<m:oMath xmlns:m="{M[1:-1]}">{body}</m:oMath>')
    assert equation_span(equation).text == f"${expected}$"


@cases(
    ("<ol><li>a<li>b</ol><ol><li>c<li>d</ol>", [1, 2, 1, 2]),
    ("<ol reversed><li>a<li>b<li>c</ol>", [3, 2, 1]),
    ("<ol><li>a<li value=7>b<li>c</ol>", [1, 7, 8]),
    ("<ol><li>a<ol><li>b<li value=5>c<p>d</ol><li>e<li value=2><p>f<p>g</ol>", [1, 1, 5, 2, 2]),
)
def test_markdown_is_displayed_with_the_pages_own_numbers(body, expected):
    shown = turbohtml.parse(MarkdownIt().render(content(body, format="markdown")))
    numbers = [
        int(item.parent.attr("start") or 1) + item.parent.select(":scope > li").index(item)
        for item in shown.select("li")
    ]
    assert numbers == expected
