"""record --heap beside heaptrack and DHAT, and how it and --by data grow with the work."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from timing import output_of, query, race, show

HEAP = "hwcount record --heap -o /dev/null --"
SCRIPT = "d = {}\nfor i in range(200000): d[str(i % 50000)] = [i, str(i)]"


def workloads(program):
    names = "calls", "containers", "trees", "threads"
    return {name: f"{program} {name} 300" for name in names} | {
        "sqlite3": query(60000), "Python": shlex.join(["/usr/bin/python3", "-c", SCRIPT])}


def compare(name, command, folder):
    """heaptrack's time is that of recording alone, and hwcount's includes its report."""
    alone, ours, theirs = race(3, command, f"{HEAP} {command}",
                               f"heaptrack -o {folder}/track {command}")
    show(f"{name}: CPU time, times the program alone", ours.cpu_ms / alone.cpu_ms)
    show(f"{name}: CPU time, times heaptrack", ours.cpu_ms / theirs.cpu_ms, 1)
    show(f"{name}: elapsed, times heaptrack", ours.ms / theirs.ms, 1)


def agree(command, folder):
    output_of(f"hwcount record --heap --json -o {folder}/heap -- {command}")
    profile = json.loads(Path(folder, "heap").read_text())
    ours = [each["sum"]["value"] for each in (profile, *profile["other_events"])]
    report = subprocess.run(
        shlex.split("valgrind --tool=dhat --dhat-out-file=/dev/null --run-libc-freeres=no "
                    f"--run-cxx-freeres=no {command}"),
        capture_output=True, text=True, check=True).stderr.replace(",", "")
    patterns = {"allocations": r"Total: +\d+ bytes in (\d+)", "bytes": r"Total: +(\d+)",
                "peak": r"t-gmax: +(\d+)", "never freed": r"t-end: +(\d+)"}
    for value, (title, pattern) in zip(ours, patterns.items()):
        show(f"sqlite3, {title}: {value:,}, less DHAT's",
             abs(value - int(re.search(pattern, report)[1])), 0)


def grow(title, tool, command, size):
    small, large = race(3, *(f"{tool} {command} {rounds}" for rounds in (size, 10 * size)))
    show(f"{title}, ten times the work: times the CPU time", large.cpu_ms / small.cpu_ms, 10)
    show(f"{title}, ten times the work: times the memory", large.kib / small.kib, 10)


def run():
    print("heap")
    os.environ["PYTHONMALLOC"] = "malloc"
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/program"
        output_of(f"g++ -O2 -g -pthread -o {program} {Path(__file__).with_suffix('.cpp')}")
        for name, command in workloads(program).items():
            compare(name, command, folder)
        agree(query(20000), folder)
        grow("--heap, containers", HEAP, f"{program} containers", 20)
        grow("--heap, trees", HEAP, f"{program} trees", 20)
        grow("--by data, trees", "hwcount record --by data -e cache-misses -o /dev/null --",
             f"{program} trees", 5)
    del os.environ["PYTHONMALLOC"]
