"""hwcount record -g beside perf record --call-graph dwarf and perf report."""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from timing import output_of, query, race, show

SOURCE = "#include <map>\n#include <string>\nint f(std::map<std::string, int> m) { return m[{}]; }"
SCRIPT = """const words = new Map();
for (let i = 0; i < 3e5; i++) words.set(JSON.stringify({k: i % 5e4}), [i, String(i)].join());
[...words.values()].sort();"""


def workloads(folder):
    Path(folder, "a.cc").write_text(SOURCE)
    Path(folder, "a.js").write_text(SCRIPT)
    output_of(f"g++ -E {folder}/a.cc -o {folder}/a.ii")
    cc1plus = output_of("g++ -print-prog-name=cc1plus").strip()
    return {"sqlite3": query(150000),
            "cc1plus": f"{cc1plus} -quiet -O2 -fpreprocessed {folder}/a.ii -o /dev/null",
            "Node": f"node {folder}/a.js"}


def slowing(tools, command, folder, rounds=31):
    """An inner hwcount times the program alone, so that a tool's start and end do not count."""
    times = [[] for _ in tools]
    timed = f"hwcount --json -o {folder}/time -e page-faults -- {command}"
    for turn in range(rounds * len(tools)):
        which = (turn + turn // len(tools)) % len(tools)
        subprocess.run(shlex.split(f"{tools[which]} {timed}"), capture_output=True, check=True)
        times[which].append(json.loads(Path(folder, "time").read_text())["elapsed_ns"])
    return [median(ours / alone for ours, alone in zip(each, times[0])) for each in times[1:]]


def compare(name, command, folder):
    ours = f"hwcount record -g -e cpu-clock --export-json {folder}/profile --"
    perf = f"perf record -N -e cpu-clock -F 4000 --call-graph dwarf -o {folder}/data --"
    both = f"{perf} {command} && perf report --stdio -i {folder}/data"
    alone, whole, flat = race(3, command, f"{ours} {command}",
                              shlex.join(["sh", "-c", f"{both} --no-inline"]))
    # perf finds inlined frames with addr2line, which may take half a minute. So it runs once.
    theirs, = race(1, shlex.join(["sh", "-c", both]))
    profile = json.loads(Path(folder, "profile").read_text())
    by_us, by_perf = slowing(["", ours, perf], command, folder)
    show(f"{name} alone, ms", alone.ms)
    show(f"{name}: start to report, times perf's", whole.ms / theirs.ms, 0.333)
    show(f"{name}: times perf's without inlined frames", whole.ms / flat.ms)
    show(f"{name} under perf: times its time alone", by_perf)
    show(f"{name} under hwcount: times its time alone", by_us, round(by_perf, 3))
    show(f"{name}: lost, of {profile['samples']:,} samples", profile["lost"], 0)
    show(f"{name}: share in stacks cut short", profile["truncated"] / profile["sum"]["value"], 0.05)


def large_profile(command, folder):
    """With its keys escaped, a profile's large arrays are not recognised, and are parsed whole."""
    output_of(f"hwcount record --simulate -g --json -o {folder}/large -- {command}")
    text = Path(folder, "large").read_text()
    for key in "functions", "stacks", "locations", "paths":
        text = text.replace(f'\n  "{key}": [', f'\n  "\\u{ord(key[0]):04x}{key[1:]}": [')
    Path(folder, "whole").write_text(text)
    items, whole = race(3, f"hwcount report {folder}/large", f"hwcount report {folder}/whole")
    show("an exact profile of cc1plus, MB", len(text) / 1e6)
    show("reading it: peak memory, MB", items.kib / 1024)
    show("reading it as one JSON tree: times that memory", whole.kib / items.kib)
    show("reading it as one JSON tree: times the time", whole.ms / items.ms)


def run():
    print("record: stacks and inlined frames, cpu-clock at 4,000 Hz")
    os.environ.pop("DEBUGINFOD_URLS", None)
    with tempfile.TemporaryDirectory() as folder:
        for name, command in workloads(folder).items():
            compare(name, command, folder)
        large_profile(workloads(folder)["cc1plus"], folder)
    short, long = race(1, *(f"hwcount record -g -e cpu-clock shares time {n}" for n in (50, 500)))
    show("peak memory of a run ten times as long: times the short one's", long.kib / short.kib, 1.1)
