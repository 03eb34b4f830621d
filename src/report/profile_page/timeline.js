// Draws a strip of time for each thread, in which a stretch can be dragged out.
"use strict";
/* global byId, profile, element */
/* exported Timeline */

const MAX_STRIPS = 12;
const MAX_COLUMNS = 400;
const STRIP_HEIGHT = 24;

class Timeline {
  /** `choose` is called with the first slice and the one after the last, or with null for all. */
  constructor(choose) {
    const {from_ns: from, to_ns: to, slice_ns: slice} = profile.timeline;
    const area = byId("strips");
    const sliceAt = (event) => {
      const box = area.getBoundingClientRect();
      return this.clamp(Math.floor((event.clientX - box.left) / box.width * this.count), this.count - 1);
    };
    const stretchTo = (event) =>
      [Math.min(this.anchor, sliceAt(event)), Math.max(this.anchor, sliceAt(event)) + 1];

    Object.assign(this, {from, to, slice, count: Math.ceil((to - from) / slice), anchor: null});
    area.addEventListener("pointerdown", (event) => {
      Object.assign(this, {anchor: sliceAt(event), pressedAt: event.clientX});
      area.setPointerCapture(event.pointerId);
    });
    area.addEventListener("pointermove", (event) => {
      if (this.anchor !== null) this.mark(stretchTo(event));
    });
    area.addEventListener("pointerup", (event) => {
      const stretch = Math.abs(event.clientX - this.pressedAt) < 3 ? null : stretchTo(event);
      this.anchor = null;
      this.mark(stretch);
      choose(stretch);
    });
    for (const id of ["from", "to"]) byId(id).addEventListener("change", () => choose(this.typed()));
    byId("timeline").hidden = false;
  }

  clamp(slice, last) {
    return Math.max(0, Math.min(slice, last));
  }

  secondsAt(slice) {
    return (Math.min(this.from + slice * this.slice, this.to) / 1e9).toFixed(3);
  }

  typed() {
    const [first, end] = ["from", "to"].map((id) =>
      (Math.round(byId(id).valueAsNumber * 1e9) - this.from) / this.slice);
    const stretch = [this.clamp(Math.floor(first), this.count), this.clamp(Math.ceil(end), this.count)];
    return stretch[0] < stretch[1] ? stretch : null;
  }

  mark(stretch) {
    const [first, end] = stretch ?? [0, this.count];

    byId("stretch").hidden = !stretch;
    byId("stretch").style.cssText =
      `left: ${100 * first / this.count}%; width: ${100 * (end - first) / this.count}%`;
    byId("from").value = this.secondsAt(first);
    byId("to").value = this.secondsAt(end);
  }

  /** `strips` have a label, and the positions of their threads. Past the heaviest, they share one. */
  show(strips) {
    const perColumn = Math.ceil(this.count / MAX_COLUMNS);
    const shown = strips.length <= MAX_STRIPS ? strips : [...strips.slice(0, MAX_STRIPS - 1), {
      label: `${strips.length - MAX_STRIPS + 1} more threads`,
      threads: strips.slice(MAX_STRIPS - 1).flatMap((strip) => strip.threads),
    }];
    const columnsOfThread = [];
    const allColumns = shown.map(({threads}) => {
      const columns = new Float64Array(Math.ceil(this.count / perColumn));
      for (const thread of threads) columnsOfThread[thread] = columns;
      return columns;
    });

    for (const path of profile.paths) {
      const columns = columnsOfThread[path.thread];
      if (!columns) continue;
      for (const [, weight, , slice = 0] of path.leaves) columns[Math.floor(slice / perColumn)] += weight;
    }
    byId("labels").replaceChildren(...shown.map(({label}) => element("div", label)));
    byId("strips").replaceChildren(byId("stretch"),
      ...allColumns.map((columns) => this.drawStrip(columns, perColumn)));
  }

  /** Each strip has a scale of its own, so that a quiet thread's spike shows too. */
  drawStrip(columns, perColumn) {
    const canvas = Object.assign(element("canvas"), {width: this.count, height: STRIP_HEIGHT});
    const context = canvas.getContext("2d");
    const heaviest = Math.max(...columns);

    context.fillStyle = "#e08a3c";
    columns.forEach((weight, i) =>
      context.fillRect(i * perColumn, STRIP_HEIGHT, perColumn, -Math.ceil(STRIP_HEIGHT * weight / heaviest)));
    return canvas;
  }
}
