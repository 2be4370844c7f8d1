import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.crawler.download.hosts import HostPolicy, is_private, is_under, normal_domain
from sitesheaf.crawler.signin.credentials import Credentials

labels = st.from_regex(r"[a-z]{1,8}", fullmatch=True)


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1
    ::1 :: fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1""".split(),
)
def test_private_addresses(address):
    assert is_private(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:4700::1", "::ffff:93.184.216.34"])
def test_public_addresses(address):
    assert not is_private(address)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Example.COM.", "example.com"),
        ("https://example.com:8443/", "example.com"),
        ("*.example.com", "example.com"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("0x7f.1", "127.0.0.1"),
        ("::ffff:10.0.0.1", "10.0.0.1"),
    ],
)
def test_domains_as_typed(typed, expected):
    assert normal_domain(typed) == expected


@pytest.mark.parametrize("typed", ["example.com/docs", "exa mple.com", "*"])
def test_what_is_not_a_domain_is_refused(typed):
    with pytest.raises(ValueError, match="domain"):
        normal_domain(typed)


@given(labels, labels)
def test_only_whole_labels_make_a_subdomain(prefix, name):
    domain = f"{name}.com"
    assert is_under(f"{prefix}.{domain}", {domain})
    assert not is_under(f"{prefix}{domain}", {domain})
    assert not is_under(f"{domain}.{prefix}.org", {domain})


def test_one_private_address_among_public_ones_is_refused():
    policy = HostPolicy(allowed=None, private_addresses="named", named_hosts={"intranet.example"})
    addresses = ["93.184.216.34", "10.0.0.1"]
    assert policy.check_addresses("other.example", addresses)["code"] == "private_address"
    assert policy.check_addresses("intranet.example", addresses) is None


def test_headers_follow_an_upgrade_but_not_a_downgrade():
    secret = {"X-Key": "hush"}
    credentials = Credentials(
        headers_by_origin={"http://a.example": secret, "https://b.example": secret}
    )
    assert credentials.headers_for("https://a.example/") == secret
    assert credentials.headers_for("http://b.example/") == {}
    assert credentials.headers_for("https://a.example:8443/") == {}
