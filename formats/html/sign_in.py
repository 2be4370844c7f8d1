"""Recognise a page that asks its reader to sign in, instead of saying what was asked for."""

from ..errors import ErrorCode, ExtractionError
from ..source import Source
from .page import Page, parse_page

SURROUNDINGS = (
    "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo],"
    "[role=complementary], [role=search], [id*=sidebar i],"
    "div[class*=sidebar i]:not(:has(main, h1))"
)
_CLOSED = "dialog:not([open]), [hidden], [aria-hidden=true], .modal, .dropdown-menu"
_PASSWORD = "input[type=password i]"
_NAME = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i]):not([disabled])"
_SIGN_OUT = ",".join(
    f"a[href*={word} i], form[action*={word} i]"
    for word in "logout log-out logoff signout sign-out sign_out".split()
)
# Pages that refuse a reader with a link to the form, or with the form deep in their own text.
_PLATFORM_REFUSALS = (
    "body.mw-special-Badtitle :is(#pt-login, #pt-login-private, #pt-anonlogin),"
    "body.mw-special-Badtitle #mw-content-text a[href*='returnto='], body.mw-special-Userlogin,"
    ".dokuwiki:is(.mode_denied, .mode_login) #dw__login, body.login #loginform"
)
_PLATFORM_WORDS = (b"mw-special-Badtitle", b"mw-special-Userlogin")
# A page with more characters than these beside its form is an article with a sign-in box.
_MOST_OWN_TEXT = 250


def refuse_signed_out(page: Page, source: Source) -> None:
    if source.refuses_sign_in and _asks_to_sign_in(page, source):
        message = "The site asks to sign in. Pass `login` or `cookies`, or check that they work."
        raise ExtractionError(ErrorCode.LOGIN_REQUIRED, message)
    if source.logged_in and not page.tree.select_one(source.logged_in):
        message = (
            f"Nothing on the page matches logged_in {source.logged_in!r}, so the session has "
            "ended. Check `login` or `cookies`, and the selector."
        )
        raise ExtractionError(ErrorCode.LOGIN_REQUIRED, message)


def _asks_to_sign_in(page: Page, source: Source) -> bool:
    fields = page.tree.select(_PASSWORD)
    if not (fields or any(word in source.data for word in _PLATFORM_WORDS)):
        return False
    if page.tree.select_one(_PLATFORM_REFUSALS):
        return True
    own = [field for field in fields if not field.closest(f"{SURROUNDINGS}, {_CLOSED}")]
    forms = [field.closest("form") or field for field in own]
    # Two fields set a new password, as on a page of preferences.
    forms = [form for form in forms if len(form.select(_PASSWORD)) <= 1]
    if not forms:
        return False
    # A signed-in reader is asked for the password alone, to confirm something.
    can_sign_out = any(not way.closest("[hidden]") for way in page.tree.select(_SIGN_OUT))
    if can_sign_out and not any(form.select_one(_NAME) for form in forms):
        return False
    # The test takes the page apart, so it gets a copy.
    body = parse_page(source).tree.select_one("body")
    if body is None:
        return False
    body.remove(f"{SURROUNDINGS}, script, style, noscript, template, a, label, button, select")
    body.remove("h1, h2, h3, legend")
    return len(" ".join(body.text.split())) <= _MOST_OWN_TEXT
