// The profile, and the texts and cells that all parts of the page are made of. A name reaches the page
// only as text, never as markup.
"use strict";
/* exported byId, page, profile, isExact, element, baseName, countText, amountText, shareText, shownName,
   numberCell, nameCell, binaryCell */

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page-data").textContent);
const profile = JSON.parse(byId("profile-data").textContent);
const isExact = profile.call_graph === "exact" && !new URLSearchParams(location.hash.slice(1)).has("event");

function element(tag, content, className) {
  const made = document.createElement(tag);
  if (content !== undefined) made.append(content);
  if (className) made.className = className;
  return made;
}

function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

function countText(count) {
  return count.toLocaleString("en");
}

function amountText(amount) {
  if (profile.sum.unit !== "ns") return countText(amount);
  return `${(amount / 1e6).toLocaleString("en", {minimumFractionDigits: 3})} ms`;
}

/** No share that is above 0 is shown as 0, and none below the whole as 100%. */
function shareText(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  if (part && percent < 0.05) return "<0.1%";
  return part < whole && percent >= 99.95 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function shownName(frame) {
  return frame.isInlined ? `${frame.short} (inlined)` : frame.short;
}

/** A narrow screen leaves out the cells that are `isDetail`. */
function numberCell(text, isDetail = false) {
  return element("td", text, isDetail ? "number detail" : "number");
}

/** Whoever holds the table listens for clicks on its buttons. */
function nameCell(frame, id) {
  const content = element(frame.isRoot ? "span" : "button", shownName(frame));

  content.title = frame.name;
  content.dataset.frame = id;
  return element("td", content, "name");
}

function binaryCell(frame) {
  return element("td", baseName(frame.file), "dim detail");
}
