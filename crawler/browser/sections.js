// Opens folded sections whose routes a harvest would otherwise render one by one, as Swagger UI's.
(() => {
  const { awaitTimers, everything, press } = __sitesheaf;
  const wordsOf = (name) => name.replace(/%[\dA-F]{2}/gi, " ").replace(/[^\p{L}\p{N}]+/gu, "");
  // In milliseconds. A large page is drawn anew for each section, and a step must end in time.
  const LONGEST_BATCH = 2000;
  const opened = new Set();

  // Return the section that a route leads to, if the link is that section's own folding title.
  function sectionOf(link) {
    const route = /^#[/!]/.test(link.hash) && wordsOf(link.hash);
    if (
      !route ||
      link.closest("nav, aside, [role=navigation]") ||
      link.pathname !== location.pathname
    )
      return null;
    const section = link.parentElement?.closest("[id]");
    const isNamed = section && wordsOf(section.id).endsWith(route);
    return isNamed && section.querySelector("[aria-expanded]") ? section : null;
  }

  // The link of a section that opens in place leads to no other page, so it is written as an anchor.
  function anchorOf(element) {
    const section = element.matches("a[href]") && sectionOf(element);
    const isHere =
      section &&
      (element.closest("[aria-expanded]") ||
        section.querySelector("[aria-expanded]").ariaExpanded === "true");
    return isHere ? ` href="#${encodeURIComponent(section.id)}"` : "";
  }

  Object.assign(__sitesheaf, {
    // Follow the links of at most this many folded sections, in place. Return how many there were.
    openSections(most) {
      const isFolded = (link) =>
        link.closest("[aria-expanded=false]") && sectionOf(link) && !opened.has(link.hash);
      const links = everything("a[href]").filter(isFolded).slice(0, most);
      const [before, start] = [opened.size, performance.now()];
      for (const link of links) {
        if (opened.has(link.hash) || performance.now() > start + LONGEST_BATCH) continue;
        opened.add(link.hash);
        awaitTimers();
        press(link);
      }
      return opened.size - before;
    },
    anchorOf,
    // True if a route has led to another view after all.
    hasLostSections: () => opened.size > 0 && !everything("a[href]").some(sectionOf),
  });
})();
