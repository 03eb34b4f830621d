// What the page says of the chosen function: its lines, its callers and its callees.
"use strict";
/* global byId, profile, isExact, element, baseName, countText, amountText, shareText, numberCell,
   nameCell, binaryCell */
/* exported Details */

const MAX_NEIGHBOURS = 30;
const CONTEXT_LINES = 2;

function tableRow(cells) {
  const row = element("tr");
  row.append(...cells.filter(Boolean));
  return row;
}

class Details {
  constructor(model, sources) {
    Object.assign(this, {model, sources});
  }

  showNeighbours(id, neighbours, total) {
    const table = byId(id);
    const hasRecursion = neighbours.some((each) => each.inRecursion);
    const rows = neighbours.slice(0, MAX_NEIGHBOURS).map((each) => tableRow([
      numberCell(each.weight ? shareText(each.weight, total) : ""),
      numberCell(each.weight ? amountText(each.weight) : ""),
      hasRecursion && numberCell(each.inRecursion ? amountText(each.inRecursion) : ""),
      isExact && numberCell(each.calls ? countText(each.calls) : ""),
      nameCell(this.model.frames[each.id], each.id),
      binaryCell(this.model.frames[each.id]),
    ]));

    if (neighbours.length > rows.length) {
      rows.push(element("tr", element("td", `${neighbours.length - rows.length} more`, "dim")));
    }
    table.hidden = !rows.length;
    table.tHead.replaceChildren(tableRow([
      element("th", "Share", "number"),
      element("th", profile.event, "number"),
      hasRecursion && element("th", "In recursion", "number"),
      isExact && element("th", "Calls", "number"),
      element("th", "Function"),
      element("th", "Binary", "detail"),
    ]));
    table.tBodies[0].replaceChildren(...rows);
  }

  /** Returns the lines with an amount, and those around them whose text is known. */
  withContext(lines) {
    const all = new Map(lines.map((each) => [`${each.source} ${each.line}`, each]));
    for (const {source, line: middle} of lines) {
      for (let line = middle - CONTEXT_LINES; line <= middle + CONTEXT_LINES; line++) {
        const key = `${source} ${line}`;
        if (!all.has(key) && this.sources.text(source, line) !== undefined) all.set(key, {source, line});
      }
    }
    return [...all.values()].sort((a, b) => a.source - b.source || a.line - b.line);
  }

  showLines(lines, total) {
    const heaviest = lines.reduce((best, each) => each.total > best.total ? each : best, lines[0]);
    const hasCalls = lines.some((each) => each.calls);
    const rows = this.withContext(lines).map((each, i, all) => {
      const path = profile.sources[each.source];
      const place = element("td", `${baseName(path)}:${each.line}`, "dim");
      const row = tableRow([numberCell(each.self ? shareText(each.self, total) : ""),
        numberCell(each.total ? shareText(each.total, total) : ""),
        hasCalls && numberCell(each.calls ? countText(each.calls) : ""), place,
        element("td", this.sources.text(each.source, each.line) ?? "", "code")]);

      place.title = path;
      row.classList.toggle("heaviest", each === heaviest);
      row.classList.toggle("gap",
        i > 0 && (all[i - 1].source !== each.source || all[i - 1].line + 1 !== each.line));
      return row;
    });
    const frame = byId("lines").parentElement;

    frame.hidden = !rows.length;
    byId("line-calls").hidden = !hasCalls;
    byId("lines").tBodies[0].replaceChildren(...rows);
    frame.scrollTop = (frame.querySelector(".heaviest")?.offsetTop ?? 0) - frame.clientHeight / 2;
  }

  /** `row` is the function's in the table, which is of the stacks under `node`. */
  show(row, node) {
    const [callers, callees] = this.model.neighboursOf(node.stacks, row.id);
    // The simulator counts each line and each path of calls, but not each line on each path.
    const isOfAllCalls = isExact && node.depth > 0;
    const stacks = isOfAllCalls ? this.model.stacks : node.stacks;

    byId("chosen").textContent = row.short;
    byId("signature").hidden = row.name === row.short;
    byId("full-name").textContent = row.name;
    byId("summary").textContent = `In ${baseName(row.file)}: self ${amountText(row.self)} ` +
      `(${shareText(row.self, node.weight)}), total ${amountText(row.total)} ` +
      `(${shareText(row.total, node.weight)}). The shares below are of that total.`;
    byId("lines").caption.textContent = `Source lines${isOfAllCalls ? ", whatever the zoom" : ""}`;
    this.showLines(this.model.linesOf(stacks, row.id),
      isOfAllCalls ? this.model.functionRows(stacks).find(({id}) => id === row.id).total : row.total);
    this.showNeighbours("callers", callers, row.total);
    this.showNeighbours("callees", callees, row.total);
    byId("recursion").hidden = !callers.some((each) => each.inRecursion);
  }
}
