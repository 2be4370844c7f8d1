// Draw rows and records.

const PASSAGES_IN_A_ROW = 3;
const PAGES_IN_A_ROW = 5;
const MORE = "Make the report again with a larger --max-text to see them.";
const ERASED = "Its earlier text is not kept.";

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function address({ source, url }, terms = []) {
  const shown = marked(readable(source), terms);
  return isUrl(url ?? source) ? link(url ?? source, "address", shown) : element("span", "address", shown);
}

const nameOf = (row) => row.title || pathOf(readable(row.source));

function badges(row) {
  const status = row.kind ?? (row.lists?.includes("held") ? "held" : row.status);
  const label = { held: "held back", failed: row.linkedFrom ? "broken" : "never read" }[status] ?? status;
  return [
    isSeveral && element("span", "badge source", row.state.name),
    row.type && element("span", "badge", row.type),
    status !== "unchanged" && element("span", `badge ${status}`, label),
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

// In a row, a passage is cut after so many characters. The record's own view has all of it.
function abridged(changes) {
  let isAbridged = changes.isCut || changes.passages.length > PASSAGES_IN_A_ROW;
  const passages = changes.passages.slice(0, PASSAGES_IN_A_ROW).map(([place, pieces, header]) => {
    // Cutting a row of a table would put its cells under the wrong titles.
    if (header.length && pieces.every(([, text]) => text.length < 2000)) return [place, pieces, header];
    const kept = pieces.slice(0, 13).map(([mark, text]) => [mark, text.length > 300 ? `${text.slice(0, 280)} …` : text]);
    isAbridged ||= kept.length < pieces.length || pieces.some(([, text]) => text.length > 300);
    return [place, kept, []];
  });
  return { ...changes, passages, isAbridged };
}

function referrers(row, most = Infinity) {
  const pages = row.linkedFrom.slice(0, most).map((page) =>
    element("li", "", page.title && harvested("bdi", "", page.title), page.title && " ", address(page)),
  );
  return element("ul", "referrers", pages);
}

// What one run did to a record, in short.
function changeView(row, terms, href) {
  const version = row.details.versions[row.at];
  if (version.isErased) return [element("p", "soft", ERASED)];
  if (version.changes) {
    const changes = abridged(version.changes);
    const rest = `Show ${changes.edits > 1 ? "all " : ""}${counted(changes.edits, "edit")}`;
    return [...edits(changes), changes.isAbridged && link(href, "rest", rest)];
  }
  // A new record's first text is the one that its next change replaced.
  const details = row.kind === "new" ? (row.details.versions[row.at - 1] ?? row.details) : version;
  const opening = snippet({ source: row.source, title: row.title, details }, terms);
  return [opening && harvested("p", "snippet", marked(opening, terms))];
}

function rowView(row, listName, terms, href) {
  const name = harvested("bdi", "", marked(nameOf(row), terms));
  const title = row.details ? link(href, "title", name) : element("span", "title", name);
  const parts = [element("h3", "", title, badges(row)), address(row, terms)];
  if (!row.kind || (row.kind === "removed" && row.at === 0)) parts.push(...problems(row));
  if (row.kind) {
    parts.push(...changeView(row, terms, href));
  } else if (row.linkedFrom && listName !== "all") {
    const count = row.linkedFrom.length;
    parts.push(element("p", "label", `Linked from ${counted(count, "page")}`), referrers(row, PAGES_IN_A_ROW));
    if (count > PAGES_IN_A_ROW) parts.push(link(href, "rest", `Show all ${counted(count, "page")}`));
  } else if (row.details?.text && (!row.message || listName === "held")) {
    parts.push(harvested("p", "snippet", marked(snippet(row, terms), terms)));
  }
  return element("li", "row", parts);
}

const wholeText = ({ text, cut }, terms) => [
  textView(text, terms),
  cut && element("p", "notice", `${counted(cut, "more character")} are left out. ${MORE}`),
].filter(Boolean);

// It is drawn only when it is opened.
function folded(label, draw) {
  const box = element("details", "", element("summary", "", label));
  box.addEventListener("toggle", () => box.append(...draw()), { once: true });
  return box;
}

function versionView(nights, [run, kind], version, terms) {
  const { changes, isErased, text } = version;
  const what = changes?.edits ? counted(changes.edits, "edit") : { new: "Added", changed: "Changed", removed: "Removed" }[kind];
  return element(
    "div",
    "version",
    element("h4", "", `${nights[run]?.[0]} · ${what}`),
    changes && edits(changes),
    changes?.isCut && element("p", "notice", `There was no room for the other edits. ${MORE}`),
    isErased && element("p", "soft", ERASED),
    text && folded("Its text before this", () => wholeText(version, terms)),
  );
}

function recordView(row, terms, back) {
  const { facts, detail, versions } = row.details;
  const isRemoved = row.events[0]?.[1] === "removed" && versions[0].text;
  const shown = isRemoved ? versions[0] : row.details;
  const title = Object.assign(harvested("h2", "", nameOf(row)), { tabIndex: -1 });
  const pairs = Object.entries(facts).flatMap(([label, value]) => [element("dt", "", label), harvested("dd", "", value)]);
  const section = (id, label, ...content) => Object.assign(element("section", "", element("h3", "", label), ...content), { id });
  const history = row.events.map((event, at) => versionView(row.state.nights, event, isRemoved && at === 0 ? {} : versions[at], terms));
  return [
    back,
    title,
    element("p", "where", address(row), badges(row)),
    ...problems(row),
    detail && folded("For whoever runs the harvest", () => [detail]),
    pairs.length && element("dl", "", pairs),
    row.linkedFrom && section("referrers", `Linked from ${counted(row.linkedFrom.length, "page")}`, referrers(row)),
    history.length && section("edits", "Its versions", history),
    (shown.text || shown.cut) &&
      section("text", `${shown.cut ? "Excerpt of its" : "Its"} ${isRemoved ? "last " : ""}text`, wholeText(shown, terms)),
    row.lists.includes("empty") && element("p", "notice", "It was read, and holds no text."),
  ].filter(Boolean);
}
