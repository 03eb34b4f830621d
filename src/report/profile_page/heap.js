// Draws how many bytes the heap held as the program ran.
"use strict";
/* global byId, profile, countText */

function bytesText(bytes) {
  const units = ["bytes", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);

  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

function showHeap({held, slice, instructions, program, pid}) {
  const chart = byId("heap-chart");
  const peak = Math.max(...held);
  const describe = (at) => `${countText(held[at])} bytes after ${countText(at * slice)} instructions`;
  const summary = `The peak is ${bytesText(peak)}: ${describe(held.indexOf(peak))}.`;
  const point = (text) => byId("heap-status").replaceChildren(text);

  chart.setAttribute("viewBox", `0 0 ${held.length} 100`);
  chart.setAttribute("aria-label", summary);
  chart.querySelector("path").setAttribute("d",
    `M0 100${held.map((bytes, at) => `V${100 - 100 * bytes / (peak || 1)}H${at + 1}`).join("")}V100Z`);
  chart.addEventListener("pointermove", (event) => {
    const box = chart.getBoundingClientRect();
    const at = Math.floor((event.clientX - box.left) / box.width * held.length);

    point(`At most ${describe(Math.max(0, Math.min(at, held.length - 1)))}.`);
  });
  chart.addEventListener("pointerleave", () => point(summary));
  point(summary);
  byId("heap-title").textContent = `Heap over time in ${program ?? "[unknown]"} (pid ${pid})`;
  byId("heap-peak").textContent = bytesText(peak);
  byId("heap-end").textContent = `${countText(instructions)} instructions`;
  byId("heap").hidden = false;
}

if (profile.heap) showHeap(profile.heap);
