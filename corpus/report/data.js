// The records, from the elements that `packing.py` wrote.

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

function readable(source) {
  try {
    return isUrl(source) ? decodeURI(source) : source;
  } catch {
    return source;
  }
}

const index = await unpack("index");
const records = index.rows.map(([source, title, type, status, message, lists, block], number) => ({
  source, title, type, status, message, lists, block, number,
}));
for (const [number, referrers] of Object.entries(index.linkedFrom)) {
  records[number].linkedFrom = referrers.map((each) => records[each] ?? { source: each });
}
const skipped = index.skipped.flatMap(([reason, , sources]) =>
  sources.map((source) => ({ source, title: "", type: "", status: "skipped", message: reason })),
);

const blocks = [];

// Gives each of the rows its `details`: text, facts, warnings and changes.
async function loadDetails(rows) {
  for (const row of rows) {
    if (row.details || row.block === undefined) continue;
    blocks[row.block] ??= unpack(`block-${row.block}`);
    row.details = (await blocks[row.block])[row.number];
    row.details.text = row.details.text.normalize();
  }
}

const members = (name) => records.filter((row) => row.lists.includes(name));
const list = (label, about, rows) => ({ label, about, rows });
const LISTS = {
  all: list("All", "", records),
  changed: list("Changed", "What differs from the run before.", members("changed")),
  new: list("New", "", members("new")),
  removed: list("Removed", "These have left the corpus.", members("removed")),
  broken: list(
    "Broken links",
    "These addresses do not exist. Edit the pages that link to them.",
    members("broken").sort((one, other) => other.linkedFrom.length - one.linkedFrom.length),
  ),
  held: list("Held back", "Each keeps its earlier text until its change is accepted.", members("held")),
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
