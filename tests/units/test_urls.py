import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.globs import Globs
from sitesheaf.corpus.urls import canonical, without_signature
from sitesheaf.spiders.web_arguments import parse_url_list


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTP://Example.com.:80/a/../b#top", "http://example.com/b"),
        ("http://me:hush@example.com/%7ea%2fb", "http://example.com/~a%2Fb"),
        ("http://example.com/?utm_source=x&id=2&fbclid=y", "http://example.com/?id=2"),
        ("http://example.com/a;jsessionid=ABC?b=1", "http://example.com/a?b=1"),
        ("http://example.com/?session_id=12", "http://example.com/?session_id=12"),
        ("mailto:someone@example.com", None),
    ],
)
def test_canonical(url, expected):
    assert canonical(url) == expected


@given(st.text("ab/.?&=#; é%2E7", max_size=25))
def test_a_canonical_url_is_its_own_canonical_form(rest):
    url = canonical(f"http://example.com/{rest}")
    assert canonical(url) == url


@given(
    st.sampled_from(["http://a.b", "http://A.b.:80", "https://0x7f.1:443", "http://a:99999"]),
    st.text("aB/.~-_", max_size=8),
)
def test_a_plain_url_is_spelled_as_it_is_with_an_anchor(origin, path):
    assert canonical(f"{origin}/{path}") == canonical(f"{origin}/{path}#top")


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.pdf", "/a/b.PDF", True),
        ("/docs", "/docs/a", True),
        ("/docs", "/docs-old/a", False),
        ("drafts", "/a/drafts/b", True),
        ("/a/**/c", "/a/c", True),
        ("https://example.com/a/*", "/a/b", True),
    ],
)
def test_globs(pattern, path, expected):
    assert Globs([pattern]).match(path) is expected


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/x\nhttps://b.example/",
        "Our sites\r\n\r\nURL\r\n https://a.example/x \r\n# later\r\nb.example\r\n",
        '"url";"owner"\n"https://a.example/x";"me"\n;\n"https://b.example/";"you"',
        "https://a.example/x\tme\nhttps://b.example/\tyou",
        "https://a.example/x,First page\nhttps://b.example/,Second",
        "https://a.example/x,First page\nhttps://b.example/",
        "url,title\nhttps://a.example/x,One\nhttps://b.example/,Two",
        "Seite;Titel\nhttps://a.example/x;Eins, zwei\nhttps://b.example/;Drei",
        'https://a.example/x,"One; two"\nhttps://b.example/,"Three; four"',
        "1,https://a.example/x\n2,https://b.example/",
        "#,Link\n#1,https://a.example/x\n# later,https://c.example/\n#2,https://b.example/",
        'name,price,page\n"Two\nlines",1.50,https://a.example/x\nNone,2.5,\nb.pdf,3.5,b.example',
        'Title,Page\nOne, two,https://a.example/x\n5" nails,https://b.example/',
        "logo,URL\nhttps://c.example/1,https://a.example/x\nhttps://c.example/2,https://b.example/",
        "sites.csv\nsep=;\nname;page\nA;https://a.example/x\nB;https://b.example/",
        "| Name | Page |\n|---|---|\n| A | https://a.example/x |\n| B | https://b.example/ |",
    ],
)
def test_url_lists_as_people_save_them(text):
    urls = [named.url for named in parse_url_list(text)]
    assert urls == ["https://a.example/x", "https://b.example/"]


@pytest.mark.parametrize(
    "paths",
    [
        ["/wiki/Paris,_Texas"],
        ["/@52.1,4.3,12z", "/@48.8,2.3,10z"],
        ["/a/0,1518,1,00.html", "/a/0,1518,2,00.html"],
        ["/?ids=1,2", "/?ids=3|4", "/tags/red,green", "/"],
        ["/a.html;jsessionid=1", "/b;v=2"],
        ["/Report, final draft.pdf", "/b"],
        ["/?from=a,https://b.example/"],
        ["/a.html;jsessionid=1", "/b.html;jsessionid=2"],
    ],
)
@pytest.mark.parametrize("form", ["{}", "URL\n{}", "url,n\n{}", "n;url\n{}"])
def test_a_url_keeps_its_own_commas(paths, form):
    urls = [f"https://a.example{path}" for path in paths]
    row = {"url,n\n{}": '"{}",1', "n;url\n{}": '1;"{}"'}.get(form, "{}")
    text = form.format("\n".join(map(row.format, urls)))
    assert [named.given for named in parse_url_list(text)] == urls


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("https://a.example/x,Home", "header row"),
        ("https://a.example/,https://b.example/", "column 1"),
    ],
)
def test_a_file_that_can_be_read_in_two_ways_gives_a_warning(caplog, row, warning):
    assert len(parse_url_list(f"{row}\n{row}")) == 2
    assert warning in caplog.text


def test_a_bad_line_is_one_failed_input():
    _, bad = parse_url_list("https://a.example/\nnot a url")
    assert bad.problem["code"] == "invalid_url"


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("?exp=1700000000&sig=ab12", ""),
        ("?id=3&expiry=1700000000&hmac=ab12", "?id=3"),
        ("?sku=3&sig=ab12", "?sku=3"),
        ("?X-Amz-Expires=60&X-Amz-Signature=ab12", ""),
        ("?exp=3", "?exp=3"),
        ("?exp=3&sig=ab12", "?exp=3"),
    ],
)
def test_a_signature_is_no_part_of_a_download(query, kept):
    assert without_signature(f"https://a.example/a.pdf{query}") == f"https://a.example/a.pdf{kept}"


def test_a_token_that_may_name_the_document_is_kept():
    url = "https://a.example/get?token=ab12&exp=1700000000&lang=en"
    assert without_signature(url) == url
