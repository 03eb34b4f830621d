// Turns the profile's JSON into stacks of frames, and sums them. It knows nothing of the page.
"use strict";
/* exported Model */

/** A frame is a function, an inlined function, or a root such as a program's name. */
class Model {
  constructor(profile, page) {
    this.profile = profile;
    this.page = page;
    this.frames = profile.functions.map((each, i) => ({
      name: each.name, short: page.short_functions[i], file: each.file, calls: each.calls,
    }));
    this.ids = new Map();
    this.framesOfLocation = profile.locations.map((location) => [
      location.function,
      ...(location.inlined ?? []).map((place) => this.inlinedFrame(location, place)),
    ]);
  }

  intern(key, frame) {
    if (!this.ids.has(key)) this.ids.set(key, this.frames.push(frame) - 1);
    return this.ids.get(key);
  }

  inlinedFrame(location, place) {
    return this.intern(`${place.function} ${location.binary}`, {
      name: this.profile.inlined_functions[place.function],
      short: this.page.short_inlined_functions[place.function],
      file: this.frames[location.function].file,
      isInlined: true,
    });
  }

  rootFrame(name) {
    return this.intern(`root ${name}`, {name, short: name, file: "", isRoot: true});
  }

  /** Keeps the paths of the threads that `isChosen` accepts, and works out their frames. */
  select(isChosen, showsInlined) {
    const {threads, paths} = this.profile;
    const chosen = threads.map(isChosen);
    const programs = new Set(threads.filter((_, i) => chosen[i]).map((each) => each.program));

    this.expansions = this.framesOfLocation.map((ids) => showsInlined ? ids : ids.slice(0, 1));
    this.paths = [];
    this.stacks = [];
    this.sum = 0;
    for (const path of paths) {
      if (!chosen[path.thread]) continue;
      const callers = [];
      if (programs.size > 1) callers.push(this.rootFrame(threads[path.thread].program ?? "[unknown]"));
      if (path.truncated) callers.push(this.rootFrame("[truncated]"));
      for (const location of path.callers) {
        for (const id of this.expansions[location]) callers.push(id);
      }
      this.paths.push(path);
      for (const [location, weight] of path.leaves) {
        if (weight) this.stacks.push({callers, leaf: this.expansions[location], weight});
        this.sum += weight;
      }
    }
  }

  /** Returns the frame at a depth of a stack, or undefined past its end. */
  static frameAt(stack, depth) {
    const count = stack.callers.length;
    return depth < count ? stack.callers[depth] : stack.leaf[depth - count];
  }

  /** Returns the root of the call tree. A node's children are worked out when first asked for. */
  tree() {
    return {frame: this.rootFrame("all"), depth: 0, weight: this.sum, stacks: this.stacks};
  }

  static childrenOf(node) {
    if (node.children) return node.children;
    const byFrame = new Map();
    for (const stack of node.stacks) {
      const frame = Model.frameAt(stack, node.depth);
      if (frame === undefined) continue;
      let child = byFrame.get(frame);
      if (!child) {
        child = {frame, depth: node.depth + 1, weight: 0, stacks: [], parent: node};
        byFrame.set(frame, child);
      }
      child.weight += stack.weight;
      child.stacks.push(stack);
    }
    node.stacks = null;
    node.children = [...byFrame.values()].sort((a, b) => b.weight - a.weight);
    return node.children;
  }

  /** Returns a row for each function that occurs. Recursion adds to a total once for each stack. */
  functionRows() {
    const self = new Float64Array(this.frames.length);
    const total = new Float64Array(this.frames.length);
    const lastStack = new Int32Array(this.frames.length).fill(-1);

    this.stacks.forEach((stack, number) => {
      for (const frames of [stack.callers, stack.leaf]) {
        for (const id of frames) {
          if (lastStack[id] !== number) total[id] += stack.weight;
          lastStack[id] = number;
        }
      }
      self[stack.leaf[stack.leaf.length - 1]] += stack.weight;
    });
    return this.frames.map((frame, id) => ({...frame, id, self: self[id], total: total[id]}))
      .filter((row) => row.total && !row.isRoot);
  }

  /** Returns the weight of the stacks that hold any frame for which `matches` is true. */
  weightOf(matches) {
    const isMatch = (id) => matches[id];
    let weight = 0;
    for (const stack of this.stacks) {
      if (stack.leaf.some(isMatch) || stack.callers.some(isMatch)) weight += stack.weight;
    }
    return weight;
  }

  /** Returns a frame's callers and callees, each as pairs of a frame and a weight. */
  neighboursOf(subject) {
    const sides = [-1, 1].map((step) => ({step, sums: new Map()}));

    for (const stack of this.stacks) {
      if (!stack.leaf.includes(subject) && !stack.callers.includes(subject)) continue;
      const frames = stack.callers.concat(stack.leaf);
      for (const {step, sums} of sides) {
        const seen = [subject, undefined];
        for (let at = frames.indexOf(subject); at >= 0; at = frames.indexOf(subject, at + 1)) {
          const id = frames[at + step];
          if (seen.includes(id)) continue;
          seen.push(id);
          sums.set(id, (sums.get(id) ?? 0) + stack.weight);
        }
      }
    }
    return sides.map(({sums}) => [...sums].sort((a, b) => b[1] - a[1]));
  }

  /** Returns a frame's source lines in order. A line's total includes what it calls. */
  linesOf(subject) {
    const lines = new Map();
    const lineOfLocation = this.expansions.map((ids, i) => {
      const location = this.profile.locations[i];
      const at = ids.lastIndexOf(subject);
      const place = at > 0 ? location.inlined[at - 1] : location;
      if (at < 0 || place.source === undefined) return null;
      const key = `${place.source} ${place.line}`;
      if (!lines.has(key)) lines.set(key, {source: place.source, line: place.line, self: 0, total: 0});
      return lines.get(key);
    });

    for (const path of this.paths) {
      const calling = [];
      for (const location of path.callers) {
        const line = lineOfLocation[location];
        if (line && !calling.includes(line)) calling.push(line);
      }
      for (const [location, weight] of path.leaves) {
        const line = lineOfLocation[location];
        const ids = this.expansions[location];
        for (const each of calling) each.total += weight;
        if (line && !calling.includes(line)) line.total += weight;
        if (line && ids[ids.length - 1] === subject) line.self += weight;
      }
    }
    return [...lines.values()].filter((line) => line.total)
      .sort((a, b) => a.source - b.source || a.line - b.line);
  }
}
