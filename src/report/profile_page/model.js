// Turns the profile's JSON into stacks of frames, and sums them. It knows nothing of the page.
"use strict";
/* global CallSites */
/* exported Model */

/** A frame is a function, an inlined function, or a root such as a program's name. */
class Model {
  constructor(profile, page) {
    this.profile = profile;
    this.page = page;
    this.frames = profile.functions.map((each, i) => ({
      name: each.name, short: page.short_functions[i], file: each.file,
    }));
    this.ids = new Map();
    this.framesOfLocation = profile.locations.map((location) => [
      location.function,
      ...(location.inlined ?? []).map((place) => this.inlinedFrame(location, place)),
    ]);
    // The URL holds frames by number, so all must be numbered before any is chosen.
    for (const name of ["all", "[truncated]", ...profile.threads.map(Model.programOf)]) this.rootFrame(name);
  }

  static programOf(thread) {
    return thread.program ?? "[unknown]";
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

  /**
   * Works out the stacks of the threads for which `chosen` has a flag. `slices` is the first slice of
   * the timeline to keep and the one after the last, or null for all.
   */
  select(chosen, slices, showsInlined) {
    const {threads, paths} = this.profile;
    const programs = new Set(threads.filter((_, i) => chosen[i]).map(Model.programOf));

    this.expansions = this.framesOfLocation.map((ids) => showsInlined ? ids : ids.slice(0, 1));
    this.chosen = chosen;
    this.sites = this.profile.call_sites && new CallSites(this);
    this.stacks = [];
    this.sum = 0;
    for (const path of paths) {
      if (!chosen[path.thread]) continue;
      const callers = [];
      const byLocation = new Map();
      if (programs.size > 1) callers.push(this.rootFrame(Model.programOf(threads[path.thread])));
      if (path.truncated) callers.push(this.rootFrame("[truncated]"));
      for (const location of path.callers) {
        for (const id of this.expansions[location]) callers.push(id);
      }
      for (const [location, weight, calls = 0, slice = 0, samples = 0, longest = 0] of path.leaves) {
        if (slices && (slice < slices[0] || slice >= slices[1])) continue;
        let stack = byLocation.get(location);
        if (!stack) {
          const leaf = this.expansions[location];
          stack = {path, location, callers, leaf, weight: 0, calls: 0, samples: 0, longest: 0};
          byLocation.set(location, stack);
          this.stacks.push(stack);
        }
        stack.weight += weight;
        stack.calls += calls;
        stack.samples += samples;
        stack.longest = Math.max(stack.longest, longest);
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
    node.children = [...byFrame.values()].sort((a, b) => b.weight - a.weight);
    return node.children;
  }

  /** Returns the call sites if there are any, and the stacks are all that are selected. */
  sitesOf(stacks) {
    return stacks === this.stacks ? this.sites : undefined;
  }

  /** Returns a row for each function in the stacks. Recursion adds to a total once for each stack. */
  functionRows(stacks) {
    const rows = this.frames.map((frame, id) =>
      ({...frame, id, self: 0, total: 0, calls: 0, waits: 0, longest: 0, lastStack: null}));

    for (const stack of stacks) {
      for (const frames of [stack.callers, stack.leaf]) {
        for (const id of frames) {
          const row = rows[id];
          if (row.lastStack === stack) continue;
          row.lastStack = stack;
          row.total += stack.weight;
          row.waits += stack.samples;
          row.longest = Math.max(row.longest, stack.longest);
        }
      }
      rows[stack.leaf[0]].calls += stack.calls;
      rows[stack.leaf[stack.leaf.length - 1]].self += stack.weight;
    }
    const seen = rows.filter((row) => (row.total || row.calls) && !row.isRoot);
    return this.sitesOf(stacks)?.completeRows(seen) ?? seen;
  }

  /** Returns the weight of the stacks that hold any frame for which `matches` has a flag. */
  static weightOf(stacks, matches) {
    const isMatch = (id) => matches[id];
    let weight = 0;
    for (const stack of stacks) {
      if (stack.leaf.some(isMatch) || stack.callers.some(isMatch)) weight += stack.weight;
    }
    return weight;
  }

  /**
   * Returns a frame's callers and its callees. A stack's weight goes to the caller of the frame's
   * outermost call, and to the callee of its innermost, so that the shares add up. The calls between
   * those two are recursion, and their weight is summed apart.
   */
  neighboursOf(stacks, subject) {
    const [callers, callees] = [new Map(), new Map()];
    const entry = (side, id) => {
      if (!side.has(id)) side.set(id, {id, weight: 0, inRecursion: 0, calls: 0});
      return side.get(id);
    };
    const addSide = (side, stack, [direct, ...recursive]) => {
      if (direct !== undefined) entry(side, direct).weight += stack.weight;
      for (const id of new Set(recursive)) entry(side, id).inRecursion += stack.weight;
    };

    for (const stack of stacks) {
      if (!stack.leaf.includes(subject) && !stack.callers.includes(subject)) continue;
      const frames = stack.callers.concat(stack.leaf);
      const places = frames.flatMap((id, at) => id === subject ? [at] : []);
      const [caller, callee] = [frames[stack.callers.length - 1], stack.leaf[0]];

      addSide(callers, stack, places.map((at) => frames[at - 1]));
      addSide(callees, stack, places.reverse().map((at) => frames[at + 1]));
      if (callee === subject && caller !== undefined) entry(callers, caller).calls += stack.calls;
      if (caller === subject) entry(callees, callee).calls += stack.calls;
    }
    const sides = [callers, callees].map((side) =>
      [...side.values()].sort((a, b) => b.weight - a.weight || b.inRecursion - a.inRecursion));
    return this.sitesOf(stacks)?.completeNeighbours(subject, sides) ?? sides;
  }

  /** Returns a frame's source lines in order. A line's total includes what it calls. */
  linesOf(stacks, subject) {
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
    let path = null;
    let calling = [];

    for (const stack of stacks) {
      const line = lineOfLocation[stack.location];
      if (stack.path !== path) {
        path = stack.path;
        calling = [...new Set(path.callers.map((location) => lineOfLocation[location]).filter(Boolean))];
      }
      for (const each of calling) each.total += stack.weight;
      if (line && !calling.includes(line)) line.total += stack.weight;
      if (line && stack.leaf[stack.leaf.length - 1] === subject) line.self += stack.weight;
    }
    this.sitesOf(stacks)?.completeLines(lineOfLocation);
    return [...lines.values()].filter((line) => line.total || line.calls)
      .sort((a, b) => a.source - b.source || a.line - b.line);
  }
}
