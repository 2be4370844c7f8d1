"""Which hosts and addresses may be requested."""

import ipaddress
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Self

from ...corpus.records import Problem, new_problem
from ...corpus.urls import WEB_SCHEMES, host_of, origin, parse_url, root_of
from ...formats.errors import ErrorCode

PrivateAddresses = Literal["named", "deny", "allow"]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Endings that no public name has, and that networks use for their own hosts.
_INTERNAL_DOMAINS = frozenset(
    "internal local localdomain lan home home.arpa corp intranet intra private svc consul".split()
)


def normal_domain(text: str) -> str:
    """Return a typed domain (any case, a port, a scheme, `*.`) in the form that URLs use."""
    bare = re.sub(r"^(?:[a-z]+://)?(?:\*?\.)?", "", text.strip(), flags=re.I)
    if bare.count(":") > 1 and "[" not in bare:
        bare = f"[{bare}]"
    try:
        url = parse_url(f"http://{bare}")
    except ValueError:
        url = None
    if url is None or not re.fullmatch(r"[\w.:\[\]-]+", url.hostname):
        raise ValueError(f"{text!r} is not a domain name; write one like example.com")
    if url.pathname != "/":
        raise ValueError(f"{text!r} has a path; write the domain alone")
    return _unmapped(url.hostname.strip("[]"))


def check_scheme(url: str) -> Problem | None:
    if url.startswith(WEB_SCHEMES):
        return None
    message = f"{url.partition(':')[0]}: URLs are not fetched. Use http or https."
    return new_problem(ErrorCode.UNSUPPORTED_PROTOCOL, message)


def is_under(host: str, domains: Collection[str]) -> bool:
    """True if the host is one of the domains, or a subdomain of one."""
    return any(map(domains.__contains__, _with_parents(host)))


def is_same_or_secured(url: str, named: str) -> bool:
    """True if the URL has the named one's origin, or that host upgraded to https."""
    own = origin(named)
    return origin(url) == own or (own.count(":") == 1 and origin(url) == f"https:{own[5:]}")


def is_localhost(host: str) -> bool:
    return is_under(host, ("localhost",))


@lru_cache(maxsize=1000)
def is_private(address: str) -> bool:
    """True for any address but a public one, including an IPv4 address wrapped in IPv6."""
    ip = ipaddress.ip_address(_unmapped(address))
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in _NAT64 or int(ip) >> 32 == 0:
            ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip.sixtofour:
            ip = ip.sixtofour
        elif ip.is_site_local:
            return True
    return not ip.is_global or ip.is_multicast


@dataclass
class HostPolicy:
    # None allows any host.
    allowed: set[str] | None
    private_addresses: PrivateAddresses
    blocked: Collection[str] = ()
    # The hosts and domains that the user named, which may be private ones.
    named_hosts: Collection[str] = ()
    named_domains: Collection[str] = ()
    # True if `allowed` is only the start URLs' hosts, and grows by those that they redirect to.
    follows_start: bool = False
    # The host of the form that `login` names.
    sign_in_host: str | None = None

    def __post_init__(self) -> None:
        # Each of a page's links is checked, and they lead to few hosts.
        self._check_root = lru_cache(maxsize=1000)(self._check)

    def admit_start_host(self, url: str) -> None:
        """Allow a host that a start URL has redirected to, unless the user chose the hosts."""
        if self.follows_start and self.allowed is not None:
            self.allowed.add(host_of(url).removeprefix("www."))
            self._check_root.cache_clear()

    def for_resources(self) -> Self:
        """Return the policy for a page's scripts and data, which may come from other hosts."""
        return replace(self, allowed=None) if self.follows_start else self

    def for_signing_in(self) -> Self:
        """Return the policy for signing in, which also allows the form's host."""
        policy = self.for_resources()
        if policy.allowed is None or self.sign_in_host is None:
            return policy
        return replace(policy, allowed=policy.allowed | {self.sign_in_host})

    def check_url(self, url: str) -> Problem | None:
        return self._check_root(root_of(url))

    def check_addresses(self, host: str, addresses: Collection[str]) -> Problem | None:
        """Refuse a private host. If only a proxy can resolve it, decide by its name."""
        if addresses:
            fault = "is a private address" if any(map(is_private, addresses)) else None
        elif self.private_addresses == "deny":
            fault = "may be private, since only the proxy can resolve it"
        else:
            is_internal = "." not in host or is_under(host, _INTERNAL_DOMAINS)
            fault = "looks like an internal name" if is_internal else None
        if self.private_addresses == "allow" or not fault:
            return None
        if self.private_addresses == "deny":
            advice = "Change private_addresses=deny to fetch it."
        elif host in self.named_hosts or is_under(host, self.named_domains):
            return None
        else:
            advice = "Name it in allowed_domains, or pass private_addresses=allow, to fetch it."
        return new_problem(ErrorCode.PRIVATE_ADDRESS, f"{host} {fault}. {advice}")

    def _check(self, url: str) -> Problem | None:
        if problem := check_scheme(url):
            return problem
        host = host_of(url)
        if is_under(host, self.blocked):
            message = f"{host} is in blocked_domains. Remove it there to fetch it."
            return new_problem(ErrorCode.DOMAIN_BLOCKED, message)
        if self.allowed is not None and not is_under(host, self.allowed):
            message = f"{host} is not an allowed domain. Add it to allowed_domains to fetch it."
            return new_problem(ErrorCode.DOMAIN_NOT_ALLOWED, message)
        return None


@lru_cache(maxsize=1000)
def _with_parents(host: str) -> tuple[str, ...]:
    labels = _unmapped(host).split(".")
    return tuple(".".join(labels[start:]) for start in range(len(labels)))


def _unmapped(host: str) -> str:
    """Return an IPv4-mapped IPv6 address as IPv4, since it is the same host."""
    return str(ipaddress.IPv6Address(host).ipv4_mapped or host) if ":" in host else host
