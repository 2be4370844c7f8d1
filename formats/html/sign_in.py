"""Recognise a page that asks its reader to sign in, and read its password form."""

from collections.abc import Collection
from dataclasses import dataclass

from turbohtml import Element

from ..errors import ErrorCode, ExtractionError
from ..source import Source
from .page import Page, parse_page
from .shell import refuse_shell
from .tree import ASIDE, FOOTER, HEADER, NAVIGATION

SURROUNDINGS = (
    f"{NAVIGATION}, {HEADER}, {FOOTER}, {ASIDE}, [role=search], [id*=sidebar i],"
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
_MAX_OWN_TEXT = 250

_NAMED_PASSWORD = "input[type=password i][name]"
_TYPED = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])"
_SUBMIT = "input[type=submit i], button:is(:not([type]), [type=submit i])"


@dataclass(frozen=True)
class PasswordForm:
    action: str
    # What it sends if nothing is typed: hidden fields, defaults, and the button that Enter presses.
    values: list[tuple[str, str]]
    # The names of the fields that a person types into, and of the password's among them.
    blanks: list[str]
    password: str
    encoding: str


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


def offers_sign_out(source: Source) -> bool:
    """True if the page has a control that signs out. Raises ExtractionError as reading it would."""
    page = parse_page(source)
    refuse_shell(page, source)
    refuse_signed_out(page, source)
    return _can_sign_out(page)


def read_password_form(
    source: Source, names: Collection[str], logged_in: str = ""
) -> PasswordForm | None:
    """Return the form with most of these fields, or None if the page matches `logged_in`."""
    page = parse_page(source)
    if logged_in and page.tree.select_one(logged_in):
        return None
    _gather_outside_controls(page)
    # A form with more passwords registers an account, or changes its password.
    forms = [form for form in page.tree.select("form") if len(_passwords(form)) == 1]
    read = (_read_form(form, page, source.url) for form in forms)
    return max(read, key=lambda form: _fit(form, names), default=None)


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
    if _can_sign_out(page) and not any(form.select_one(_NAME) for form in forms):
        return False
    # The test removes elements, so it gets a fresh parse.
    body = parse_page(source).tree.select_one("body")
    if body is None:
        return False
    body.remove(f"{SURROUNDINGS}, script, style, noscript, template, a, label, button, select")
    body.remove("h1, h2, h3, legend")
    return len(" ".join(body.text.split())) <= _MAX_OWN_TEXT


def _can_sign_out(page: Page) -> bool:
    return any(not control.closest("[hidden]") for control in page.tree.select(_SIGN_OUT))


def _fit(form: PasswordForm, names: Collection[str]) -> tuple[int, int]:
    return sum(name in names for name in form.blanks), -len(form.blanks)


def _passwords(form: Element) -> list[str]:
    return list(dict.fromkeys(field.attr("name") or "" for field in form.select(_NAMED_PASSWORD)))


def _gather_outside_controls(page: Page) -> None:
    """Move each control with a `form` attribute into the form that it names."""
    forms = {form.attr("id"): form for form in page.tree.select("form[id]")}
    for control in page.tree.select(":is(input, button, select, textarea)[form]"):
        if (form := forms.get(control.attr("form"))) and control.closest("form") != form:
            form.append(control.extract())


def _read_form(form: Element, page: Page, url: str) -> PasswordForm:
    values, action = list(form.form_data()), form.attr("action")
    if button := form.select_one(_SUBMIT):
        action = button.attr("formaction") or action
        if name := button.attr("name"):
            values.append((name, button.attr("value") or ""))
    blanks = [name for field in form.select(_TYPED) if (name := field.attr("name"))]
    stated = (form.attr("accept-charset") or "").lower()
    encoding = page.tree.encoding or "utf-8"
    if "utf-8" in stated or encoding.lower().startswith("utf"):
        encoding = "utf-8"
    target = page.absolute(action) if action and action.strip() else url
    return PasswordForm(target, values, blanks, _passwords(form)[0], encoding)
