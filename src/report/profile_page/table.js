// The table of functions. It is one stop for the Tab key, and the arrows move within it.
"use strict";
/* global byId, profile, isExact, element, baseName, countText, amountText, shareText, numberCell, nameCell,
   binaryCell */
/* exported FunctionTable */

const ROWS_AT_A_TIME = 100;

const COLUMNS = [
  {key: "self", title: "Self", cell: (row, whole) => numberCell(shareText(row.self, whole))},
  {key: "self", isDetail: true, cell: (row) => numberCell(amountText(row.self), true)},
  {key: "total", title: "Total", cell: (row, whole) => numberCell(shareText(row.total, whole))},
  {key: "total", isDetail: true, cell: (row) => numberCell(amountText(row.total), true)},
  isExact && {key: "calls", title: "Calls", isDetail: true,
    cell: (row) => numberCell(row.isInlined ? "" : countText(row.calls), true)},
  ...profile.off_cpu && profile.timeline ? [
    {key: "waits", title: "Waits", isDetail: true, cell: (row) => numberCell(countText(row.waits), true)},
    {key: "longest", title: "Longest", isDetail: true,
      cell: (row) => numberCell(amountText(row.longest), true)},
  ] : [],
  {key: "short", title: "Function", isText: true, cell: (row) => nameCell(row, row.id)},
  {key: "file", title: "Binary", isText: true, isDetail: true, cell: binaryCell},
].filter(Boolean);

class FunctionTable {
  /** `choose` is called with the frame of a row. */
  constructor(sortKey, choose) {
    Object.assign(this, {sortKey, isDescending: true, body: byId("functions").tBodies[0]});
    this.headings = COLUMNS.map((column) => this.makeHeading(column));
    byId("functions").tHead.rows[0].append(...this.headings);
    byId("more").addEventListener("click", () => {
      this.limit += 5 * ROWS_AT_A_TIME;
      this.draw();
    });
    this.body.addEventListener("click", (event) => {
      const button = event.target.closest("tr")?.querySelector("button");
      if (button) choose(Number(button.dataset.frame));
    });
    this.body.addEventListener("keydown", (event) => {
      const row = event.target.closest("tr");
      const next = {ArrowUp: row.previousSibling, ArrowDown: row.nextSibling}[event.key];
      if (!next) return;
      this.makeTabStop(next.querySelector("button")).focus();
      event.preventDefault();
    });
  }

  makeHeading(column) {
    const heading = element("th", column.title && element("button", column.title));

    heading.classList.toggle("number", !column.isText);
    heading.classList.toggle("detail", Boolean(column.isDetail));
    heading.addEventListener("click", () => {
      this.isDescending = column.key === this.sortKey ? !this.isDescending : !column.isText;
      this.sortKey = column.key;
      this.draw();
    });
    return heading;
  }

  makeTabStop(button) {
    for (const each of this.body.querySelectorAll("button")) each.tabIndex = each === button ? 0 : -1;
    return button;
  }

  compare(a, b) {
    const valueOf = (row) => this.sortKey === "file" ? baseName(row.file) : row[this.sortKey];
    const [x, y] = [valueOf(a), valueOf(b)];
    return ((x > y) - (x < y)) * (this.isDescending ? -1 : 1) || b.self - a.self || b.total - a.total;
  }

  /** The shares are of `whole`. */
  show(rows, whole) {
    Object.assign(this, {rows, whole, limit: ROWS_AT_A_TIME});
    this.draw();
  }

  draw() {
    const order = this.isDescending ? "descending" : "ascending";

    COLUMNS.forEach(({key, title}, i) =>
      this.headings[i].setAttribute("aria-sort", title && key === this.sortKey ? order : "none"));
    this.rows.sort((a, b) => this.compare(a, b));
    this.body.replaceChildren(...this.rows.slice(0, this.limit).map((row) => {
      const line = element("tr");
      line.append(...COLUMNS.map((column) => column.cell(row, this.whole)));
      return line;
    }));
    byId("more").hidden = this.rows.length <= this.limit;
    this.mark(this.chosen);
  }

  mark(frame) {
    const buttons = [...this.body.querySelectorAll("button")];
    const chosen = buttons.find((button) => Number(button.dataset.frame) === frame);

    this.chosen = frame;
    for (const button of buttons) button.closest("tr").classList.toggle("chosen", button === chosen);
    this.makeTabStop(chosen ?? buttons[0]);
  }
}
