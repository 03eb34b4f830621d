// Connects the page's parts. All that the user has chosen is in the URL, and the page is drawn from that
// alone, so Back, Forward and a reload need nothing of their own.
"use strict";
/* global Model, FlameGraph, FunctionTable, Details, Sources, Timeline, threadChoices, byId, page, profile,
   element, baseName, amountText, shareText, shownName */

const model = new Model(profile, page);
const sources = new Sources(profile.sources, profile.source_lines ?? []);
const choices = threadChoices();
const details = new Details(model, sources);
const table = new FunctionTable(page.order, (frame) => go({function: frame}));
const timeline = profile.timeline && new Timeline((slices) => go({time: slices?.join("-")}));
const flame = new FlameGraph(byId("flame"), model, {
  describe,
  point: (node) => byId("status").replaceChildren(describe(node)),
  open: (node) => go({zoom: framesTo(node).join("."), function: node.frame}),
});

/** What is on the page now, so that a change redraws only what depends on it. */
const shown = {};

function describe(node) {
  const frame = model.frames[node.frame];
  const where = `(${frame.isInlined ? "inlined, " : ""}${baseName(frame.file)})`;
  return `${shareText(node.weight, model.sum)}, ${amountText(node.weight)}: ${frame.name}` +
    (frame.isRoot ? "" : ` ${where}`);
}

function framesTo(node) {
  return node.parent ? [...framesTo(node.parent), node.frame] : [];
}

/** Follows the frames as far as they exist: another thread or stretch may lack the last of them. */
function nodeAt(frames) {
  let node = shown.root;
  for (const frame of frames) {
    const child = Model.childrenOf(node).find((each) => String(each.frame) === frame && each.weight);
    if (!child) break;
    node = child;
  }
  return node;
}

function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

/** Changes some of the view. An empty value is the default. */
function go(changes, replacesHistory = false) {
  const view = currentView();

  for (const [key, value] of Object.entries(changes)) {
    if ((value ?? "") === "") view.delete(key);
    else view.set(key, value);
  }
  if (String(view) === String(currentView())) return;
  history[replacesHistory ? "replaceState" : "pushState"](null, "", `#${view}`);
  render();
}

/** Notes what a part of the page depends on, and returns whether that has changed. */
function needsDrawing(part, ...inputs) {
  const isSame = shown[part]?.every((input, i) => input === inputs[i]);
  shown[part] = inputs;
  return !isSame;
}

function selectStacks(view) {
  const choice = choices.find(({key}) => key === view.get("thread")) ?? choices[0];
  const slices = timeline && view.get("time")?.match(/^(\d+)-(\d+)$/)?.slice(1).map(Number) || null;
  const showsInlined = view.has("inlined") ? view.get("inlined") === "yes" : !page.hides_inlined;
  const chosen = [];

  byId("thread").selectedIndex = choices.indexOf(choice);
  byId("inlined").checked = showsInlined;
  for (const position of choice.threads) chosen[position] = true;
  if (needsDrawing("strips", choice)) {
    timeline?.show(choices.filter((each) => each.isThread && each.threads.some((at) => chosen[at])));
  }
  timeline?.mark(slices);
  if (!needsDrawing("stacks", choice, String(slices), showsInlined)) return;
  model.select(chosen, slices, showsInlined);
  shown.root = model.tree();
}

/** A search looks at the names as the page shows them, unless it is a whole name. */
function matchesOf(search) {
  const text = search.trim().replace(/^…/, "").toLowerCase();

  return text ? model.frames.map((frame) => !frame.isRoot &&
    (shownName(frame).toLowerCase().includes(text) || frame.name.toLowerCase() === text)) : null;
}

function render() {
  const view = currentView();
  const search = view.get("search") ?? "";

  selectStacks(view);
  const node = nodeAt(view.get("zoom")?.split(".") ?? []);
  if (needsDrawing("zoom", node)) {
    shown.rows = model.functionRows(node.stacks);
    flame.zoom(node);
    byId("total").textContent = `Shown: ${amountText(node.weight)}, which is ` +
      `${shareText(node.weight, profile.sum.value)} of the profile.`;
  }
  if (byId("search").value !== search) byId("search").value = search;
  if (needsDrawing("table", node, search)) {
    const matches = matchesOf(search);

    shown.matches = matches ?? [];
    table.show(shown.rows.filter((row) => !matches || matches[row.id]), node.weight);
    byId("matched").textContent =
      matches ? `${shareText(Model.weightOf(node.stacks, matches), node.weight)} matches` : "";
  }

  const wanted = shown.rows.find(({id}) => String(id) === view.get("function"));
  const row = wanted ?? table.rows[0];
  table.mark(row?.id);
  flame.highlight(shown.matches, wanted?.id);
  byId("details").hidden = !row;
  if (row && needsDrawing("details", row)) details.show(row, node);
}

function pressAnywhere(event) {
  if (event.key === "Escape") {
    go({search: "", zoom: "", time: ""});
  } else if (event.key === "/" && event.target !== byId("search")) {
    byId("search").focus();
    event.preventDefault();
  }
}

document.title = byId("title").textContent = byId("title").title = `Profile of ${page.title}`;
byId("remarks").append(...page.remarks.map(
  (text) => element("li", text, text.startsWith("warning:") ? "warning" : "")));
byId("thread").append(...choices.map(({text}) => element("option", text)));
byId("source-folder").hidden = !profile.sources.length;
byId("controls").addEventListener("submit", (event) => event.preventDefault());
// Only a search's first letter is a step for Back.
byId("search").addEventListener("input", ({target}) =>
  go({search: target.value}, currentView().has("search") && target.value !== ""));
byId("thread").addEventListener("change", ({target}) => go({thread: choices[target.selectedIndex].key}));
byId("inlined").addEventListener("change", ({target}) => go({inlined: target.checked ? "yes" : "no"}));
byId("reset").addEventListener("click", () => {
  go({zoom: ""});
  byId("flame").scrollTop = 0;
});
byId("details").addEventListener("click", ({target}) => {
  if (!target.matches("td button")) return;
  go({function: target.dataset.frame});
  byId("chosen").focus({preventScroll: true});
});
byId("folder").addEventListener("change", async ({target}) => {
  const count = await sources.read(target.files);

  shown.details = null;
  render();
  byId("found").textContent = `Found ${count} of ${profile.sources.length} files.`;
});
document.addEventListener("keydown", pressAnywhere);
window.addEventListener("popstate", render);
window.addEventListener("pageshow", render);
render();
