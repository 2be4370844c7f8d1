// The records, from the elements that `page.py` wrote.

async function unpack(id) {
  const text = document.getElementById(id).textContent;
  if (text.startsWith("{")) return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const isUrl = (source) => /^https?:\/\//.test(source);

const pathOf = (source) => source.replace(/^https?:\/\/[^/]+/, "");

function readable(source) {
  try {
    return isUrl(source) ? decodeURI(source) : source;
  } catch {
    return source;
  }
}

const index = await unpack("index");
const records = index.rows.map(([source, url, title, type, status, message, events, block, lists], number) => ({
  source, url, title, type, status, message, events, block, lists, number,
}));
// One row for each change of a record, the latest run first. It inherits the record's fields.
const changes = records
  .flatMap((record) => record.events.map(([run, kind], at) => Object.assign(Object.create(record), { record, run, kind, at })))
  .sort((one, other) => other.run - one.run);
for (const [number, referrers] of Object.entries(index.linkedFrom)) {
  records[number].linkedFrom = referrers.map((each) => records[each] ?? { source: each });
}
const skipped = index.skipped.flatMap(([reason, , sources]) =>
  sources.map((source) => ({ source, title: "", type: "", status: "skipped", message: reason })),
);

const blocks = [];

// Gives each of the rows its `details`: text, facts, warnings and versions.
async function loadDetails(rows) {
  for (const row of rows.map((each) => each.record ?? each)) {
    if (row.details || row.block === undefined) continue;
    blocks[row.block] ??= unpack(`block-${row.block}`);
    row.details = (await blocks[row.block])[row.number];
    row.details.text = row.details.text.normalize();
  }
}

const members = (name) => records.filter((row) => row.lists.includes(name));
const ofKind = (kind) => changes.filter((change) => change.kind === kind);
const list = (label, about, rows) => ({ label, about, rows });
const LISTS = {
  all: list("All", "", members("all")),
  changes: list("Night by night", `What was added, edited and removed ${index.period}.`, changes),
  changed: list("Changed", `What was edited ${index.period}.`, ofKind("changed")),
  new: list("New", `What entered the corpus ${index.period}.`, ofKind("new")),
  removed: list("Removed", `What left the corpus ${index.period}.`, ofKind("removed")),
  broken: list(
    "Broken links",
    "These addresses do not exist. Edit the pages that link to them.",
    members("broken").sort((one, other) => other.linkedFrom.length - one.linkedFrom.length),
  ),
  held: list("Held back", "Each keeps the text shown here. Accepting the changes would replace or remove it.", members("held")),
  failing: list("Failures", "These could not be read. A stale one keeps its last good text.", members("failing")),
  unvisited: list("Not looked at", "The run stopped before these, so they are as an earlier run found them.", members("unvisited")),
  empty: list("No text", "These were read, and hold no text.", members("empty")),
  warned: list("Warnings", "These were read, but perhaps not all of them.", members("warned")),
  skipped: list(
    "Skipped",
    `Left out on purpose: ${index.skipped.map(([reason, count]) => `${count.toLocaleString("en")} ${reason}`).join("; ")}.`,
    skipped,
  ),
};
const skippedCount = index.skipped.reduce((sum, [, count]) => sum + count, 0);
if (skippedCount > skipped.length) LISTS.skipped.about += " The list has the first of each kind.";
