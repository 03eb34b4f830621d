"""The miss events beside cachegrind, and --inside.

With HWCOUNT_RELEASED set to a build of release 0.1.0's hwcount, whose engine was a Valgrind tool,
they are raced against that too. HWCOUNT_EARLIER can name the build of a later release.
"""

import os
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from simulator import workloads
from timing import query, race, show

MODELS = {"caches": "instructions,PAPI_L1_DCM,cache-misses",
          "all models": "instructions,cache-misses,PAPI_TLB_TL,branch-misses"}
VALGRIND = "valgrind --trace-children=yes"
CACHEGRIND = (f"{VALGRIND} --tool=cachegrind --cachegrind-out-file=/dev/null --cache-sim=yes "
              "--I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64")

# In each program, a function that is around the work of its main thread. zstd has no symbols.
AROUND_THE_WORK = {"sqlite3": "sqlite3_step", "zstd": "__libc_start_main", "Python": "Py_RunMain",
                   "Node": "node::Start", "Java": "JavaCalls::call_helper", "g++ -O2": "main"}
RELEASES = {"release 0.1.0": "HWCOUNT_RELEASED", "the earlier release": "HWCOUNT_EARLIER"}
GOALS = {"caches: times release 0.1.0": 0.6, "--inside: times plain counting": 1.3}


def shorter_workloads(folder: str) -> dict[str, str]:
    """The simulator's programs; two get less to do, and zstd takes the place of gzip."""
    commands = workloads(folder)
    del commands["gzip"]
    Path(folder, "text").write_text(Path(folder, "text").read_text() * 4)
    Path(folder, "sort.cc").write_text("#include <algorithm>\n#include <vector>\n"
                                       "void f(std::vector<int> &v) "
                                       "{ std::sort(v.begin(), v.end()); }\n")
    return commands | {"sqlite3": query(100000),
                       "zstd": f"zstd -c -5 --single-thread {folder}/text",
                       "g++ -O2": f"g++ -O2 -c -o /dev/null {folder}/sort.cc"}


def measure(title: str, command: str) -> dict[str, float]:
    alone, plain, inside = race(5, command, *(
        f"hwcount {option} --strict -e instructions -- {command}"
        for option in ("--simulate", f"--inside {AROUND_THE_WORK[title]}")))
    ratios = {"--inside: times plain counting": inside.ms / plain.ms}
    builds = {release: os.environ[variable]
              for release, variable in RELEASES.items() if variable in os.environ}
    for name, events in MODELS.items():
        ours, *released = race(3, *(f"{build} --simulate --strict -e {events} -- {command}"
                                    for build in ("hwcount", *builds.values())))
        ratios[f"{name}: times the program alone"] = ours.cpu_ms / alone.cpu_ms
        for release, timing in zip(builds, released):
            ratios[f"{name}: times {release}"] = ours.cpu_ms / timing.cpu_ms
        if name == "caches" and title != "Java":
            [peer] = race(1, f"{CACHEGRIND} {command}")
            ratios["caches: times cachegrind"] = ours.cpu_ms / peer.cpu_ms
    return ratios


def run() -> None:
    print("models")
    columns = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for title, command in shorter_workloads(folder).items():
            for name, ratio in measure(title, command).items():
                show(f"{title}, {name}", ratio)
                columns[name].append(ratio)
    for name, ratios in columns.items():
        show(f"geometric mean, {name}", geometric_mean(ratios), GOALS.get(name))
