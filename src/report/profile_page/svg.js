// Lets a flame graph in SVG be zoomed and searched. Shown as an image, the picture does without it.
"use strict";

(() => {
  const LETTER_WIDTH = 7.32;
  const byId = (id) => document.getElementById(id);
  const number = (element, name) => Number(element.getAttribute(name));
  const [left, width, sum] = ["left", "width", "sum"].map((name) => number(byId("scale"), `data-${name}`));
  const boxes = [...document.querySelectorAll("g")].map((group) => ({
    group, rect: group.querySelector("rect"), name: group.getAttribute("data-name"),
    start: number(group, "data-start"), weight: number(group, "data-weight"),
    y: number(group.querySelector("rect"), "y"),
  }));
  const whole = {start: 0, weight: sum};
  let zoomed = whole;
  let pattern = "";

  const overlap = (box) =>
    Math.min(box.start + box.weight, zoomed.start + zoomed.weight) - Math.max(box.start, zoomed.start);

  function place(box) {
    const x = left + width * Math.max(box.start - zoomed.start, 0) / zoomed.weight;
    const boxWidth = width * overlap(box) / zoomed.weight;
    const letters = Math.floor((boxWidth - 6) / LETTER_WIDTH);
    const text = box.group.querySelector("text") ??
      box.group.appendChild(document.createElementNS(box.group.namespaceURI, "text"));

    box.rect.setAttribute("x", x);
    box.rect.setAttribute("width", boxWidth);
    text.setAttribute("x", x + 3);
    text.setAttribute("y", box.y + 13);
    text.textContent = box.name.length > letters ? `${box.name.slice(0, letters - 1)}…` : box.name;
    if (letters < 3) text.textContent = "";
  }

  /** A caller comes before its callees, so a match within a match adds nothing to the share. */
  function markMatches() {
    let matched = 0;
    let end = 0;

    for (const box of boxes) {
      const isMatch = pattern !== "" && box.name.toLowerCase().includes(pattern.toLowerCase());

      box.group.classList.toggle("match", isMatch);
      if (!isMatch || overlap(box) <= 0 || box.start < end) continue;
      matched += overlap(box);
      end = box.start + box.weight;
    }
    byId("search").textContent =
      pattern ? `${(100 * matched / zoomed.weight).toFixed(1)}% matches` : "Search";
  }

  function zoom(to) {
    zoomed = to;
    for (const box of boxes) {
      box.group.style.display = overlap(box) > 0 ? "" : "none";
      if (overlap(box) > 0) place(box);
    }
    byId("reset").textContent = to === whole ? "" : "Reset zoom";
    markMatches();
  }

  function search() {
    pattern = (prompt("Part of a name", pattern) ?? pattern).trim();
    markMatches();
  }

  for (const box of boxes) box.group.addEventListener("click", () => zoom(box));
  byId("reset").addEventListener("click", () => zoom(whole));
  byId("search").addEventListener("click", search);
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      pattern = "";
      zoom(whole);
    } else if (event.key === "/" || event.key === "f" && event.ctrlKey) {
      event.preventDefault();
      search();
    }
  });
  markMatches();
})();
