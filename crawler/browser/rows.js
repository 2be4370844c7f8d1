// Remembers the rows that a list drops as it is scrolled, so that the page can be read whole.
(() => {
  const { collapsed, everything, isVisible, markupOf, text } = __sitesheaf;
  const LEAST_ROWS = 3;
  // In pixels, between two rows that follow each other.
  const GAP = 20;
  const ELSEWHERE =
    "nav, aside, dialog, select, svg, pre, [role=navigation], [role=dialog], [role=menu]";
  const LOADING = /^(\W*|.{0,20}\b(loading|laden|chargement|cargando)\b.{0,20})$/i;
  // By container: its rows in order, those that it last showed, and whether it has dropped any.
  const lists = new Map();
  // Each link that the page has had, by its address.
  const links = new Map();
  // The elements in which something has changed since `observe` last ran. At first, all.
  let changed = null;
  let mostRows = 0;
  // The elements that `observe` has come across.
  const met = new WeakSet();

  const written = (element) => markupOf(element, { attribute: __sitesheaf.anchorOf });
  const parentOf = (node) => node.parentElement ?? node.getRootNode().host;
  const lineage = (node) => (node ? [node, ...lineage(parentOf(node))] : []);
  const pathOf = (element) =>
    lineage(element)
      .map((each) => `${each.localName}.${each.classList[0]}`)
      .join();
  const tagsOf = (element) => lineage(element).reduce((tags, each) => `${tags},${each.localName}`, "");
  const middleRow = ({ children }) => children[children.length >> 1];
  const placeOf = (element) => ({ path: pathOf(element), tags: tagsOf(middleRow(element)) });
  const watcher = new MutationObserver(note);
  function note(records) {
    for (const { target } of records) for (const each of lineage(target)) changed?.add(each);
  }

  function isList(element) {
    const { children } = element;
    if (children.length < LEAST_ROWS) return false;
    const tag = middleRow(element).localName;
    const alike = Array.from(children).filter((each) => each.localName === tag);
    return alike.length >= LEAST_ROWS && !element.closest(ELSEWHERE);
  }

  // Take from the lists that have left the page the one that a script has built anew as this element.
  // `key` is what they must share: "path", or only "tags", as a library may give new elements a class.
  function takeFormer(element, orphans, key) {
    if (!orphans.size || !element.children.length || lists.has(element)) return undefined;
    const place = placeOf(element)[key];
    const former = [...orphans].find((each) => lists.get(each)[key] === place);
    const list = lists.get(former);
    (lists.delete(former), orphans.delete(former));
    return list;
  }

  function rowsOf(container) {
    const rows = [];
    for (const element of container.children) {
      const words = collapsed(text(element));
      const targets = [element, ...element.querySelectorAll("a[href]")]
        .map((each) => (each.matches("[href]") ? `${each.getAttribute("href")} ` : ""))
        .join("");
      if (!(words || targets) || !isVisible(element)) continue;
      const { top, height } = element.getBoundingClientRect();
      const parts = element.getElementsByTagName("*").length;
      rows.push({
        element,
        words,
        targets,
        key: words + targets,
        top,
        height,
        parts,
        markup: written(element),
      });
    }
    // A list that reuses its elements may place them in any order.
    const isPlaced =
      rows.length && rows.every((row) => getComputedStyle(row.element).position === "absolute");
    const counts = new Map();
    for (const row of isPlaced ? rows.sort((one, other) => one.top - other.top) : rows) {
      counts.set(row.key, (counts.get(row.key) ?? 0) + 1);
      row.key += ` ${counts.get(row.key)}`;
    }
    // A list that is being scrolled may draw the same blank in the place of each row.
    for (const row of rows)
      row.isStandIn =
        !row.targets && (counts.get(row.words) >= LEAST_ROWS || LOADING.test(row.words));
    return rows;
  }

  // True if a fresh row is an old one in a new state, and not another in its place.
  function isUpdate(old, fresh, scrollers) {
    if (old.targets && old.targets === fresh.targets && !old.isTwin) return true;
    if (old.element !== fresh.element) return false;
    const hasGrown =
      fresh.parts >= old.parts + LEAST_ROWS && fresh.words.startsWith(old.words.slice(0, 20));
    return (
      hasGrown ||
      fresh.height > 1.5 * innerHeight ||
      scrollers.some((each) => fresh.element.contains(each))
    );
  }

  function update(list, rows, scrollers) {
    const keys = new Set(rows.map((row) => row.key));
    const known = new Set(list.rows.map((row) => row.key));
    const fresh = rows.filter((row) => !known.has(row.key));
    const missing = list.shown.filter((row) => !keys.has(row.key));
    for (const old of missing)
      old.isTwin = list.shown.some((each) => each !== old && each.targets === old.targets);
    const outdated = new Set(
      missing.filter(
        (old) => old.isStandIn || fresh.some((each) => isUpdate(old, each, scrollers)),
      ),
    );
    const gone = missing.filter((old) => !outdated.has(old));
    list.drops ||=
      gone.length > 1 ||
      gone.some((old) => (old.targets || old.height > innerHeight / 4) && !old.element.isConnected);
    list.isDrawing = (list.isDrawing || gone.length > 1) && fresh.every((row) => row.isStandIn);
    list.shown = rows;
    if (!list.drops) return void (list.rows = rows);
    const stale = new Set(Array.from(outdated, (old) => old.key));
    // A row may also come back with more to it, having been unfolded while it was out of sight.
    for (const row of fresh.filter((each) => each.targets)) {
      const old = list.rows.find(
        (each) =>
          each.targets &&
          !keys.has(each.key) &&
          row.targets.startsWith(each.targets) &&
          row.words.startsWith(each.words) &&
          each.parts < row.parts,
      );
      if (old) known.add((old.key = row.key));
    }
    const all = list.rows.filter((row) => !stale.has(row.key));
    const indexOf = (row) => all.findIndex((each) => each.key === row.key);
    // New rows go after the known one that they follow, or before the first that follows them.
    const anchor = rows.find((row) => known.has(row.key));
    let at = anchor ? indexOf(anchor) : all.length;
    for (const row of rows) {
      if (known.has(row.key)) at = indexOf(row);
      all.splice(at++, known.has(row.key) ? 1 : 0, row);
    }
    list.rows = all;
  }

  __sitesheaf.rows = {
    lineage,
    // Take in what the lists show now. `scrollers` are the elements that we scroll.
    observe(scrollers) {
      note(watcher.takeRecords());
      if (changed?.size === 0) return;
      const orphans = new Set([...lists.keys()].filter((each) => !each.isConnected));
      const short = [];
      for (const element of everything("*", document.body ?? document)) {
        watch(element.shadowRoot);
        if (element.matches("a[href]") && !links.has(element.href))
          links.set(element.href, written(element));
        const isKnown = lists.has(element);
        const isNew = !met.has(element) && orphans.size > 0;
        met.add(element);
        if (isKnown ? !changed.has(element) : !(isNew || isList(element))) continue;
        if (
          lineage(element)
            .slice(1)
            .some((each) => lists.get(each)?.drops)
        )
          continue;
        if (!isKnown && !isList(element)) {
          short.push(element);
          continue;
        }
        if (!isKnown) {
          const former =
            takeFormer(element, orphans, "path") ?? (isNew && takeFormer(element, orphans, "tags"));
          lists.set(element, former || { rows: [], shown: [], drops: false, ...placeOf(element) });
        }
        update(lists.get(element), rowsOf(element), scrollers);
      }
      // A last page may have a single row. So may a toolbar, which is why these come last.
      for (const key of ["path", "tags"])
        for (const element of short) {
          const former = takeFormer(element, orphans, key);
          if (!former) continue;
          lists.set(element, former);
          update(former, rowsOf(element), scrollers);
        }
      changed = new Set();
    },
    // Return how far down a list's rows are drawn without a gap, from that height in the window.
    drawnUntil(container, start) {
      const boxes = lists
        .get(container)
        .shown.filter((row) => !row.isStandIn)
        .map((row) => row.element.getBoundingClientRect())
        .sort((one, other) => one.top - other.top);
      return boxes.reduce(
        (end, box) => (box.top <= end + GAP ? Math.max(end, box.bottom) : end),
        start,
      );
    },
    stopWaiting: () => lists.forEach((list) => (list.isDrawing = false)),
    containers: () => [...lists.keys()].filter((each) => each.isConnected),
    dropping: () =>
      [...lists].filter(([each, list]) => list.drops && each.isConnected).map(([each]) => each),
    // True if a list has dropped rows, and has not yet drawn those that take their place.
    isDrawing: () => [...lists].some(([each, list]) => list.isDrawing && each.isConnected),
    // A number that rises whenever the page shows a row or a link that it has not shown before.
    count() {
      const now = [...lists]
        .filter(([each]) => each.isConnected)
        .reduce((sum, [, list]) => sum + list.rows.filter((row) => !row.isStandIn).length, 0);
      return (mostRows = Math.max(mostRows, now)) + links.size;
    },
    keptLength: () =>
      [...lists.values()]
        .flatMap((list) => (list.drops ? list.rows : []))
        .reduce((sum, row) => sum + row.markup.length, 0),
    markup(limit) {
      const inner = (node) =>
        lists.get(node)?.drops
          ? lists
              .get(node)
              .rows.map((row) => row.markup)
              .join("")
          : null;
      const whole = __sitesheaf.markup(limit, { inner });
      // Whatever became of their rows, the links are still to be followed.
      const present = new Set(everything("a[href]").map((each) => each.href));
      const lost = [...links].filter(
        ([url, link]) => !present.has(url) && !whole.includes(link.slice(0, link.indexOf(">"))),
      );
      const rest = lost.length ? `<nav hidden>${lost.map(([, link]) => link).join("")}</nav>` : "";
      return whole + rest.toWellFormed();
    },
  };

  function watch(root) {
    if (root)
      watcher.observe(root, {
        subtree: true,
        childList: true,
        characterData: true,
        attributeFilter: ["href", "hidden", "class", "style"],
      });
  }
  watch(document);
})();
