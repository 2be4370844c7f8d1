import json
from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from scrapy import Request, Spider
from scrapy.http import Response

from sitesheaf.crawler.cli.spider_command import arguments_of
from sitesheaf.crawler.signin.cookie_files import parse_cookies
from sitesheaf.crawler.signin.cookies import Jar
from sitesheaf.crawler.signin.credentials import SavedCookie, is_same_page, looks_like_sign_in
from sitesheaf.formats import ExtractionError
from sitesheaf.formats.html.page import parse_page
from sitesheaf.formats.html.sign_in import read_password_form, refuse_signed_out
from sitesheaf.formats.source import Source
from sitesheaf.spiders.harvest import HarvestSpider
from sitesheaf.spiders.web_arguments import WebArguments, parse_login, read_cookies

NETSCAPE = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_.Example.com\tTRUE\t/\tTRUE\t0\tid\ta b=c\n"
    "wiki.example.com\tFALSE\t/docs\tFALSE\t4102444800\tempty\t\n"
)
SAVED = [
    SavedCookie("id", "a b=c", "example.com", True, "/", is_secure=True, is_http_only=True),
    SavedCookie("empty", "", "wiki.example.com", path="/docs", expires=4102444800),
]
LISTED = [
    {"name": "id", "value": "a b=c", "domain": ".example.com", "secure": True, "httpOnly": True},
    {"name": "empty", "value": "", "domain": "wiki.example.com", "path": "/docs"}
    | {"expires": 4102444800.5},
]


def sent(jar, url):
    request = Request(url)
    jar.add_cookie_header(request)
    return (request.headers.get("Cookie") or b"").decode()


def jar_after(url, *lines):
    jar, request = Jar(), Request(url)
    for cookie in jar.make_cookies(Response(url, headers={"Set-Cookie": list(lines)}), request):
        jar.set_cookie_if_ok(cookie, request)
    return jar


@pytest.mark.parametrize(
    "text",
    [
        NETSCAPE,
        NETSCAPE.replace("\n", "\r\n"),
        NETSCAPE.replace("\t", "    "),
        NETSCAPE.partition("\n")[2].replace("\t0\t", "\t\t"),
        json.dumps({"cookies": LISTED, "origins": []}),
        json.dumps(LISTED),
    ],
)
def test_cookie_files_are_read_however_they_were_saved(text):
    assert parse_cookies(text).cookies == SAVED


@pytest.mark.parametrize(
    ("name", "value"), [("", "abc"), ("my id", "a b=c"), ("my id", ""), ("a  b\xa0c", "abc")]
)
def test_tabs_alone_end_the_name_of_a_cookie(name, value):
    (cookie,) = parse_cookies(f"example.com\tFALSE\t/\tFALSE\t0\t{name}\t{value}\n").cookies
    assert (cookie.name, cookie.value) == (name, value)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_cookies, "id=hush"),
        (parse_cookies, '{"cookies": [{"value": "hush"}]}'),
        (parse_cookies, '[{"name": "a", "value": "hush\\r\\nX: y", "domain": "a.example"}]'),
        (parse_cookies, '{"hush": '),
        (read_cookies, "id=hush"),
        (parse_login, "ada:hush"),
        (parse_login, '{"url": "https://a.example", "password": "hush"}'),
        (parse_login, '{"url": "https://a:hush@a.example", "fields": {"a": "hush"}}'),
        (parse_login, '{"url": "https://a.example", "fields": {"a": ["hush"]}}'),
    ],
)
def test_an_error_repeats_no_secret(parse, text):
    with pytest.raises(ValueError, match=r"\w") as raised:
        parse(text)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://wiki.example.com/docs/a", "empty=; id=a b=c"),
        ("http://wiki.example.com/docs", "empty="),
        ("https://sub.wiki.example.com/docs", "id=a b=c"),
        ("https://example.com/docs", "id=a b=c"),
        ("https://notexample.com/", ""),
    ],
)
def test_a_saved_cookie_goes_only_where_it_belongs(url, expected):
    assert sent(Jar(SAVED), url) == expected


@given(st.lists(st.sampled_from(["a", "b", "ab", "localhost", "co", "uk"]), min_size=1, max_size=4))
def test_a_cookie_without_a_domain_is_for_one_host(labels):
    host = ".".join(labels)
    for jar in (jar_after(f"http://{host}/", "a=1"), Jar([SavedCookie("a", "1", host)])):
        assert sent(jar, f"http://{host}/") == "a=1"
        assert sent(jar, f"http://sub.{host}/") == sent(jar, f"http://x{host}/") == ""


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["a=root; Path=/", "a=deep; Path=/e"], "a=deep; a=root"),
        (["a=1; Max-Age=soon", "b=2; Max-Age=; Path=/", "c=3; Max-Age=60"], "a=1; c=3; b=2"),
        (["a=1; Domain=", "b=2; Domain=; Path=/e", 'c=3; Version="1"'], "a=1; b=2; c=3"),
        (["a=1; Max-Age=0", "b=2; Domain=other.co.uk", "c=3; Domain=co.uk"], ""),
        (["a=1; Domain=example.co.uk"], "a=1"),
    ],
)
def test_cookies_are_kept_as_rfc_6265_says(lines, expected):
    url = "http://www.example.co.uk/e/page"
    assert sent(jar_after(url, *lines), url) == expected


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        *((a, True) for a in ("/users/sign_in", "/wp-login.php", "/?title=Special:UserLogin")),
        *((a, True) for a in ("/doku.php?do=login", "/#/login", "/Account/LogOn?ReturnUrl=/")),
        *((a, False) for a in ("/how-to-log-in", "/page?next=login", "/login/help/reset/mail")),
    ],
)
def test_sign_in_addresses(address, expected):
    assert looks_like_sign_in(f"https://example.com{address}") is expected


def test_one_script_may_serve_the_form_and_the_content():
    script = "https://example.com/index.php"
    assert is_same_page(f"{script}?p=door&next=/a", f"{script}?p=door")
    assert not is_same_page(f"{script}?p=4", f"{script}?p=door")
    assert not is_same_page(f"{script}?p=4", script)


def test_the_sign_in_form_is_told_from_the_others():
    markup = """<meta charset="windows-1252"><base href="/app/">
    <form><input name="user"><input type="password" name="pw"><input type="password" name="pw2">
    </form><form action="join"><input name="user"><input name="mail"><input type=password name=pw>
    </form><form id="in" action="in"><input name="user"><input type="PASSWORD" name="pw">
    <input type="checkbox" name="stay"><button type="button" name="show">Show</button></form>
    <input type="hidden" name="csrf" value="7" form="in"><button form="in" name="go">Go</button>"""
    source = Source(markup.encode(), url="https://example.com/door")
    form = read_password_form(source, ["user", "pw"])
    assert (form.action, form.encoding) == ("https://example.com/app/in", "windows-1252")
    assert form.values == [("user", ""), ("pw", ""), ("csrf", "7"), ("go", "")]


@pytest.mark.parametrize(
    ("form", "expected"),
    [("https://www.a.example/in", [True, False]), ("https://sso.example/in", [True, True])],
)
def test_a_login_is_for_its_own_site_unless_it_is_a_single_sign_on(form, expected):
    urls = ["https://a.example/", "https://b.example/"]
    arguments = WebArguments(url=urls, login={"url": form, "fields": {"pw": "hush"}})
    assert [arguments.credentials().is_signed_in(url) for url in urls] == expected
    assert "hush" not in repr(arguments) + repr(arguments.credentials())


HIDDEN_FORM = '<form style="display: none"><input name=user><input type=password></form>'


@pytest.mark.parametrize(
    ("body", "is_refused"),
    [
        ('<body class="mw-special-Badtitle"><li id="pt-login">Log in</li>', True),
        ('<body class="mw-special-Badtitle"><li id="pt-logout">Log out</li>', False),
        ('<a href="/logout">Out</a><form><input name=u><input type=password></form>', True),
        ('<a href="/logout">Out</a><form><input type=password></form>', False),
        ('<a href="/logout">Out</a><form><input name=new_email><input type=password>', False),
        ('<a href="/logout">Out</a><form><input name=a><input name=b><input type=password>', True),
        ('<a href="/logout">Out</a><form action=save><input><input><input type=password>', False),
        ("<form><input name=user><input name=captcha><input type=password>", True),
        ("<form><input type=password></form>", True),
        (f"<body><noscript>{'Turn scripts on. ' * 20}</noscript><form><input type=password>", True),
        (f"<body><noscript>{'A long thread. ' * 20}</noscript>{HIDDEN_FORM}", False),
        (f"<body><noscript>Members only.</noscript>{HIDDEN_FORM}", True),
        ("<form><input type=password hidden><input type=password></form>", True),
        ("<table><form><tr><td><input type=password><input type=password></form></table>", False),
    ],
)
def test_a_page_that_asks_to_sign_in_is_refused(body, is_refused):
    source = Source(body.encode(), refuses_sign_in=True)
    with pytest.raises(ExtractionError) if is_refused else nullcontext():
        refuse_signed_out(parse_page(source), source)


@pytest.mark.parametrize("arguments", [["a"], None, dict, BaseModel, WebArguments])
def test_only_our_own_spiders_declare_arguments(arguments):
    assert arguments_of(type("Own", (Spider,), {"arguments": arguments})) == []
    assert "url" in {argument.name for argument in arguments_of(HarvestSpider)}
