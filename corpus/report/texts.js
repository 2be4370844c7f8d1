// Draw texts, tables and edits. Harvested text only ever becomes text nodes.

// A long text is drawn in parts, which the browser lays out only as they come into view.
const TEXT_PART = 20_000;
const MOST_MARKS = 2000;

const CELL_BORDER = /\t|(?<!\\)\|/;
const HEADER_RULE = /^\|(?: --- \|)+$/;
const TAGS = { "-": "del", "+": "ins", "": "span" };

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

// A table that scrolls sideways if it must, so that each cell stays under its title.
function grid(header, rows) {
  const line = (tag, cells) => element("tr", "", cells.map((cell) => harvested(tag, "", cell)));
  const table = element("table", "", header && line("th", header), rows.map((cells) => line("td", cells)));
  return Object.assign(element("div", "grid", table), { tabIndex: 0 });
}

function cellsOf(line) {
  const cells = line.split(CELL_BORDER).map((cell) => cell.trim());
  return line.startsWith("|") ? cells.slice(1, -1) : cells;
}

// Rows have tabs between their cells or, in Markdown, bars. Code has tabs only before its words.
function isTable(lines) {
  const rows = lines.filter((line) => line.startsWith("|") || /\S\t/.test(line));
  return lines.length > 1 && rows.length > lines.length / 2;
}

function textView(text, terms) {
  const view = element("div", "text");
  const budget = { marks: MOST_MARKS };
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start + TEXT_PART) + 1 || text.length;
    const blocks = text.slice(start, end).split(/(\n\n+)/).flatMap((block, at) => {
      const lines = block.split("\n").filter((line) => line && !HEADER_RULE.test(line));
      if (!isTable(lines)) return marked(block, terms, budget);
      const rows = lines.map((line) => cellsOf(line).map((cell) => marked(cell, terms, budget)));
      const goesOn = at === 0 && start > 0 && text[start - 2] !== "\n";
      return grid(goesOn ? null : rows.shift(), rows);
    });
    view.append(element("div", text.length > TEXT_PART ? "part" : "", blocks));
    start = end;
  }
  return view;
}

// Cut an edited passage into rows of cells, each a list of nodes.
function editedRows(pieces) {
  const rows = [[[]]];
  for (const [mark, text] of pieces) {
    text.split("\n").forEach((line, lineAt) => {
      if (lineAt) rows.push([[]]);
      line.split(CELL_BORDER).forEach((part, at) => {
        if (at) rows.at(-1).push([]);
        if (part.trim()) rows.at(-1).at(-1).push(element(TAGS[mark], "", part));
      });
    });
  }
  return pieces[0][1].startsWith("|") ? rows.map((cells) => cells.slice(1, -1)) : rows;
}

function edit(place, content) {
  return element("div", "edit", element("span", "place", place), content);
}

const editedLine = (pieces) => harvested("p", "", pieces.map(([mark, text]) => element(TAGS[mark], "", text)));

function edits({ properties, passages, edits: count }) {
  const value = (mark, text) => (text ? [mark, text] : ["", "nothing"]);
  const shown = properties.map(([label, before, after]) =>
    edit(label, editedLine([value("-", before), ["", " → "], value("+", after)])),
  );
  for (let at = 0; at < passages.length; ) {
    const [place, pieces, header] = passages[at++];
    if (!header.length) {
      shown.push(edit(place, editedLine(pieces)));
      continue;
    }
    const rows = editedRows(pieces);
    while (String(passages[at]?.[2]) === String(header)) rows.push(...editedRows(passages[at++][1]));
    shown.push(edit(place, grid(header, rows)));
  }
  return shown.length || count ? shown : [element("p", "soft", "No word of its text changed.")];
}
