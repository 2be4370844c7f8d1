"""Verify certificates against the public authorities and the user's own, and name what is wrong."""

import os
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from OpenSSL import SSL
from OpenSSL.crypto import X509
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

_CODES = SSL.X509VerificationCodes
_TRUST_IT = "put that certificate in the file that SSL_CERT_FILE names"
_CAUSES = {
    _CODES.ERR_CERT_HAS_EXPIRED: "its certificate has expired. Renew it",
    _CODES.ERR_CERT_NOT_YET_VALID: "its certificate is not valid yet. Check this machine's clock",
    _CODES.ERR_DEPTH_ZERO_SELF_SIGNED_CERT: f"it is self-signed. To trust it, {_TRUST_IT}",
}
_UNKNOWN_ISSUER = (
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    _CODES.ERR_SELF_SIGNED_CERT_IN_CHAIN,
)


class Untrusted(Exception):
    """A certificate was refused. The message gives the cause and what to do about it."""


@implementer(IPolicyForHTTPS)
class VerifyingPolicy:
    """Verifies each connection. All share one context, as loading the authorities is slow."""

    def __init__(self, new_context: Callable[[], SSL.Context]) -> None:
        self._new_context = new_context

    def creatorForNetloc(self, hostname: bytes, port: int) -> "_Connector":
        return _Connector(self._context, hostname.decode("ascii").strip("[]"))

    @cached_property
    def _context(self) -> SSL.Context:
        context = self._new_context()
        context.set_default_verify_paths()
        for file, folder in public_authorities():
            with suppress(SSL.Error):
                context.load_verify_locations(file, folder)
        return context


def public_authorities() -> list[tuple[str | None, str | None]]:
    """Return the system's CA file and folder, which OpenSSL drops when SSL_CERT_FILE is set."""
    system = ssl.get_default_verify_paths()
    file = system.openssl_cafile
    if not Path(file).is_file():
        import certifi

        file = certifi.where()
    return [(file, None), (None, system.openssl_capath)]


@implementer(IOpenSSLClientConnectionCreator)
class _Connector:
    def __init__(self, context: SSL.Context, host: str) -> None:
        self._context, self._host = context, host

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        def verify(_: object, certificate: X509, code: int, depth: int, is_valid: int) -> bool:
            if not is_valid:
                fault = _cause(certificate, code, depth)
            elif depth == 0 and not self._is_for_host(certificate):
                fault = "its certificate is for another name. Check the URL"
            else:
                return True
            tlsProtocol.failVerification(Failure(Untrusted(fault)))
            return False

        connection = SSL.Connection(self._context)
        if not _is_address(self._host):
            connection.set_tlsext_host_name(self._host.encode())
        connection.set_verify(SSL.VERIFY_PEER, verify)
        return connection

    def _is_for_host(self, certificate: X509) -> bool:
        is_address = _is_address(self._host)
        check = verify_certificate_ip_address if is_address else verify_certificate_hostname
        try:
            check(certificate.to_cryptography(), self._host)
        except (VerificationError, CertificateError, ValueError):
            return False
        return True


def _cause(certificate: X509, code: int, depth: int) -> str:
    if code not in _UNKNOWN_ISSUER:
        return _CAUSES.get(code, f"its certificate is not valid (OpenSSL's error {code})")
    own = os.environ.get("SSL_CERT_FILE")
    if own and not Path(own).is_file():
        return f"its authority is unknown, and SSL_CERT_FILE ({own}) is not a file. Correct that"
    issuer = certificate.to_cryptography().issuer.rfc4514_string()[:100]
    if depth:
        return f"its authority ({issuer}) is unknown. To trust it, {_TRUST_IT}"
    return (
        f"it omits the certificate of its issuer ({issuer}). Have the server send its "
        f"intermediate certificate, or {_TRUST_IT}"
    )


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
