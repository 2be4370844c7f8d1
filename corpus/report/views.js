// Draw rows and records. Harvested text only ever becomes text nodes.

const PASSAGES_IN_A_ROW = 3;
const PAGES_IN_A_ROW = 5;
// A long text is drawn in parts, which the browser lays out only as they come into view.
const TEXT_PART = 20_000;
const MOST_MARKS = 2000;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

// Text in any script runs in its own direction.
const harvested = (...parts) => Object.assign(element(...parts), { dir: "auto" });
const link = (href, className, ...children) => Object.assign(element("a", className, ...children), { href });

function marked(text, terms, budget = { marks: MOST_MARKS }) {
  if (!terms.length || budget.marks <= 0) return [text];
  const whole = text.normalize();
  const nodes = [];
  let shown = 0;
  for (const match of fold(whole).matchAll(matchPattern(terms))) {
    if (budget.marks-- <= 0) break;
    const end = match.index + match[0].length;
    nodes.push(whole.slice(shown, match.index), element("mark", "", whole.slice(match.index, end)));
    shown = end;
  }
  return [...nodes, whole.slice(shown)];
}

function address(source, terms = []) {
  const shown = marked(readable(source), terms);
  return isUrl(source) ? link(source, "address", shown) : element("span", "address", shown);
}

const nameOf = (row) => row.title || readable(row.source).replace(/^https?:\/\/[^/]+/, "");

function badges(row) {
  const isHeld = row.lists?.includes("held");
  return [
    row.type && element("span", "badge", row.type),
    row.status !== "unchanged" && element("span", `badge ${row.status}`, isHeld ? "held back" : row.status),
    row.lists?.includes("unvisited") && element("span", "badge", "not looked at"),
  ];
}

function problems(row) {
  const lastRead = row.status === "stale" && row.details.facts["Last read"];
  const message = row.status === "skipped" ? `Skipped: ${row.message}` : row.message;
  return [
    message && element("p", "problem", message, lastRead && ` Its text is from ${lastRead}.`),
    ...(row.details?.warnings ?? []).map((warning) => element("p", "notice", warning)),
  ];
}

function edit(place, pieces) {
  const tags = { "-": "del", "+": "ins", "": "span" };
  const parts = pieces.map(([mark, text]) => element(tags[mark], "", text));
  return element("div", "edit", element("span", "place", place), harvested("p", "", parts));
}

function edits({ properties, passages, edits: count }, most = Infinity) {
  const values = properties.map(([label, before, after]) =>
    edit(label, [["-", before], ["", " → "], ["+", after]].map(([mark, text]) => (text ? [mark, text] : ["", "nothing"]))),
  );
  const shown = [...values, ...passages.slice(0, most).map(([place, pieces]) => edit(place, pieces))];
  return shown.length || count ? shown : [element("p", "soft", "No word of its text changed.")];
}

// In a row, a passage is cut after so many characters. The record's own view has all of it.
function abridged(changes) {
  let isAbridged = changes.isCut || changes.passages.length > PASSAGES_IN_A_ROW;
  const passages = changes.passages.slice(0, PASSAGES_IN_A_ROW).map(([place, pieces]) => {
    const kept = pieces.slice(0, 13).map(([mark, text]) => [mark, text.length > 300 ? `${text.slice(0, 280)} …` : text]);
    isAbridged ||= kept.length < pieces.length || pieces.some(([, text]) => text.length > 300);
    return [place, kept];
  });
  return { ...changes, passages, isAbridged };
}

function referrers(row, most = Infinity) {
  const pages = row.linkedFrom.slice(0, most).map((page) =>
    element("li", "", page.title && harvested("bdi", "", page.title), page.title && " ", address(page.source)),
  );
  return element("ul", "referrers", pages);
}

function rowView(row, listName, terms, href) {
  const name = harvested("bdi", "", marked(nameOf(row), terms));
  const title = row.details ? link(href, "title", name) : element("span", "title", name);
  const item = element("li", "row", element("h3", "", title, badges(row)), address(row.source, terms), problems(row));
  if (row.linkedFrom && listName !== "all") {
    const count = row.linkedFrom.length;
    item.append(element("p", "label", `Linked from ${counted(count, "page")}`), referrers(row, PAGES_IN_A_ROW));
    if (count > PAGES_IN_A_ROW) item.append(link(href, "rest", `Show all ${counted(count, "page")}`));
  } else if (listName === "changed" && row.details.changes) {
    const changes = abridged(row.details.changes);
    item.append(...edits(changes));
    if (changes.isAbridged) item.append(link(href, "rest", `Show ${changes.edits > 1 ? "all " : ""}${counted(changes.edits, "edit")}`));
  } else if (row.details?.text && !row.message) {
    item.append(harvested("p", "snippet", marked(snippet(row, terms), terms)));
  }
  return item;
}

function textView(text, terms) {
  const view = element("div", "text");
  const budget = { marks: MOST_MARKS };
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start + TEXT_PART) + 1 || text.length;
    view.append(element("div", text.length > TEXT_PART ? "part" : "", marked(text.slice(start, end), terms, budget)));
    start = end;
  }
  return view;
}

function recordView(row, terms, back) {
  const { text, cut, facts, changes } = row.details;
  const more = "Make the report again with a larger --max-text to see them.";
  const title = Object.assign(harvested("h2", "", nameOf(row)), { tabIndex: -1 });
  const pairs = Object.entries(facts).flatMap(([label, value]) => [element("dt", "", label), harvested("dd", "", value)]);
  const section = (id, label, ...content) => Object.assign(element("section", "", element("h3", "", label), ...content), { id });
  return [
    back,
    title,
    element("p", "where", address(row.source), badges(row)),
    ...problems(row),
    pairs.length && element("dl", "", pairs),
    row.linkedFrom && section("referrers", `Linked from ${counted(row.linkedFrom.length, "page")}`, referrers(row)),
    changes && section(
      "edits",
      changes.edits ? counted(changes.edits, "edit") : "What changed",
      edits(changes),
      changes.isCut && element("p", "notice", `There was no room for the other edits. ${more}`),
    ),
    (text || cut) && section(
      "text",
      cut ? "Excerpt of its text" : "Its text",
      textView(text, terms),
      cut && element("p", "notice", `${counted(cut, "more character")} are left out. ${more}`),
    ),
    row.lists.includes("empty") && element("p", "notice", "It was read, and holds no text."),
  ].filter(Boolean);
}
