// Lets `sign_in` find the fields of a form that a person could fill in, and its button.
(() => {
  const { everything, isVisible, look, text } = __sitesheaf;
  const TYPED =
    "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])";
  const SUBMIT =
    "input:is([type=submit i], [type=image i]), button:not([type=button i], [type=reset i])";
  const BUTTON =
    "button, input[type=button i], input[type=submit i], [role=button], a:not([href]), a[href='#']";

  // A form that asks for the name first often hides a password field, for autofill.
  function isUsable(field) {
    const box = field.getBoundingClientRect();
    const isHidden =
      box.right <= 0 || box.bottom + scrollY <= 0 || field.closest("[aria-hidden=true], [inert]");
    const isOpaque = field.checkVisibility({ opacityProperty: true });
    return isVisible(field) && isOpaque && box.height > 2 && !isHidden && !field.disabled;
  }
  const fields = () => everything("input, select, textarea").filter(isUsable);

  function find(key) {
    const all = fields();
    try {
      return all.find((each) => each.name === key) ?? all.find((each) => each.matches(key));
    } catch {
      // A name need not be valid CSS.
      return undefined;
    }
  }

  function keyOf(field) {
    const attribute = ["placeholder", "aria-label", "type"].find((name) =>
      field.getAttribute(name),
    );
    const described = attribute
      ? `[${attribute}=${JSON.stringify(field.getAttribute(attribute))}]`
      : "";
    return field.name || (field.id ? `#${CSS.escape(field.id)}` : `input${described}`);
  }

  function stored(name) {
    try {
      return Object.entries(window[name]);
    } catch {
      // An error page has no storage.
      return [];
    }
  }

  Object.assign(__sitesheaf, {
    find,
    form(keys) {
      const found = keys.map(find);
      const own = found.find(Boolean);
      const blanks = fields().filter(
        (each) => each.matches(TYPED) && (!own || each.form === own.form),
      );
      return {
        ...look(),
        // By key, the type of its field.
        found: Object.fromEntries(
          keys.flatMap((key, at) => (found[at] ? [[key, found[at].type]] : [])),
        ),
        blanks: blanks.map(keyOf),
        has_unnamed_blank: blanks.some((each) => !each.value && !found.includes(each)),
        passwords: blanks.filter((each) => each.type === "password").length,
        asks_for_code: blanks.some((each) => each.autocomplete === "one-time-code"),
        origin: location.origin,
        local: stored("localStorage"),
        session: stored("sessionStorage"),
      };
    },
    // Return the buttons after the field, with their labels; none if Enter presses its form's own.
    buttons(field) {
      // Without this, a form that no script handles would put the password into the address.
      if (field.form?.matches(":not([method=post i], [method=dialog i])"))
        field.form.setAttribute("method", "post");
      if (field.form && everything(SUBMIT).some((button) => button.form === field.form)) return [];
      const all = everything(`input, ${BUTTON}`);
      const later = all
        .slice(all.indexOf(field) + 1)
        .filter((each) => each.matches(BUTTON) && isVisible(each));
      return later.map((button) => [
        button,
        (button.localName === "input" ? button.value : text(button)).trim(),
      ]);
    },
  });
})();
