// Draws the flame graph, and lets the mouse and the keyboard move and zoom in it.
"use strict";
/* global Model */
/* exported FlameGraph */

const ROW_HEIGHT = 19;
const MIN_BOX_PIXELS = 2;
const MIN_LABEL_PIXELS = 24;
const LETTER_PIXELS = 7.3;
const MAX_BOXES = 4000;
const ANCESTORS_IN_VIEW = 8;

/** The program's own code is warm, libraries are green, the kernel is blue and a JIT's code violet. */
function hueOf({name, file}) {
  let shade = 0;
  for (let i = 0; i < name.length; i++) shade = (shade * 31 + name.charCodeAt(i)) % 9973;
  if (file.startsWith("[")) return shade % 32 + (file.startsWith("[jit") ? 250 : 190);
  return shade % 32 + (file.includes(".so") ? 85 : 15);
}

/** The end of a C++ or Rust name says most, so its outer namespaces go first. */
function labelOf(name, pixels) {
  const parts = name.split("::");
  let label = name;
  while (parts.length > 1 && (label.length + 1) * LETTER_PIXELS > pixels) {
    parts.shift();
    label = `…${parts.join("::")}`;
  }
  return label;
}

class FlameGraph {
  /** `listener` has describe(node), which returns a text, point(node) and open(node). */
  constructor(element, model, listener) {
    Object.assign(this, {element, model, listener, matches: [], boxes: new Map(), nodes: new WeakMap()});

    const onBox = (type, handle) => element.addEventListener(type, (event) => {
      const node = this.nodes.get(event.target);
      if (node) handle(node, event);
    });
    onBox("click", (node) => this.listener.open(node));
    onBox("keydown", (node, event) => this.press(node, event));
    onBox("focusin", (node) => listener.point(node));
    onBox("mouseover", (node, event) => {
      event.target.title = listener.describe(node);
      listener.point(node);
    });
    window.addEventListener("resize", () => this.draw());
  }

  zoom(node) {
    const hadFocus = this.element.contains(document.activeElement);

    this.zoomed = this.current = node;
    this.draw();
    this.element.scrollTop = (node.depth - ANCESTORS_IN_VIEW) * ROW_HEIGHT;
    this.listener.point(node);
    if (hadFocus) this.boxes.get(node).focus();
  }

  /** Returns the boxes of at least a weight, or null if there are too many to stay quick. */
  layOut(minWeight) {
    const placed = [{node: this.zoomed, left: 0}];
    for (let i = 0; i < placed.length; i++) {
      let left = placed[i].left;
      for (const node of Model.childrenOf(placed[i].node)) {
        if (node.weight < minWeight) break;
        placed.push({node, left});
        left += node.weight;
      }
      if (placed.length > MAX_BOXES && minWeight < this.zoomed.weight) return null;
    }
    return placed;
  }

  makeBox(node, left, width, pixels) {
    const frame = this.model.frames[node.frame];
    const box = document.createElement("div");

    box.className = "box";
    box.classList.toggle("root", Boolean(frame.isRoot));
    box.classList.toggle("inlined", Boolean(frame.isInlined));
    box.classList.toggle("ancestor", node.depth < this.zoomed.depth);
    box.style.cssText = `left: ${left * 100}%; width: ${width * 100}%; ` +
      `top: ${node.depth * ROW_HEIGHT}px; --hue: ${hueOf(frame)}`;
    box.tabIndex = node === this.current ? 0 : -1;
    box.setAttribute("role", "treeitem");
    box.setAttribute("aria-level", node.depth + 1);
    box.setAttribute("aria-label", frame.short);
    if (width * pixels >= MIN_LABEL_PIXELS) box.textContent = labelOf(frame.short, width * pixels);
    this.boxes.set(node, box);
    this.nodes.set(box, node);
    return box;
  }

  draw() {
    const pixels = this.element.clientWidth || 1000;
    const whole = this.zoomed.weight || 1;
    const fragment = document.createDocumentFragment();
    let placed = null;

    for (let least = MIN_BOX_PIXELS; !placed; least *= 2) placed = this.layOut(whole * least / pixels);
    if (!placed.some(({node}) => node === this.current)) this.current = this.zoomed;
    this.boxes.clear();
    for (let node = this.zoomed.parent; node; node = node.parent) {
      fragment.prepend(this.makeBox(node, 0, 1, pixels));
    }
    for (const {node, left} of placed) {
      fragment.append(this.makeBox(node, left / whole, (node.weight || 1) / whole, pixels));
    }
    const rows = placed[placed.length - 1].node.depth + 1;
    this.element.style.height = `${rows * ROW_HEIGHT + 2}px`;
    this.element.replaceChildren(fragment);
    this.highlight(this.matches, this.chosen);
  }

  /** `matches` has a flag for each frame, and `chosen` is a frame or undefined. */
  highlight(matches, chosen) {
    Object.assign(this, {matches, chosen});
    for (const [node, box] of this.boxes) {
      box.classList.toggle("match", Boolean(matches[node.frame]));
      box.classList.toggle("chosen", node.frame === chosen);
    }
  }

  neighbour(node, key) {
    const shown = (nodes) => nodes.filter((each) => this.boxes.has(each));
    const row = shown([...this.boxes.keys()].filter((each) => each.depth === node.depth));

    return {
      ArrowUp: node.parent,
      ArrowDown: shown(Model.childrenOf(node))[0],
      ArrowLeft: row[row.indexOf(node) - 1],
      ArrowRight: row[row.indexOf(node) + 1],
    }[key];
  }

  press(node, event) {
    if (event.key === "Enter" || event.key === " ") {
      this.listener.open(node);
    } else if (event.key.startsWith("Arrow")) {
      const next = this.neighbour(node, event.key) ?? node;
      this.boxes.get(this.current).tabIndex = -1;
      this.current = next;
      this.boxes.get(next).tabIndex = 0;
      this.boxes.get(next).focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}
