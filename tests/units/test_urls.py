import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.urls import canonical, without_signature
from sitesheaf.crawler.links.scope import Globs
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
    ],
)
def test_url_lists_as_people_save_them(text):
    urls = [named.url for named in parse_url_list(text)]
    assert urls == ["https://a.example/x", "https://b.example/"]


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
