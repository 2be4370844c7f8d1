// The address's fragment names the view, so that Back, reloading and bookmarks all work.
// `history.state` holds the rest: how many rows were shown, the scroll position and the focus.

const PAGE = 30;
const [overview, recordPane, searchBox, tabs, about, rowsPane, countLine, moreButton] =
  ["overview", "record", "search", "lists", "about", "rows", "count", "more"].map((id) => document.getElementById(id));

// The state whose lists are shown, if one of several is chosen; those lists; and the one to open on.
let scope = scopeOf(undefined);

function scopeOf(state) {
  const lists = listsOf(state);
  const hasPast = lists.changes.rows.some((change) => change.run > 1);
  const first = ["held", hasPast && "changes", "broken"].find((name) => lists[name]?.rows.length) ?? "all";
  const isBadNight = document.querySelector("#verdict.bad") && !lists.held.rows.length;
  return { state, lists, home: isBadNight && lists.failing.rows.length ? "failing" : first };
}

// Show one state's verdict and figures in place of the line for each, or the other way round.
function chooseState(state) {
  if (state === scope.state) return;
  for (const slot of overview.querySelectorAll(".slot")) {
    const content = state && document.getElementById(`${slot.id}-${state.number}`).content;
    slot.replaceChildren(content?.cloneNode(true) ?? "");
  }
  document.getElementById("sources").hidden = Boolean(state);
  scope = scopeOf(state);
}

// What the list now shows. A drawing that is overtaken by a later one gives way.
let current = { name: scope.home, terms: [], rows: [] };
let latestDrawing = 0;
let lastSearch = { query: "", ranks: null };
let typingTimer;

const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function hrefTo(changed) {
  const pairs = Object.entries({ ...route(), record: "", in: "", ...changed }).filter(([, value]) => value);
  return `#${new URLSearchParams(pairs)}`;
}

function remember() {
  const focus = [...overview.querySelectorAll("a")].indexOf(document.activeElement);
  history.replaceState({ ...history.state, shown: rowsPane.children.length, scroll: scrollY, focus }, "");
}

function matching(name, ranks) {
  const { rows } = scope.lists[name];
  if (!ranks) return rows;
  const rank = (row) => ranks.get(row.record ?? row);
  const found = rows.filter((row) => rank(row) !== undefined);
  return found.sort((one, other) => latestFirst(one, other) || rank(one) - rank(other));
}

function drawTabs(ranks) {
  const hadFocus = tabs.contains(document.activeElement);
  const names = Object.keys(scope.lists).filter((name) => name === "all" || name === current.name || scope.lists[name].rows.length);
  tabs.replaceChildren(...names.map((name) => {
    const count = name === "skipped" && !ranks ? scope.lists.skipped.count : matching(name, ranks).length;
    const tab = link(hrefTo({ list: name }), count ? "" : "none", scope.lists[name].label, " ", element("b", "", count.toLocaleString("en")));
    tab.dataset.list = name;
    if (name === current.name) tab.setAttribute("aria-current", "true");
    return tab;
  }));
  if (hadFocus) tabs.querySelector("[aria-current]").focus({ preventScroll: true });
}

function drawReach(terms) {
  const wider = document.getElementById("wider");
  searchBox.placeholder = `Search ${scope.state?.name ?? "all sources"}`;
  wider.hidden = !(scope.state && terms.length);
  wider.firstChild.href = hrefTo({ source: "", list: "" });
}

function appendRows(rows) {
  for (const row of rows) {
    const view = rowView(row, current.name, current.terms, hrefTo({ record: row.source, in: isSeveral && row.state.name }));
    const above = current.rows[rowsPane.children.length - 1];
    const isNextRun = row.run && (row.run !== above?.run || row.state !== above.state);
    if (isNextRun) view.prepend(element("h2", "night", row.night, isSeveral && ` · ${row.state.name}`));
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
  const name = Object.hasOwn(scope.lists, wanted) ? wanted : ranks ? "all" : scope.home;
  const rows = matching(name, ranks);
  const first = rows.slice(0, Math.max(PAGE, history.state?.shown ?? 0));
  await loadDetails(first);
  if (drawing !== latestDrawing) return;
  current = { name, terms, rows };
  if (document.activeElement !== searchBox || !typingTimer) searchBox.value = query;
  about.textContent = scope.lists[name].about;
  drawTabs(ranks);
  if (isSeveral) drawReach(terms);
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
  const named = (name) => (isSeveral ? states.find((state) => state.rows && state.name === name) : undefined);
  const row = wanted.record && (named(wanted.in)?.records ?? records).find((each) => each.source === wanted.record);
  const isOtherState = named(wanted.source) !== scope.state;
  chooseState(named(wanted.source));
  document.body.setAttribute("aria-busy", "true");
  await (row ? drawRecord(row, wanted.q ?? "", drawing) : drawList(wanted, drawing));
  if (drawing !== latestDrawing) return;
  const { scroll, focus } = history.state ?? {};
  if (scroll !== undefined) scrollTo(0, scroll);
  if (!row) overview.querySelectorAll("a")[focus]?.focus({ preventScroll: true });
  if (!row && isOtherState && scroll === undefined) arrive(wanted);
  document.body.setAttribute("aria-busy", Boolean(typingTimer));
}

// The link that led to another state has gone from the page, and the focus with it.
function arrive({ list, q }) {
  if (list || q) return jumpToList();
  scrollTo(0, 0);
  overview.querySelector(scope.state ? "#source h2" : "#sources h2").focus({ preventScroll: true });
}

function jumpToList() {
  searchBox.scrollIntoView();
  about.focus({ preventScroll: true });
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
  if ("jump" in clicked.dataset) jumpToList();
}, true);

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox || overview.hidden) return;
  event.preventDefault();
  searchBox.focus();
});

history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
draw();
