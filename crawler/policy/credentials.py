"""What the user gives to sign in with. None of it shows in a repr."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, repr=False)
class Login:
    # The page with the password form.
    url: str
    fields: Mapping[str, str]


@dataclass(frozen=True, repr=False)
class SavedCookie:
    name: str
    value: str
    # Without a leading dot.
    domain: str
    includes_subdomains: bool = False
    path: str = "/"
    is_secure: bool = False
    is_http_only: bool = False
    # Unix time; None if it lasts as long as the browser is open.
    expires: int | None = None


@dataclass(frozen=True, repr=False)
class SavedSession:
    cookies: Sequence[SavedCookie] = ()
    # By origin, then by name.
    local_storage: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
