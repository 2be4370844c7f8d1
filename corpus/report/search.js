// Find rows by words in any order, whatever their case and accents.

const ACCENTED = /[\u00a0\u00c0-\u024f\u0386-\u03ce\u0451\u1e00-\u1fff\u2010-\u2019]/g;
const plainLetters = { "\u00a0": " ", "’": "'", "‘": "'", "‐": "-", "‑": "-", "–": "-", ς: "σ", ø: "o", ł: "l", đ: "d", ı: "i" };

// The length stays the same, so a match in the result is at the same place in the text.
function fold(text) {
  const lower = text.replaceAll("İ", "i").toLowerCase();
  return lower.replace(ACCENTED, (letter) => (plainLetters[letter] ??= letter.normalize("NFD")[0]));
}

// Words in quotes stay together.
function termsOf(query) {
  const found = fold(query.normalize()).matchAll(/["“„]([^"“”]+)["“”]?|[^\s"“”„]+/g);
  return [...found].map((match) => match[1] ?? match[0]).filter((term) => term.trim());
}

function heading(row) {
  return (row.heading ??= fold(`${row.source}\n${readable(row.source)}\n${row.title}`.normalize()));
}

function foldedText(row) {
  return (row.foldedText ??= fold(row.details?.text ?? ""));
}

// All else that a row shows.
function remarks(row) {
  if (row.remarks !== undefined) return row.remarks;
  const { warnings = [], facts = {}, changes } = row.details ?? {};
  const pieces = changes?.passages.flatMap(([, pieces]) => pieces) ?? [];
  const parts = [
    row.message,
    ...warnings,
    facts.Author, facts.Keywords, facts.Description, facts["Redirects to"],
    ...(changes?.properties.map(([, before]) => before) ?? []),
    ...pieces.filter(([mark]) => mark).map(([, text]) => text),
    ...(row.linkedFrom?.map((page) => `${readable(page.source)} ${page.title ?? ""}`) ?? []),
  ];
  return (row.remarks = fold(parts.join("\n").normalize()));
}

// The rows that match, each with its rank: 0 if its address and title hold every term, else 1.
async function search(terms) {
  await loadDetails(records);
  const ranks = new Map();
  for (const row of [...records, ...skipped]) {
    const rest = terms.filter((term) => !heading(row).includes(term));
    if (rest.every((term) => foldedText(row).includes(term) || remarks(row).includes(term))) {
      ranks.set(row, rest.length ? 1 : 0);
    }
  }
  return ranks;
}

function matchPattern(terms) {
  const longestFirst = [...terms].sort((one, other) => other.length - one.length);
  return new RegExp(longestFirst.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "g");
}

// The words around the first match, or the text's opening.
function snippet(row, terms) {
  const text = row.details?.text ?? "";
  const rest = terms.filter((term) => !heading(row).includes(term));
  const at = terms.length ? foldedText(row).search(matchPattern(rest.length ? rest : terms)) : 0;
  // Most texts begin with their title, which the row shows already.
  const firstLine = text.slice(0, text.indexOf("\n") + 1);
  const opening = firstLine.replace(/^#+ /, "").trim() === row.title ? firstLine.length : 0;
  const start = at > opening + 60 ? at - 50 : opening;
  let words = text.slice(start, start + 220).replace(/\s+/g, " ").trim();
  if (start > opening) words = `… ${words.replace(/^\S{0,20} /, "")}`;
  return start + 220 < text.length ? `${words.replace(/ \S{0,20}$/, "")} …` : words;
}
