import gzip
from pathlib import Path

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from OpenSSL import SSL, crypto
from protego import Protego

from sitesheaf.crawler.download import tls
from sitesheaf.crawler.download.compression import DamagedEncoding, decompress, zstd
from sitesheaf.crawler.download.hosts import HostPolicy
from sitesheaf.crawler.download.robots import own_group
from sitesheaf.formats.plain.sitemap import read_sitemap

PACKERS = {"gzip": gzip.compress, "zstd": zstd.compress}


@given(
    st.sampled_from(list(PACKERS)),
    st.lists(st.binary(), min_size=1, max_size=3),
    st.sampled_from([b"", b"\r\n", b"<!-- cached -->", b"\0\0"]),
)
def test_what_follows_a_whole_stream_is_ignored_but_a_cut_one_fails(coding, parts, tail):
    body = b"".join(map(PACKERS[coding], parts))
    assert decompress(body + tail, [coding], 10**6) == b"".join(parts)
    with pytest.raises(DamagedEncoding):
        decompress(body[:-2], [coding], 10**6)


@pytest.mark.parametrize("coding", PACKERS)
def test_decompression_stops_at_the_limit(coding):
    assert len(decompress(PACKERS[coding](bytes(600)) * 5, [coding], 1000)) == 1001


@pytest.mark.parametrize(
    ("group", "agent", "applies"),
    [
        ("site", "sitesheaf/1.0", False),
        ("sheaf", "sitesheaf/1.0", False),
        ("sitesheaf-news", "sitesheaf/1.0", False),
        ("SiteSheaf  # ours", "sitesheaf/1.0", True),
        ("sitesheaf/0.1", "sitesheaf/1.0", True),
        ("Foobot", "Mozilla/5.0 (compatible; Foobot/1.0)", True),
    ],
)
def test_only_our_whole_token_names_our_group(group, agent, applies):
    text = f"User-agent: *\nDisallow: /all\n\nUser-agent: {group}\nDisallow: /own\n"
    rules, name = Protego.parse(text), own_group(text, agent)
    assert (rules.can_fetch("/all", name), rules.can_fetch("/own", name)) == (applies, not applies)


@pytest.mark.parametrize(
    "listing",
    [
        """<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="replies" href="/no"/>
        <link href="http://a.example/a b"/></entry></feed>""",
        """<rss xmlns:atom="http://www.w3.org/2005/Atom"><channel><item><atom:link href="/no"/>
        <link>http://a.example/a b</link></item></channel></rss>""",
        "<rss><channel><item><guid>http://a.example/a b</guid></item></channel></rss>",
        "http://a.example/a b \r\n\r\n",
    ],
)
def test_a_listing_gives_each_entrys_own_link(listing):
    assert read_sitemap(listing.encode()).pages == ["http://a.example/a b"]


@pytest.mark.parametrize(
    ("host", "rule", "is_refused"),
    [
        ("example.com", "named", False),
        ("example.com", "deny", True),
        ("billing", "named", True),
        ("db.corp", "named", True),
        ("db.corp", "allow", False),
        ("wiki.corp", "named", False),
    ],
)
def test_a_name_that_only_a_proxy_resolves(host, rule, is_refused):
    policy = HostPolicy(allowed=None, private_addresses=rule, named_hosts=["wiki.corp"])
    assert bool(policy.check_addresses(host, [])) is is_refused


def test_there_are_public_authorities_even_on_a_system_without_any(monkeypatch):
    paths = tls.ssl.get_default_verify_paths()._replace(openssl_cafile="/nowhere")
    monkeypatch.setattr(tls.ssl, "get_default_verify_paths", lambda: paths)
    assert Path(tls.public_authorities()[0][0]).read_text().count("BEGIN CERTIFICATE") > 50


def test_the_users_authority_adds_to_the_public_ones(monkeypatch):
    public, own = trustme.CA(), trustme.CA()
    public.cert_pem.write_to_path("public.pem")
    own.cert_pem.write_to_path("own.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    monkeypatch.setattr(tls, "public_authorities", lambda: [("public.pem", None)])
    context = SSL.Context(SSL.TLS_METHOD)
    tls.VerifyingPolicy(lambda: context).creatorForNetloc(b"localhost", 443)
    for authority in (public, own):
        leaf = authority.issue_cert("localhost").cert_chain_pems[0].bytes()
        certificate = crypto.load_certificate(crypto.FILETYPE_PEM, leaf)
        crypto.X509StoreContext(context.get_cert_store(), certificate).verify_certificate()
