"""What an address tells about being a sign-in page."""

import re
from urllib.parse import unquote, urlsplit

from .terms import term_of, vocabulary
from .urls import query_pairs

_SIGN_IN = vocabulary(
    """login logon signin userlogin wp-login servicelogin sso authorize authenticate auth
    anmelden anmeldung einloggen connexion se-connecter iniciar-sesión acceder entrar accedi
    inloggen aanmelden logga-in zaloguj logowanie přihlášení giriş
    вход войти 登录 ログイン 로그인"""
)
_RETURN_PARAMETER = re.compile(
    r"next|continue|destination|dest|goto|service|from|camefrom|samlrequest|osdestination|rd"
    r"|(?:return|redirect|back|callback)(?:to)?(?:ur[il])?"
)
_ANY_ENDING = re.compile(r"\.\w{2,6}$")


def is_named_sign_in(url: str) -> bool:
    """As `/users/sign_in` and `?do=login` are, but also a manual's `/commands/login`."""
    parts = urlsplit(url)
    steps = [step for step in unquote(f"{parts.path}/{parts.fragment}").split("/") if step]
    values = [value for name, value in query_pairs(parts.query) if not _is_return(name)]
    names = (_ANY_ENDING.sub("", name).rpartition(":")[2] for name in (*steps[-2:], *values))
    return not _SIGN_IN.isdisjoint(map(term_of, names))


def has_way_back(url: str) -> bool:
    """Whether it is told where to send its reader afterwards."""
    return any(_is_return(name) for name, _ in query_pairs(urlsplit(url).query))


def leads_back_to(url: str, page: str) -> bool:
    """Whether it is told to send its reader back to that page, as any wall before a page is."""
    ways = (value for name, value in query_pairs(urlsplit(url).query) if _is_return(name))
    path = unquote(urlsplit(page).path)
    return any(unquote(way).partition("?")[0].endswith(path) for way in ways)


def is_same_page(url: str, page: str) -> bool:
    """Whether it is `page`, with any way back and any further parameters."""
    one, other = urlsplit(url), urlsplit(page)
    if (one.netloc, one.path.rstrip("/")) != (other.netloc, other.path.rstrip("/")):
        return False
    given, needed = (
        {pair for pair in query_pairs(parts.query) if not _is_return(pair[0])}
        for parts in (one, other)
    )
    # Where one script serves a whole site, its bare address is a page of its own.
    return needed <= given if needed else not given or has_way_back(url)


def _is_return(name: str) -> bool:
    return bool(_RETURN_PARAMETER.fullmatch(term_of(name)))
