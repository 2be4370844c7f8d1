// Rows are drawn a page at a time, and harvested text only ever becomes text nodes.
const PAGE = 100;
const lists = JSON.parse(document.getElementById("lists").textContent);
const tabs = [...document.querySelectorAll("[data-list]")];
const filter = document.querySelector("input");
const rows = document.getElementById("rows");
const more = document.getElementById("more");
let current = [];
let matching = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function address(source) {
  if (!/^https?:\/\//.test(source)) return source;
  return Object.assign(element("a", "", source), { href: source });
}

function passage(pieces) {
  const tags = { "-": "del", "+": "ins", "": "span" };
  return element("p", "diff", ...pieces.map(([mark, text]) => element(tags[mark], "", text)));
}

function row([source, title, type, note, parent, diff]) {
  const item = element("li", "");
  if (title) item.append(element("b", "", title));
  if (type) item.append(element("span", "type", type));
  item.append(element("div", "address", address(source)));
  if (note) item.append(element("div", "note", note));
  if (parent) item.append(element("div", "address", "Linked from ", address(parent)));
  item.append(...(diff ?? []).map(passage));
  return item;
}

function showMore() {
  rows.append(...matching.slice(rows.children.length, rows.children.length + PAGE).map(row));
  const shown = rows.children.length;
  const count = `Showing ${shown.toLocaleString()} of ${matching.length.toLocaleString()}`;
  document.getElementById("count").textContent = shown ? count : "None.";
  more.hidden = shown === matching.length;
}

function applyFilter() {
  const wanted = filter.value.toLowerCase();
  matching = current.filter((cells) => cells.slice(0, 5).join(" ").toLowerCase().includes(wanted));
  rows.replaceChildren();
  showMore();
}

function select(chosen) {
  for (const tab of tabs) tab.setAttribute("aria-pressed", tab === chosen);
  current = lists[chosen.dataset.list];
  applyFilter();
}

for (const tab of tabs) tab.addEventListener("click", () => select(tab));
filter.addEventListener("input", applyFilter);
more.addEventListener("click", showMore);
select(tabs.find((tab) => lists[tab.dataset.list].length) ?? tabs[0]);
