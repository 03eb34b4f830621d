// The call sites of an exact profile. They hold the numbers of calls, and the whole amounts where the stacks
// have [folded] in place of some callers. They say nothing of a zoom, which has only the stacks to go by.
"use strict";
/* exported CallSites */

class CallSites {
  /** Takes those of the threads that the model has selected. */
  constructor(model) {
    const {functions, call_sites: sites} = model.profile;

    this.model = model;
    this.folded = functions.findIndex(({file}) => file === "[folded]");
    this.sites = sites.filter(({thread}) => model.chosen[thread]).map((site) => ({
      outermost: site.total, innermost: site.total, ...site,
      callers: model.expansions[site.location] ?? [],
    }));
  }

  /** Returns the rows of the table with their whole totals. */
  completeRows(rows) {
    const totals = this.model.frames.map(() => 0);

    for (const site of this.sites) {
      totals[site.function] += site.outermost;
      for (const inlined of new Set(site.callers.slice(1))) totals[inlined] += site.innermost;
    }
    return rows.filter(({id}) => id !== this.folded).map((row) =>
      ({...row, total: Math.max(row.total, totals[row.id] + (row.isInlined ? row.self : 0))}));
  }

  /** `links` have the frame of a neighbour, an amount and calls. */
  completeSide(side, links) {
    const sums = new Map(side.map((each) => [each.id, {...each, calls: 0, ofSites: 0}]));

    for (const [id, weight, calls] of links) {
      if (!sums.has(id)) sums.set(id, {id, weight: 0, inRecursion: 0, calls: 0, ofSites: 0});
      sums.get(id).ofSites += weight;
      sums.get(id).calls += calls;
    }
    sums.delete(this.folded);
    return [...sums.values()].map((each) => ({...each, weight: Math.max(each.weight, each.ofSites)}))
      .sort((a, b) => b.weight - a.weight || b.inRecursion - a.inRecursion);
  }

  completeNeighbours(subject, [callers, callees]) {
    const [into, outOf] = [[], []];

    for (const site of this.sites) {
      const at = site.callers.lastIndexOf(subject);

      if (site.function === subject && site.callers.length) {
        into.push([site.callers[site.callers.length - 1], site.outermost, site.calls]);
      }
      if (at > 0) into.push([site.callers[at - 1], site.innermost, 0]);
      if (at >= 0 && at + 1 < site.callers.length) outOf.push([site.callers[at + 1], site.innermost, 0]);
      else if (at >= 0) outOf.push([site.function, site.innermost, site.calls]);
    }
    return [this.completeSide(callers, into), this.completeSide(callees, outOf)];
  }

  /** `lineOfLocation` has the subject's line for each location that is in one. */
  completeLines(lineOfLocation) {
    const called = new Map();

    for (const {location, innermost, calls} of this.sites) {
      const line = lineOfLocation[location];
      if (!line) continue;
      called.set(line, (called.get(line) ?? 0) + innermost);
      line.calls = (line.calls ?? 0) + calls;
    }
    for (const [line, amount] of called) line.total = Math.max(line.total, line.self + amount);
  }
}
