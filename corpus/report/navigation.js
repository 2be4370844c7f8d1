// The address's fragment names the view, so that Back, reloading and bookmarks all work.
// `history.state` holds the rest: how many rows were shown, the scroll position and the focus.

const PAGE = 30;
const [overview, recordPane, searchBox, tabs, about, rowsPane, countLine, moreButton] =
  ["overview", "record", "search", "lists", "about", "rows", "count", "more"].map((id) => document.getElementById(id));

const hasPast = changes.some((change) => change.run > 1);
const firstList = ["held", hasPast && "changes", "broken"].find((name) => LISTS[name]?.rows.length) ?? "all";
const isBadNight = document.querySelector("#verdict.bad") && !LISTS.held.rows.length;
const homeList = isBadNight && LISTS.failing.rows.length ? "failing" : firstList;

// What the list now shows. A drawing that is overtaken by a later one gives way.
let current = { name: homeList, terms: [], rows: [] };
let latestDrawing = 0;
let lastSearch = { query: "", ranks: null };
let typingTimer;

const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function hrefTo(changed) {
  const pairs = Object.entries({ ...route(), record: "", ...changed }).filter(([, value]) => value);
  return `#${new URLSearchParams(pairs)}`;
}

function remember() {
  const focus = [...overview.querySelectorAll("a")].indexOf(document.activeElement);
  history.replaceState({ ...history.state, shown: rowsPane.children.length, scroll: scrollY, focus }, "");
}

function matching(name, ranks) {
  const { rows } = LISTS[name];
  if (!ranks) return rows;
  const rank = (row) => ranks.get(row.record ?? row);
  const found = rows.filter((row) => rank(row) !== undefined);
  return found.sort((one, other) => (other.run ?? 0) - (one.run ?? 0) || rank(one) - rank(other));
}

function drawTabs(ranks) {
  const hadFocus = tabs.contains(document.activeElement);
  const names = Object.keys(LISTS).filter((name) => name === "all" || name === current.name || LISTS[name].rows.length);
  tabs.replaceChildren(...names.map((name) => {
    const count = name === "skipped" && !ranks ? skippedCount : matching(name, ranks).length;
    const tab = link(hrefTo({ list: name }), count ? "" : "none", LISTS[name].label, " ", element("b", "", count.toLocaleString("en")));
    tab.dataset.list = name;
    if (name === current.name) tab.setAttribute("aria-current", "true");
    return tab;
  }));
  if (hadFocus) tabs.querySelector("[aria-current]").focus({ preventScroll: true });
}

function appendRows(rows) {
  for (const row of rows) {
    const view = rowView(row, current.name, current.terms, hrefTo({ record: row.source }));
    const above = current.rows[rowsPane.children.length - 1];
    if (row.run !== above?.run) view.prepend(element("h2", "night", index.nights[row.run]));
    rowsPane.append(view);
  }
  const [shown, total] = [rowsPane.children.length, current.rows.length];
  const nothing = current.terms.length ? "Nothing in this list matches." : "There are none.";
  countLine.textContent = total ? `Showing ${shown.toLocaleString("en")} of ${total.toLocaleString("en")}` : nothing;
  moreButton.hidden = shown === total;
}

async function drawList({ list: wanted, q: query = "" }, drawing) {
  const terms = termsOf(query);
  if (terms.length && lastSearch.query !== query) {
    about.textContent = "Searching…";
    const ranks = await search(terms);
    lastSearch = { query, ranks };
  }
  const ranks = terms.length ? lastSearch.ranks : null;
  const name = Object.hasOwn(LISTS, wanted) ? wanted : ranks ? "all" : homeList;
  const rows = matching(name, ranks);
  const first = rows.slice(0, Math.max(PAGE, history.state?.shown ?? 0));
  await loadDetails(first);
  if (drawing !== latestDrawing) return;
  current = { name, terms, rows };
  if (document.activeElement !== searchBox || !typingTimer) searchBox.value = query;
  about.textContent = LISTS[name].about;
  drawTabs(ranks);
  rowsPane.replaceChildren();
  appendRows(first);
  [overview.hidden, recordPane.hidden] = [false, true];
}

async function drawRecord(row, query, drawing) {
  await loadDetails([row]);
  if (drawing !== latestDrawing) return;
  const back = link(hrefTo({}), "back", "← Back to the list");
  // Coming from the list, going back restores its place too.
  if (!overview.hidden && rowsPane.children.length) history.replaceState({ ...history.state, isFromList: true }, "");
  back.addEventListener("click", (event) => {
    if (!history.state?.isFromList) return;
    event.preventDefault();
    history.back();
  });
  recordPane.replaceChildren(...recordView(row, termsOf(query), back));
  [overview.hidden, recordPane.hidden] = [true, false];
  recordPane.querySelector("h2").focus({ preventScroll: true });
  scrollTo(0, 0);
  if (!row.details.versions.some((each) => each.changes)) recordPane.querySelector("#text mark")?.scrollIntoView({ block: "nearest" });
}

async function draw() {
  const drawing = ++latestDrawing;
  const wanted = route();
  const row = wanted.record && records.find((each) => each.source === wanted.record);
  document.body.setAttribute("aria-busy", "true");
  await (row ? drawRecord(row, wanted.q ?? "", drawing) : drawList(wanted, drawing));
  if (drawing !== latestDrawing) return;
  const { scroll, focus } = history.state ?? {};
  if (scroll !== undefined) scrollTo(0, scroll);
  if (!row) overview.querySelectorAll("a")[focus]?.focus({ preventScroll: true });
  document.body.setAttribute("aria-busy", Boolean(typingTimer));
}

function applySearch() {
  clearTimeout(typingTimer);
  typingTimer = undefined;
  history.replaceState(null, "", hrefTo({ q: searchBox.value }));
}

searchBox.addEventListener("input", () => {
  document.body.setAttribute("aria-busy", "true");
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => {
    applySearch();
    draw();
  }, 120);
});

moreButton.addEventListener("click", async () => {
  const [drawing, shown] = [latestDrawing, rowsPane.children.length];
  const rows = current.rows.slice(shown, shown + Math.max(PAGE, Math.min(shown, 500)));
  await loadDetails(rows);
  if (drawing !== latestDrawing || shown !== rowsPane.children.length) return;
  appendRows(rows);
  // The keyboard goes on from the first new row. The button may have vanished.
  const next = rowsPane.children[shown];
  (next.querySelector("a") ?? Object.assign(next, { tabIndex: -1 })).focus();
  remember();
});

document.addEventListener("click", (event) => {
  const clicked = event.target.closest("a");
  if (!clicked) return;
  // A tab that is clicked straight after typing must take the words along.
  if (typingTimer) {
    applySearch();
    if (clicked.dataset.list) clicked.href = hrefTo({ list: clicked.dataset.list });
    draw();
  }
  remember();
  if ("jump" in clicked.dataset) {
    searchBox.scrollIntoView();
    about.focus({ preventScroll: true });
  }
}, true);

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox || overview.hidden) return;
  event.preventDefault();
  searchBox.focus();
});

history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
draw();
