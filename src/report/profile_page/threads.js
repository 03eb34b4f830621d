// The groups of threads that the page offers to show.
"use strict";
/* global Model, page, profile, shareText */
/* exported threadChoices */

/** Returns the groups of the profile's threads that have the same key, the heaviest first. */
function groupThreads(keyOf) {
  const groups = new Map();

  profile.threads.forEach((thread, position) => {
    const key = keyOf(thread);
    if (!groups.has(key)) groups.set(key, {key, threads: [], value: 0});
    groups.get(key).threads.push(position);
    groups.get(key).value += thread.value;
    groups.get(key).last = thread;
  });
  return [...groups.values()].sort((a, b) => b.value - a.value);
}

function distinct(group, field) {
  return new Set(group.threads.map((position) => profile.threads[position][field])).size;
}

/** Without a call graph, the simulator adds a process's threads together, and so gives them no id. */
function threadLabel({name, program, pid, tid}) {
  if (tid) return `${name ?? program ?? "[unknown]"} (tid ${tid})`;
  return pid ? `${program ?? "[unknown]"} (all threads of pid ${pid})` : name ?? program ?? "[unknown]";
}

/** Each choice has a `key` for the URL, a `label`, a `text` for the menu, and its `threads`. */
function threadChoices() {
  const programs = groupThreads((thread) => `program ${Model.programOf(thread)}`);
  const processes = groupThreads((thread) => `pid ${thread.pid} ${thread.program}`);
  // A thread that was renamed has several entries. They are one choice, under its last name.
  const threads = groupThreads((each) => `tid ${each.tid ?? `${each.pid} ${each.program} ${each.name}`}`);
  const busy = groupThreads((thread) => thread.idle ? "idle" : "busy").filter(({key}) => key === "busy");

  return [
    ...busy.filter(() => page.idle_threads)
      .map((group) => ({...group, label: `All but ${page.idle_threads} idle threads`})),
    {key: "all", label: "All threads", threads: profile.threads.map((_, position) => position)},
    ...programs.filter((group) => programs.length > 1 && distinct(group, "pid") > 1).map((group) =>
      ({...group, label: `${Model.programOf(group.last)} (all ${distinct(group, "pid")} runs)`})),
    ...threads.map((group) => ({...group, label: threadLabel(group.last), isThread: true})),
    ...processes.filter((group) => processes.length > 1 && distinct(group, "tid") > 1).map((group) =>
      ({...group, label: `${Model.programOf(group.last)} (all threads of pid ${group.last.pid})`})),
  ].map((choice) => ({
    ...choice,
    text: choice.last ? `${choice.label}: ${shareText(choice.value, profile.sum.value)}` : choice.label,
  }));
}
