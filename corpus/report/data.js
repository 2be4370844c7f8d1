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

// The page calls a state a source. In a row, `source` is the record's address.
const { states } = await unpack("index");
const isSeveral = states.length > 1;
states.forEach((state, stateNumber) => {
  state.number = stateNumber;
  state.records = (state.rows ?? []).map(([source, url, title, type, status, message, events, block, lists], number) => ({
    source, url, title, type, status, message, events, block: `${stateNumber}-${block}`, lists, number, state,
  }));
  for (const [number, referrers] of Object.entries(state.linkedFrom ?? {})) {
    state.records[number].linkedFrom = referrers.map((each) => state.records[each] ?? { source: each });
  }
});
const records = states.flatMap((state) => state.records);

// The latest run first. Only their times can order the runs of different states.
const latestFirst = (one, other) => (other.time ?? 0) - (one.time ?? 0) || (one.run && one.state.number - other.state.number) || 0;

function changeOf(record, [run, kind], at) {
  const [night, time] = record.state.nights[run] ?? [];
  return Object.assign(Object.create(record), { record, run, kind, at, night, time: isSeveral ? Date.parse(time) : run });
}

// One row for each change of a record. It inherits the record's fields.
const changes = records.flatMap((record) => record.events.map((event, at) => changeOf(record, event, at))).sort(latestFirst);
const skipped = states.flatMap((state) =>
  (state.skipped ?? []).flatMap(([reason, , sources]) =>
    sources.map((source) => ({ source, title: "", type: "", status: "skipped", message: reason, state })),
  ),
);

const blocks = {};

// Gives each of the rows its `details`: text, facts, warnings and versions.
async function loadDetails(rows) {
  for (const row of rows.map((each) => each.record ?? each)) {
    if (row.details || row.block === undefined) continue;
    blocks[row.block] ??= unpack(`block-${row.block}`);
    row.details = (await blocks[row.block])[row.number];
    row.details.text = row.details.text.normalize();
  }
}

const list = (label, about, rows) => ({ label, about, rows });

// The lists of one state, or of all.
function listsOf(state) {
  const shown = state ? [state] : states;
  const own = (rows) => (state ? rows.filter((row) => row.state === state) : rows);
  const members = (name) => own(records).filter((row) => row.lists.includes(name));
  const ofKind = (kind) => own(changes).filter((change) => change.kind === kind);
  const period = shown.length > 1 ? "in the period of this report" : shown[0].period;
  const reasons = new Map();
  for (const [reason, count] of shown.flatMap((each) => each.skipped ?? [])) reasons.set(reason, count + (reasons.get(reason) ?? 0));
  const lists = {
    all: list("All", "", members("all")),
    changes: list("Night by night", `What was added, edited and removed ${period}.`, own(changes)),
    changed: list("Changed", `What was edited ${period}.`, ofKind("changed")),
    new: list("New", `What entered the corpus ${period}.`, ofKind("new")),
    removed: list("Removed", `What left the corpus ${period}.`, ofKind("removed")),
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
      `Left out on purpose: ${[...reasons].map(([reason, count]) => `${count.toLocaleString("en")} ${reason}`).join("; ")}.`,
      own(skipped),
    ),
  };
  lists.skipped.count = [...reasons.values()].reduce((sum, count) => sum + count, 0);
  if (lists.skipped.count > lists.skipped.rows.length) lists.skipped.about += " The list has the first of each kind.";
  return lists;
}
