// Find rows by words in any order, whatever their case and accents.

const ACCENTED = /[\u00a0\u00c0-\u024f\u0386-\u03ce\u0451\u1e00-\u1fff\u2010-\u2019]/g;
const plainLetters = { "\u00a0": " ", "’": "'", "‘": "'", "‐": "-", "‑": "-", "–": "-", ς: "σ", ø: "o", ł: "l", đ: "d", ı: "i" };

// The length stays the same, so a match in the result is at the same place in the text.
function fold(text) {
  const lower = text.replaceAll("İ", "i").toLowerCase();
  return lower.replace(ACCENTED, (letter) => (plainLetters[letter] ??= letter.normalize("NFD")[0]));
}

// Words in quotes stay together. Each term is a pattern, since "ß" and "ss" differ in length.
function termsOf(query) {
  const found = fold(query.normalize()).matchAll(/["“„]([^"“”]+)["“”]?|[^\s"“”„]+/g);
  const words = [...found].map((match) => match[1] ?? match[0]).filter((term) => term.trim());
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return words.map((text) => Object.assign(new RegExp(escaped(text).replace(/ss|ß/g, "(?:ss|ß)")), { text }));
}

// Every record has the site's host, so that counts only for a term that holds all of it.
function isInHeading(row, term) {
  row.host ??= isUrl(row.source) ? row.source.split("/")[2].replace(/^www\.|:\d+$/g, "") : "";
  row.heading ??= fold(`${pathOf(row.source)}\n${pathOf(readable(row.source))}\n${row.title}`.normalize());
  const namesHost = row.host && term.text.includes(row.host);
  return term.test(namesHost ? fold(`${row.source}\n${readable(row.source)}`) : row.heading);
}

function foldedText(row) {
  return (row.foldedText ??= fold(row.details?.text ?? ""));
}

// All else that a row shows.
function remarks(row) {
  if (row.remarks !== undefined) return row.remarks;
  const { warnings = [], facts = {}, detail, versions = [] } = row.details ?? {};
  const edits = versions.flatMap((version) => version.changes ?? []);
  const pieces = edits.flatMap((each) => each.passages).flatMap(([, pieces]) => pieces);
  const parts = [
    row.message,
    detail,
    ...warnings,
    facts.Author, facts.Keywords, facts.Description, pathOf(facts["Redirects to"] ?? ""),
    ...edits.flatMap((each) => each.properties).map(([, before]) => pathOf(before)),
    ...pieces.filter(([mark]) => mark).map(([, text]) => text),
    row.events?.[0]?.[1] === "removed" ? versions[0].text : "",
    ...(row.linkedFrom?.map((page) => `${pathOf(readable(page.source))} ${page.title ?? ""}`) ?? []),
  ];
  return (row.remarks = fold(parts.join("\n").normalize()));
}

// The rows that match, each with its rank. The lowest is best: the very title, then a title with
// those words in their order, then an address and title that hold every term, then the text.
async function search(terms) {
  await loadDetails(records);
  const ranks = new Map();
  const phrase = terms.map((term) => term.source).join("\\s+");
  const [isTitle, isInTitle] = [new RegExp(`^${phrase}$`), new RegExp(phrase)];
  for (const row of [...records, ...skipped]) {
    const rest = terms.filter((term) => !isInHeading(row, term));
    if (rest.every((term) => term.test(foldedText(row)) || term.test(remarks(row)))) {
      const title = fold(row.title.normalize()).trim();
      ranks.set(row, rest.length ? 3 : isTitle.test(title) ? 0 : isInTitle.test(title) ? 1 : 2);
    }
  }
  return ranks;
}

function matchPattern(terms) {
  const longestFirst = [...terms].sort((one, other) => other.text.length - one.text.length);
  return new RegExp(longestFirst.map((term) => term.source).join("|"), "g");
}

// The words around the first match, or the text's opening.
function snippet(row, terms) {
  const text = row.details?.text ?? "";
  const rest = terms.filter((term) => !isInHeading(row, term));
  const at = terms.length ? foldedText(row).search(matchPattern(rest.length ? rest : terms)) : 0;
  // Most texts begin with their title, which the row shows already.
  const firstLine = text.slice(0, text.indexOf("\n") + 1);
  const opening = firstLine.replace(/^#+ /, "").trim() === row.title ? firstLine.length : 0;
  const start = at > opening + 60 ? at - 50 : opening;
  let words = text.slice(start, start + 220).replace(/\s+/g, " ").trim();
  if (start > opening) words = `… ${words.replace(/^\S{0,20} /, "")}`;
  return start + 220 < text.length ? `${words.replace(/ \S{0,20}$/, "")} …` : words;
}
