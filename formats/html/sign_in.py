"""Recognise a page that asks its reader to sign in, and read its password form."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

import turbohtml
from turbohtml import Element, TokenType

from ..errors import ErrorCode, ExtractionError
from ..source import Source
from ..text.decoding import decode
from .page import Page, attach_shadow_roots, is_xhtml, parse_page, xhtml_as_html
from .platforms import platforms
from .shell import has_scripts, is_shell, refuse_shell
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
# A page with more characters than these beside its form is an article with a sign-in box.
_MAX_OWN_TEXT = 250
_CHANGE = re.compile(r"new[\W_]?(?:e-?mail|user|name|phone)|\b(?:change|update|save|delete)", re.I)

_CONTROLS = ("input", "button", "select", "textarea")
_TYPED = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])"
_SUBMIT = "input:is([type=submit i], [type=image i]), button:not([type=button i], [type=reset i])"
# How a decoy field, which misleads autofill or robots, is kept from people.
_OUT_OF_REACH = (
    "[hidden], [aria-hidden=true], input[tabindex='-1'], .hidden, .hide, .d-none, .invisible,"
    ".sr-only, .visually-hidden, [class*=honeypot i]"
)
_INVISIBLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top)\s*:\s*-\d{3}", re.I
)
# An attribute with which a library sends the form in the browser's place.
_TAKES_OVER = re.compile(r"submit\S*\.prevent|\((?:ng)?submit\)|^(?:ng-|phx-|wire:)submit|hx-post")
# The name of a second password field that registers an account, or changes its password.
_NEW_PASSWORD = re.compile(r"new|old|conf|repeat|retype|again|verif|chk|check|[12]\W*$", re.I)


@dataclass(frozen=True)
class PasswordForm:
    action: str
    # What it sends if nothing is typed: hidden fields, defaults, and the button that Enter presses.
    # None stands for a file field, with no file chosen.
    values: list[tuple[str, str | None]]
    # The names of the fields that a person types into, and of the passwords among them.
    blanks: list[str]
    passwords: list[str]
    # A name from the WHATWG Encoding Standard.
    encoding: str
    enctype: str
    # The name of the field that each CSS selector among the user's keys picks.
    selected: dict[str, str]
    # A selector picks a field without a name, which only a script can send.
    has_nameless: bool
    # It is left to scripts to send it.
    is_scripted: bool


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
    source: Source, keys: Collection[str], logged_in: str = ""
) -> PasswordForm | None:
    """Return the form with most of these fields, or None if the page matches `logged_in`.

    Each key is a field's name, or else a CSS selector.
    """
    page = parse_page(source)
    if logged_in and page.tree.select_one(logged_in):
        return None
    forms = (_read_form(*each, page, source, keys) for each in _controls_by_form(source, page))
    return max(filter(None, forms), key=lambda form: _fit(form, keys), default=None)


def may_show_form(source: Source, keys: Collection[str], may_be_signed_in: bool) -> bool:
    """True if a browser may find a password form on a page that has none, or on the next one."""
    page = parse_page(source)
    fields = page.tree.select(_TYPED)
    has_field = any(_field_of(key, fields) is not None for key in keys)
    if not has_scripts(page):
        return has_field and not page.tree.select_one(_PASSWORD)
    return has_field or not may_be_signed_in or is_shell(page, source)


def _asks_to_sign_in(page: Page, source: Source) -> bool:
    if any(page.classes.select(each.pages.sign_in) for each in platforms() if each.pages.sign_in):
        return True
    fields = page.tree.select(_PASSWORD)
    own = [field for field in fields if not field.closest(f"{SURROUNDINGS}, {_CLOSED}")]
    # In `<table><form><tr>`, the parser leaves the form empty.
    forms = [field.closest("form") or field.closest("table") or field for field in own]
    # Two fields set a new password, as on a page of preferences.
    forms = [form for form in forms if len(_without_decoys(form.select(_PASSWORD), form)) <= 1]
    if not forms:
        return False
    is_member = _can_sign_out(page) or (source.logged_in and page.tree.select_one(source.logged_in))
    if is_member and all(map(_confirms, forms)):
        return False
    # The test removes elements, so it gets a fresh parse.
    body = parse_page(source).tree.select_one("body")
    if body is None:
        return False
    body.remove(f"{SURROUNDINGS}, script, style, template, a, label, button, select")
    # Beside a form that shows, `noscript` only asks for scripts. A forum may have a thread in it,
    # and a hidden form for password managers.
    if not all(map(_is_styled_away, forms)):
        body.remove("noscript")
    body.remove("h1, h2, h3, legend")
    return len(" ".join(body.text.split())) <= _MAX_OWN_TEXT


def _confirms(form: Element) -> bool:
    """True if a signed-in reader's form asks for the password to confirm something else."""
    fields = _without_decoys(form.select(f"{_NAME}, textarea"), form)
    if not fields:
        return True
    # Fields beside a password may also sign someone in, so the form's words must decide.
    buttons = (f"{button.text} {button.attr('value')}" for button in form.select(_SUBMIT))
    path = (form.attr("action") or "").partition("?")[0]
    return bool(_CHANGE.search(" ".join((*_names(fields), *buttons, path))))


def _can_sign_out(page: Page) -> bool:
    return any(not control.closest("[hidden]") for control in page.tree.select(_SIGN_OUT))


def _fit(form: PasswordForm, keys: Collection[str]) -> tuple[int, int]:
    return sum(form.selected.get(key, key) in form.blanks for key in keys), -len(form.blanks)


def _field_of(key: str, fields: list[Element]) -> Element | None:
    """Return the field of that name, or else the first that the key selects."""
    found = [field for field in fields if field.attr("name") == key]
    # A name need not be valid CSS.
    with suppress(ValueError):
        found = found or [field for field in fields if field.matches(key)]
    return next(iter(found), None)


def _controls_by_form(source: Source, page: Page) -> Iterator[tuple[Element, list[Element]]]:
    """Yield each form with the controls that it owns, which need not be inside it.

    A form owns all up to its end tag, even if the parser has closed it, as in `<table><form><tr>`.
    The tree does not show that, so the tags are found by their place in the markup.
    """
    encoding = page.tree.encoding or ""
    markup = xhtml_as_html(source).text if is_xhtml(source) else decode(source.data, encoding)
    tree = turbohtml.parse(markup, allow_declarative_shadow_roots=False)
    attach_shadow_roots(tree)
    forms = {form.position: form for form in tree.select("form")}
    owners, open_form = {}, None
    for tag in turbohtml.tokenize(markup, capture_attributes=False):
        if tag.tag == "form":
            is_start = tag.type is TokenType.START_TAG
            open_form = forms.get((tag.line, tag.col), open_form) if is_start else None
        elif tag.tag in _CONTROLS:
            owners[tag.line, tag.col] = open_form
    by_id = {form.attr("id"): form for form in reversed(forms.values())}
    controls: dict[object, list[Element]] = {position: [] for position in forms}
    for control in tree.select(",".join(_CONTROLS)):
        if (named := control.attr("form")) is not None:
            form = by_id.get(named)
        elif (form := owners.get(control.position)) is None:
            form = control.closest("form")
        if form is not None and _inert_parent(control) == _inert_parent(form):
            controls[form.position].append(control)
    return ((form, controls[position]) for position, form in forms.items())


def _inert_parent(element: Element) -> object:
    return next((up for up in element.ancestors if _is_inert(up)), None)


def _is_inert(node: object) -> bool:
    return isinstance(node, Element) and node.tag in ("template", "datalist")


def _read_form(
    form: Element, controls: list[Element], page: Page, source: Source, keys: Collection[str]
) -> PasswordForm | None:
    """Return None unless it is a form to sign in with."""
    picked = {key: field for key in keys if (field := _field_of(key, controls)) is not None}
    selected = {key: name for key, field in picked.items() if (name := field.attr("name"))}
    names = {selected.get(key, key) for key in keys}
    typed = [field for field in controls if field.attr("name") and field.matches(_TYPED)]
    shown = _without_decoys(typed, form)
    # A form may reveal its password field only once the name has been typed.
    if not any(field.matches(_PASSWORD) for field in shown):
        shown += [field for field in typed if field.matches(_PASSWORD)]
    shown = [field for field in typed if field in shown or field.attr("name") in names]
    passwords = _names([field for field in shown if field.matches(_PASSWORD)])
    # A style sheet may hide a decoy too, so a second password rules a form out only by its name.
    left_blank = [name for name in passwords if name not in names]
    if not passwords or (len(passwords) > 1 and any(map(_NEW_PASSWORD.search, left_blank))):
        return None
    button = next((control for control in controls if control.matches(_SUBMIT)), None)

    def setting(name: str) -> str:
        own = None if button is None else button.attr(f"form{name}")
        return ((form.attr(name) if own is None else own) or "").strip()

    action, enctype = setting("action"), setting("enctype").lower()
    labels = (form.attr("accept-charset") or "").replace(",", " ").split()
    encoding = _encoding([*labels, page.tree.encoding or source.charset])
    values = [pair for control in controls for pair in _entries(control, button, encoding)]
    target = page.absolute(action) if action else source.url
    has_nameless = len(selected) < len(picked)
    has_no_target = action in ("", "#") and setting("method").lower() != "post"
    has_button = any(each.matches(f"{_SUBMIT}, button, [type=button i]") for each in controls)
    is_scripted = has_nameless or (has_no_target and has_button) or target.startswith("javascript:")
    # With an action, it works without scripts too.
    is_scripted |= action in ("", "#") and any(map(_TAKES_OVER.search, form.attrs))
    return PasswordForm(
        target,
        values,
        _names(shown),
        passwords,
        encoding,
        enctype,
        selected,
        has_nameless,
        is_scripted and has_scripts(page),
    )


def _without_decoys(fields: list[Element], form: Element) -> list[Element]:
    """Return the fields that a person can see, once the form itself is shown."""

    def is_hidden(node: object) -> bool:
        if not isinstance(node, Element) or node == form or node in form.ancestors:
            return False
        return node.matches(_OUT_OF_REACH) or _is_styled_away(node)

    return [field for field in fields if not any(map(is_hidden, (field, *field.ancestors)))]


def _is_styled_away(element: Element) -> bool:
    return bool(_INVISIBLE.search(element.attr("style") or ""))


def _names(fields: list[Element]) -> list[str]:
    return list(dict.fromkeys(field.attr("name") or "" for field in fields))


def _encoding(labels: list[str]) -> str:
    """Return the first encoding that browsers know, or UTF-8 if they send no form in it."""
    for label in filter(None, labels):
        with suppress(LookupError):
            name = turbohtml.parse(b"", encoding=label).encoding or "UTF"
            return "UTF-8" if name.startswith(("UTF", "replacement")) else name
    return "UTF-8"


def _entries(
    control: Element, button: Element | None, encoding: str
) -> list[tuple[str, str | None]]:
    """Return what a control adds to the form's data when that button is pressed."""
    name, value = control.attr("name") or "", control.attr("value")
    # The button counts even if it is disabled, since scripts enable it once something is typed.
    if control == button:
        if control.matches("input[type=image i]"):
            return [(f"{name}.{axis}" if name else axis, "0") for axis in "xy"]
        label = "Submit" if control.tag == "input" else ""
        return [(name, label if value is None else value)] if name else []
    if not name or control.matches(":disabled"):
        return []
    if control.matches("input[type=file i]"):
        return [(name, None)]
    if control.matches("input[type=hidden i][name=_charset_ i]"):
        return [(name, encoding)]
    # Only a form has `form_data`, and only for what is inside it.
    holder = Element("form")
    control.wrap(holder)
    entries: list[tuple[str, str | None]] = [*holder.form_data()]
    if direction := control.attr("dirname"):
        entries.append((direction, "rtl" if control.matches(":dir(rtl)") else "ltr"))
    return entries
