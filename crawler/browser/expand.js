// Presses and scrolls for `expander`, and tells it how far the page has grown.
(() => {
  const { awaitTimers, everything, isVisible, look, markup, press, rows, text } = __sitesheaf;
  // Of a screen. Two stops overlap, which gives the order of their rows.
  const STRIDE = 0.8;
  const PRESSABLE = "button, input[type=button i], [role=button], a, [onclick]";
  // The scrollers that are taken screen by screen, since their lists drop rows.
  const careful = new Set();
  // By control, its label when it was chosen; and those whose press brought nothing.
  let controls = new Map();
  const spent = new Set();
  let numbered = [];
  let pressed = null;
  const headings = () => everything("h1").map(text);
  const [firstAddress, firstHeadings] = [location.href, headings()];

  __sitesheaf.isReadOnly = true;
  addEventListener(
    "submit",
    (event) => (event.preventDefault(), event.stopImmediatePropagation()),
    true,
  );

  const root = () => document.scrollingElement ?? document.documentElement;
  function scrolls(element) {
    const { overflowY } = getComputedStyle(element);
    // A virtual list may hide the browser's scroll bar, and draw its own.
    const isClipped = overflowY === "hidden" && element.scrollHeight > 2 * element.clientHeight;
    return (/auto|scroll/.test(overflowY) || isClipped) && element.clientHeight > 50;
  }
  let scrollers = [];
  function observe() {
    rows.observe(scrollers);
    const around = new Set(rows.containers().flatMap(rows.lineage));
    scrollers = [root(), ...[...around].filter((each) => each !== root() && scrolls(each))];
  }
  const heightOf = (scroller) => Math.min(scroller.clientHeight, innerHeight);
  const endOf = (scroller) => scroller.scrollHeight - scroller.clientHeight;
  const isAtEnd = (scroller) => scroller.scrollTop > endOf(scroller) - 2;
  const move = (scroller, top) => scroller.scrollTo({ top, behavior: "instant" });
  const frames = () =>
    new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

  const ownScroller = (list) =>
    rows.lineage(list).find((each) => scrollers.includes(each) && endOf(each) > 0);
  const droppingIn = (scroller) => rows.dropping().filter((list) => ownScroller(list) === scroller);
  const dropsRows = (scroller) => droppingIn(scroller).length > 0;

  // A list draws some rows beyond its window. Those have been seen, and need no stop of their own.
  function strideOf(scroller) {
    const top = scroller === root() ? 0 : scroller.getBoundingClientRect().top;
    const ends = droppingIn(scroller).map((list) => rows.drawnUntil(list, top) - top);
    const height = heightOf(scroller);
    return Math.max(height, ...ends) - (1 - STRIDE) * height;
  }

  const isUsable = (each) =>
    each.isConnected && isVisible(each) && !spent.has(each) && !each.matches(":disabled");
  const hasPointer = (each) => each && getComputedStyle(each).cursor === "pointer";

  Object.assign(__sitesheaf, {
    growth() {
      observe();
      const isRetitled = firstHeadings.length < 2 && headings().join() !== firstHeadings.join();
      return {
        ...look(),
        rows: rows.count(),
        is_drawing: rows.isDrawing(),
        size: document.documentElement.outerHTML.length + rows.keptLength(),
        has_muted: Boolean(__sitesheaf.hasMuted),
        // The page has become another, or has added another article to its own.
        has_left: location.href !== firstAddress && (isRetitled || __sitesheaf.hasLostSections()),
        is_at_end: scrollers.every(isAtEnd),
        has_unseen_rows: scrollers.some(
          (each) => dropsRows(each) && !(careful.has(each) && isAtEnd(each)),
        ),
      };
    },
    // Return the markup, with a number on each visible element that can be pressed.
    numbered(limit) {
      numbered = [];
      const isPressable = (each) =>
        each.matches(PRESSABLE) || (hasPointer(each) && !hasPointer(each.parentElement));
      const attribute = (each) =>
        isUsable(each) && isPressable(each) ? ` data-sitesheaf="${numbered.push(each) - 1}"` : "";
      return markup(limit, { attribute });
    },
    choose(numbers) {
      controls = new Map(
        numbers.filter((at) => numbered[at]).map((at) => [numbered[at], text(numbered[at])]),
      );
    },
    // Press the first control that is left. Return false if there is none.
    pressNext(selector) {
      // With another label, it may have become another control.
      const isSame = (each) => text(each) === controls.get(each);
      pressed = (selector ? everything(selector) : [...controls.keys()].filter(isSame)).find(
        isUsable,
      );
      if (!pressed) return false;
      __sitesheaf.hasMuted = false;
      awaitTimers();
      press(pressed);
      return true;
    },
    giveUpControl: () => void spent.add(pressed),
    // Scroll on. Each scroller sends one event, since many pages ask for more on every event.
    async scrollOn() {
      rows.stopWaiting();
      awaitTimers();
      const open = scrollers.filter(
        (each) => !isAtEnd(each) || (dropsRows(each) && !careful.has(each)),
      );
      for (const each of open) {
        const stride = STRIDE * heightOf(each);
        if (careful.has(each)) move(each, each.scrollTop + strideOf(each));
        else if (dropsRows(each)) (careful.add(each), move(each, 0));
        // What asks for more may stand above a tall footer, so the last screens are all shown.
        else move(each, Math.max(each.scrollTop + stride, endOf(each) - 2 * stride));
      }
      // A list that is shorter than the window cannot be scrolled, but may wait for just that.
      for (const each of open.length ? [] : scrollers) {
        (each === root() ? document : each).dispatchEvent(
          new Event("scroll", { bubbles: each === root() }),
        );
      }
      await frames();
      return open.length > 0;
    },
  });
  observe();
})();
