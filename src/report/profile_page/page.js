// Fills in the page and connects its controls. Names reach the page only as text, never as markup.
"use strict";
/* global Model, FlameGraph, Sources */

const ROWS_AT_A_TIME = 100;
const MAX_NEIGHBOURS = 30;
const CONTEXT_LINES = 2;

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page-data").textContent);
const profile = JSON.parse(byId("profile-data").textContent);
const model = new Model(profile, page);
const sources = new Sources(profile.sources, profile.source_lines ?? []);
const state = {
  rows: [], matches: null, chosen: null, limit: ROWS_AT_A_TIME,
  sortKey: page.order, isDescending: true,
};
const threadChoices = [];

function element(tag, text, className) {
  const made = document.createElement(tag);
  if (text !== undefined) made.append(text);
  if (className) made.className = className;
  return made;
}

function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

function amountText(amount) {
  if (profile.sum.unit !== "ns") return amount.toLocaleString("en");
  return `${(amount / 1e6).toLocaleString("en", {minimumFractionDigits: 3})} ms`;
}

/** No share that is above 0 is shown as 0, and none below the whole as 100%. */
function shareText(part, whole = model.sum) {
  const percent = whole ? 100 * part / whole : 0;
  if (part && percent < 0.05) return "<0.1%";
  return part < whole && percent >= 99.95 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function describe(node) {
  const frame = model.frames[node.frame];
  const where = frame.isRoot ? "" : ` (${frame.isInlined ? "inlined, " : ""}${baseName(frame.file)})`;
  return `${shareText(node.weight)}, ${amountText(node.weight)}: ${frame.name}${where}`;
}

const flame = new FlameGraph(byId("flame"), model, {
  describe,
  point: (node) => byId("status").replaceChildren(describe(node)),
  choose,
});

function nameCell(id) {
  const frame = model.frames[id];
  const label = frame.isInlined ? `${frame.short} (inlined)` : frame.short;
  const content = element(frame.isRoot ? "span" : "button", label);
  const cell = element("td", content, "name");

  content.title = frame.name;
  content.addEventListener("click", () => {
    const isInDetails = byId("details").contains(content);
    choose(id);
    if (isInDetails) byId("chosen").focus({preventScroll: true});
  });
  return cell;
}

const numberCell = (text) => element("td", text, "number");
const binaryCell = (id) => element("td", baseName(model.frames[id].file), "dim");

const columns = [
  {key: "self", title: "Self", cell: (row) => numberCell(shareText(row.self))},
  {key: "self", title: "", cell: (row) => numberCell(amountText(row.self))},
  {key: "total", title: "Total", cell: (row) => numberCell(shareText(row.total))},
  ...profile.call_graph === "exact" ?
    [{key: "calls", title: "Calls", cell: (row) => numberCell(row.calls?.toLocaleString("en"))}] : [],
  {key: "short", title: "Function", isText: true, cell: (row) => nameCell(row.id)},
  {key: "file", title: "Binary", isText: true, cell: (row) => binaryCell(row.id)},
];

function compareRows(a, b) {
  const valueOf = (row) => state.sortKey === "file" ? baseName(row.file) : row[state.sortKey] ?? 0;
  const [x, y] = [valueOf(a), valueOf(b)];
  return ((x > y) - (x < y)) * (state.isDescending ? -1 : 1) || b.self - a.self || b.total - a.total;
}

function showFunctions() {
  const rows = state.rows.filter((row) => !state.matches || state.matches[row.id]).sort(compareRows);

  for (const {key, title, heading} of columns) {
    const order = state.isDescending ? "descending" : "ascending";
    heading.setAttribute("aria-sort", title && key === state.sortKey ? order : "none");
  }
  byId("functions").tBodies[0].replaceChildren(...rows.slice(0, state.limit).map((row) => {
    const line = element("tr", undefined, row.id === state.chosen ? "chosen" : "");
    line.dataset.frame = row.id;
    line.append(...columns.map((column) => column.cell(row)));
    return line;
  }));
  byId("more").hidden = rows.length <= state.limit;
}

function fillTable(id, rows) {
  byId(id).hidden = !rows.length;
  byId(id).tBodies[0].replaceChildren(...rows);
}

function neighbourRows(pairs, total) {
  const rows = pairs.slice(0, MAX_NEIGHBOURS).map(([id, weight]) => {
    const row = element("tr");
    row.append(numberCell(shareText(weight, total)), numberCell(amountText(weight)), nameCell(id),
      binaryCell(id));
    return row;
  });
  if (pairs.length > rows.length) {
    rows.push(element("tr", element("td", `${pairs.length - rows.length} more`, "dim")));
  }
  return rows;
}

/** Returns the lines with an amount, and those around them whose text is known. */
function linesWithContext(lines) {
  const all = new Map(lines.map((each) => [`${each.source} ${each.line}`, each]));
  for (const {source, line: middle} of lines) {
    for (let line = middle - CONTEXT_LINES; line <= middle + CONTEXT_LINES; line++) {
      const key = `${source} ${line}`;
      if (!all.has(key) && sources.text(source, line) !== undefined) all.set(key, {source, line});
    }
  }
  return [...all.values()].sort((a, b) => a.source - b.source || a.line - b.line);
}

function sourceRows(lines, total) {
  return linesWithContext(lines).map((each, i, all) => {
    const follows = !i || all[i - 1].source === each.source && all[i - 1].line + 1 === each.line;
    const row = element("tr", undefined, follows ? "" : "gap");
    const place = element("td", `${baseName(profile.sources[each.source])}:${each.line}`, "dim");

    place.title = profile.sources[each.source];
    row.append(numberCell(each.self ? shareText(each.self, total) : ""),
      numberCell(each.total ? shareText(each.total, total) : ""), place,
      element("td", sources.text(each.source, each.line) ?? "", "code"));
    return row;
  });
}

function choose(id) {
  const row = state.rows.find((each) => each.id === id);
  if (!row) return;
  const [callers, callees] = model.neighboursOf(id);

  state.chosen = id;
  byId("chosen").textContent = row.short;
  byId("summary").textContent = `${row.name} in ${row.file}: self ${amountText(row.self)} ` +
    `(${shareText(row.self)}), total ${amountText(row.total)} (${shareText(row.total)}). ` +
    "The shares below are of that total.";
  fillTable("callers", neighbourRows(callers, row.total));
  fillTable("callees", neighbourRows(callees, row.total));
  fillTable("lines", sourceRows(model.linesOf(id), row.total));
  for (const line of byId("functions").tBodies[0].rows) {
    line.classList.toggle("chosen", Number(line.dataset.frame) === id);
  }
}

function search() {
  const text = byId("search").value.trim().toLowerCase();

  state.matches = text ?
    model.frames.map((frame) => !frame.isRoot && frame.name.toLowerCase().includes(text)) : null;
  state.limit = ROWS_AT_A_TIME;
  flame.highlight(state.matches ?? []);
  byId("matched").textContent = text ? `${shareText(model.weightOf(state.matches))} matches` : "";
  showFunctions();
}

function select() {
  model.select(threadChoices[byId("thread").selectedIndex], byId("inlined").checked);
  state.rows = model.functionRows().sort(compareRows);
  flame.show(model.tree());
  search();
  byId("details").hidden = !state.rows.length;
  choose(state.rows.some((row) => row.id === state.chosen) ? state.chosen : state.rows[0]?.id);
}

/** A thread that was renamed has several entries. They are one choice, under its last name. */
function listThreads() {
  const groups = new Map();
  const keyOf = (thread) => thread.tid ?? `${thread.program} ${thread.name}`;
  const offer = (label, isChosen) => {
    byId("thread").append(element("option", label));
    threadChoices.push(isChosen);
  };

  for (const thread of profile.threads) {
    const earlier = groups.get(keyOf(thread))?.value ?? 0;
    groups.set(keyOf(thread), {...thread, value: earlier + thread.value});
  }
  offer("All threads", () => true);
  for (const [key, {name, program, tid, value}] of [...groups].sort((a, b) => b[1].value - a[1].value)) {
    const label = `${name ?? program ?? "[unknown]"}${tid ? ` (tid ${tid})` : ""}`;
    offer(`${label}: ${shareText(value, profile.sum.value)}`, (thread) => keyOf(thread) === key);
  }
}

function addHeadings() {
  for (const column of columns) {
    column.heading = element("th", column.title ? element("button", column.title) : undefined,
      column.isText ? "" : "number");
    column.heading.addEventListener("click", () => {
      state.isDescending = column.key === state.sortKey ? !state.isDescending : !column.isText;
      state.sortKey = column.key;
      showFunctions();
    });
    byId("functions").tHead.rows[0].append(column.heading);
  }
}

function pressAnywhere(event) {
  if (event.key === "Escape") {
    byId("search").value = "";
    search();
    flame.zoom(flame.root);
  } else if (event.key === "/" && event.target !== byId("search")) {
    byId("search").focus();
    event.preventDefault();
  }
}

document.title = byId("title").textContent = byId("title").title = `Profile of ${page.title}`;
byId("remarks").append(...page.remarks.map(
  (text) => element("li", text, text.startsWith("warning:") ? "warning" : "")));
byId("inlined").checked = !page.hides_inlined;
byId("chosen").tabIndex = -1;
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("search").addEventListener("input", search);
byId("thread").addEventListener("change", select);
byId("inlined").addEventListener("change", select);
byId("reset").addEventListener("click", () => flame.zoom(flame.root));
byId("more").addEventListener("click", () => {
  state.limit += 5 * ROWS_AT_A_TIME;
  showFunctions();
});
byId("source-folder").hidden = !profile.sources.length;
byId("folder").addEventListener("change", async (event) => {
  const count = await sources.read(event.target.files);
  choose(state.chosen);
  byId("found").textContent = `Found ${count} of ${profile.sources.length} files.`;
});
document.addEventListener("keydown", pressAnywhere);
addHeadings();
listThreads();
select();
