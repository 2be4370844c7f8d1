"""Read a page's password form as a browser would send it."""

from collections.abc import Collection
from dataclasses import dataclass

from turbohtml import Element

from ..source import Source
from .page import Page, parse_page

_PASSWORD = "input[type=password i][name]"
_TYPED = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])"
_SUBMIT = "input[type=submit i], button:is(:not([type]), [type=submit i])"


@dataclass(frozen=True)
class PasswordForm:
    action: str
    # What it sends as it stands: hidden fields, defaults, and the button that Enter presses.
    values: list[tuple[str, str]]
    # The names of the fields that a person types into, and of the password's among them.
    blanks: list[str]
    password: str
    encoding: str


def read_password_form(
    source: Source, names: Collection[str], logged_in: str = ""
) -> PasswordForm | None:
    """The form with most of these fields. None on a page that matches `logged_in`."""
    page = parse_page(source)
    if logged_in and page.tree.select_one(logged_in):
        return None
    _gather_outside_controls(page)
    # A form with more passwords registers an account, or changes its password.
    forms = [form for form in page.tree.select("form") if len(_passwords(form)) == 1]
    read = (_read(form, page, source.url) for form in forms)
    return max(read, key=lambda form: _fit(form, names), default=None)


def _fit(form: PasswordForm, names: Collection[str]) -> tuple[int, int]:
    return sum(name in names for name in form.blanks), -len(form.blanks)


def _passwords(form: Element) -> list[str]:
    return list(dict.fromkeys(field.attr("name") or "" for field in form.select(_PASSWORD)))


def _gather_outside_controls(page: Page) -> None:
    """A control may stand anywhere, and name its form."""
    forms = {form.attr("id"): form for form in page.tree.select("form[id]")}
    for control in page.tree.select(":is(input, button, select, textarea)[form]"):
        if (form := forms.get(control.attr("form"))) and control.closest("form") != form:
            form.append(control.extract())


def _read(form: Element, page: Page, url: str) -> PasswordForm:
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
