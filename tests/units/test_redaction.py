from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.crawler.gather.addresses import Addresses
from sitesheaf.crawler.signin.own_secrets import Secrets, secrets_in
from sitesheaf.crawler.signin.secrets import Redactor, has_csrf_token, without_tokens
from sitesheaf.crawler.workers.jobs import described_links
from sitesheaf.formats.hints import CrawlHints, Link
from sitesheaf.spiders.web_arguments import WebArguments

SITE = "https://example.com"
TOKEN = "9f86d081884c7d659a2feaa0c55ad015"
ACTING = f"""
/bin/delattachment/A/B/fees.pdf?form_token={TOKEN} /A?action=AttachFile&do=del&ticket={TOKEN}
/index.php?mark=forums&hash={TOKEN} /index.php?action=notify;sesc={TOKEN} /x?_wpnonce={TOKEN}
/x?{TOKEN}=1 /flag/it?token={TOKEN} /a.pdf?op=zap&csrf={TOKEN} /x?do=frob&ticket={TOKEN}
/files?action=delete&file=a.pdf&token={TOKEN} /post.php?action=delete_attachment&_wpnonce={TOKEN}
"""
READING = f"""
/files/report.pdf?token={TOKEN} /download?id=3&token={TOKEN} /get/3?token={TOKEN}&expires=17
/?action=download&id=3&_wpnonce={TOKEN} /get?file=a.pdf&token={TOKEN} /upload/a.pdf?token={TOKEN}
/f/9?nonce={TOKEN}&exp=1700000000 /index.php?eID=dumpFile&f=12&token={TOKEN} /#access_token={TOKEN}
/a?access_token={TOKEN} /issues.atom?key={TOKEN} /a?X-Amz-Credential={TOKEN}&X-Amz-Signature={TOKEN}
/in?next=%2Fa%3Faccess_token%3D{TOKEN} /a?ticket=ST-1-{TOKEN} /a?auth={TOKEN}
"""
ORDINARY = f"""
/list?pageToken={TOKEN} /jobs?annonce=12 /glossary?token=noun /commit?hash={TOKEN} /g?sig=storage
/git?action=show&hash={TOKEN} /?do=zoom&ticket=OPS-12345 /coupons?expires=2027 /a?next=/b?c=1
/g?sig=cluster-lifecycle&st=open /a?api_key=YOUR_API_KEY_HERE /a?auth=oauth2-proxy /a?key={TOKEN}
"""


@pytest.mark.parametrize("path", (ACTING + READING).split())
def test_a_token_is_redacted_and_acts_as_before(path):
    redacted, acts = without_tokens(SITE + path), path in ACTING.split()
    assert TOKEN not in redacted
    assert (has_csrf_token(SITE + path), has_csrf_token(redacted)) == (acts, acts)


@pytest.mark.parametrize("pair", ["token=qhzkwpvnmxtrbdgj", "api_key=QHZKWPVNMXTRBDGJ"])
def test_a_token_of_letters_in_one_case_is_redacted(pair):
    assert without_tokens(f"{SITE}/a?{pair}") == f"{SITE}/a?{pair.partition('=')[0]}=REDACTED"


@pytest.mark.parametrize("path", ORDINARY.split())
def test_an_ordinary_parameter_stays(path):
    assert (without_tokens(SITE + path), has_csrf_token(SITE + path)) == (SITE + path, False)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/a?s={}", "/a"),
        ("/a?s={}&b=1#c", "/a?b=1#c"),
        ("/a?b=1&token={}", "/a?b=1"),
        ("/a?s={};b=1", "/a?b=1"),
        ("/a;s={}?b=1", "/a?b=1"),
        ("/s/{}/a", "/s/a"),
        ("/a-{}.html", "/a-REDACTED.html"),
        ("/a?csrf={}", "/a?csrf=REDACTED"),
    ],
)
def test_our_own_value_is_dropped_from_a_url(path, expected):
    assert Redactor((TOKEN,)).url(SITE + path.format(TOKEN)) == SITE + expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("lang", "en"), ("theme", "solarized-dark"), ("session", "1"), ("auth", "signed-out")],
        *[("wikiUserName", "Ada.Lovelace1815"), ("who", "ada1815@example.com"), ("n", "20270102")],
        *[("last", "/news/2027/a1b2c3d4"), ("last_article", TOKEN), ("seen", "harbour-fees-2027")],
        *[("X-Requested-With", "XMLHttpRequest"), ("state", '{"open": "harbour-fees-2027"}')],
        *[("session_start", "2027-01-02"), ("login", "jsmith1984"), ("current_doc", TOKEN)],
        *[("sidebar", "getting-started-guide"), ("session_tz", "America/Los_Angeles")],
        *[("lastvisit", TOKEN), ("tenantId", TOKEN), ("login_time", "1798873200")],
    ],
)
def test_an_ordinary_value_is_no_secret(name, value):
    assert secrets_in(name, value) == ()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("sid", "{}"), ("x", "{}"), ("Authorization", "Bearer {}"), ("sid", "s%3A{}.sig")],
        *[("wordpress_logged_in_1", "ada%7C17%7C{}"), ("oidc", '{{"access_token": "{}"}}')],
    ],
)
def test_a_secret_is_found_within_a_value(name, value):
    assert TOKEN in secrets_in(name, value.format(TOKEN))


PIECES = st.sampled_from(
    [*"/?&;#=%[( a1", "token=", "hash=", "do=", "delete", "sig=", TOKEN, "csrf="]
)


@given(st.lists(PIECES | st.text(max_size=3)).map("".join))
def test_redacting_a_url_again_changes_nothing(rest):
    redacted = without_tokens(url := f"{SITE}/{rest}")
    assert (without_tokens(redacted), has_csrf_token(redacted)) == (redacted, has_csrf_token(url))


@given(st.lists(PIECES | st.text(max_size=3)), st.text("+/=_-.", max_size=3), st.randoms())
def test_no_spelling_of_our_own_value_is_left(pieces, signs, random):
    value = f"k3J9x{signs}Qp7Zr2"
    pieces += [SITE, value, quote(value, safe=""), value.replace("_", r"\_")]
    random.shuffle(pieces)
    text, redactor = "".join(pieces), Redactor((value,))
    assert "Qp7Zr2" not in redactor.text(text) + redactor.url(text)
    assert redactor.text(text).count("\n") == text.count("\n")


@pytest.mark.parametrize("pair", ["password=hush", "passwd=a", "token=qwhzKdnrpXvbtmLsjfgy"])
def test_a_secret_needs_no_digits(pair):
    assert without_tokens(f"{SITE}/?{pair}") == f"{SITE}/?{pair.partition('=')[0]}=REDACTED"


@pytest.mark.parametrize("name", ["secret", "access_token", "api_key", "auth"])
@pytest.mark.parametrize("labels", ["AB", "AA"])
def test_links_that_differ_in_a_key_are_told_apart_by_their_labels(name, labels):
    links = {f"{SITE}/share?{name}={TOKEN}{n}": Link(label) for n, label in enumerate(labels)}
    _, real = described_links(list(links), CrawlHints(links=links), Redactor(), SITE)
    assert len(real) == (2 if labels == "AB" or name == "secret" else 1)


@pytest.mark.parametrize(
    "name",
    "auth_user review_sid golang_sid mail_auth postgrest_auth wiki_session_name X-Product-Key"
    " preview user_credentials".split(),
)
def test_a_random_value_is_a_secret_though_its_name_holds_an_ordinary_word(name):
    assert TOKEN in secrets_in(name, TOKEN)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("X-Api-Key", "correct-horse", True),
        ("X-Auth-Token", "horse@stable", True),
        ("X-Api-Key", "horse", False),
        ("X-Project-Key", "PLATFORM2", False),
        ("X-Sid", "4815162342108", True),
    ],
)
def test_a_header_that_is_named_as_a_key_is_a_secret(name, value, expected):
    assert (value in secrets_in(name, value, is_header=True)) is expected


def secrets_with(name):
    secrets = Secrets(WebArguments(url=[SITE]).credentials(), [])
    secrets.learn(name, TOKEN)
    return secrets


@pytest.mark.parametrize(("name", "is_session"), [("sid", True), ("at", False), ("doc_key", False)])
def test_the_end_of_a_path_is_a_session_only_if_its_cookie_is_named_so(name, is_session):
    secrets, url = secrets_with(name), f"{SITE}/docs/{TOKEN}"
    assert (secrets.redactor.url(url) != url) is is_session
    assert (TOKEN not in secrets.redactor.text(f"[Fees]({url})")) is is_session
    assert (secrets.renewed(url, {name: TOKEN[::-1]}) != url) is is_session
    assert secrets.redactor.url(f"{SITE}/{TOKEN}/a?s={TOKEN}") == f"{SITE}/a"


def test_a_hidden_link_never_takes_the_source_of_a_plain_one():
    addresses, plain = Addresses(secrets_with("sid")), f"{SITE}/docs/"
    urls = [plain + TOKEN, plain]
    links, hidden = described_links(urls, CrawlHints(), addresses.secrets.redactor, SITE)
    assert (list(links), hidden) == ([plain], {})
    addresses.adopt(links, hidden, None)
    addresses.adopt(links, {plain: plain + TOKEN}, None)
    assert addresses.real(plain) is None
