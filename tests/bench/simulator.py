"""The simulator's counts and call graph, beside a native run, Cachegrind and Callgrind."""

import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from timing import query, race, show

PROGRAMS = Path(__file__).resolve().parent.parent / "suites" / "translator" / "bench"
SIMULATE = "hwcount --simulate --strict -e instructions,branches,PAPI_BR_NTK --"
CACHEGRIND = ("valgrind --tool=cachegrind --cachegrind-out-file=/dev/null --trace-children=yes "
              "--cache-sim=no --branch-sim=yes")
CALL_GRAPH = "hwcount record --simulate -g --"
CALLGRIND = "valgrind --tool=callgrind --callgrind-out-file=/dev/null --trace-children=yes"
GOALS = {"counts": 1.5, "call graph": 5}
CLIFFS = {"aligned": "2,000 functions that each begin a page",
          "mprotect": "code that is made writable to add to it",
          "clock": "reading the clock",
          "files": "20,000 mapped files, under --inside",
          "twice": "a loop in code that is mapped twice"}


def workloads(folder: str) -> dict[str, str]:
    """Commands with a quarter of a second of work or more."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
    Path(folder, "text").write_text(" ".join(chance.choices(words, k=600000)))
    subprocess.run(["javac", "-d", folder, PROGRAMS / "Words.java"], check=True)
    here = shlex.quote(str(PROGRAMS))
    return {"sqlite3": query(300000),
            "gzip": f"gzip -c {folder}/text",
            "Python": f"/usr/bin/python3 {here}/words.py",
            "Node": f"node {here}/words.js",
            "Java": f"java -Xms128m -Xmx128m -cp {folder} Words",
            "g++ -O2": f"g++ -O2 -c -o /dev/null {here}/words.cc"}


def compare(title: str, command: str) -> tuple[float, dict[str, float]]:
    """Returns the program's CPU time alone, and by how much each mode multiplies it."""
    alone, counts, graph = race(3, command, f"{SIMULATE} {command}", f"{CALL_GRAPH} {command}")
    ratios = {"counts": counts.cpu_ms / alone.cpu_ms, "call graph": graph.cpu_ms / alone.cpu_ms}
    show(f"{title}: alone, ms", alone.cpu_ms)
    for mode, ratio in ratios.items():
        show(f"{title}: {mode}, times the program alone", ratio)
    show(f"{title}: more memory for counts, MB", (counts.kib - alone.kib) * 1024 / 1e6, 150)
    return alone.cpu_ms, ratios


def compare_peers(commands: dict[str, str], alone_ms: dict[str, float]) -> None:
    """These take most of the time, and so come last. Java would take them many minutes."""
    for title in (title for title in commands if title != "Java"):
        for peer, words in (("Cachegrind", CACHEGRIND), ("Callgrind", CALLGRIND)):
            [timing] = race(1, f"{words} {commands[title]}")
            show(f"{title}: {peer}, times the program alone", timing.cpu_ms / alone_ms[title])


def compare_cliffs() -> None:
    for name, title in CLIFFS.items():
        command = f"{sys.argv[1]}/tests/suites/translator/cliffs {name}"
        tool = "hwcount --inside main --strict -e instructions --" if name == "files" else SIMULATE
        alone, ours = race(3, command, f"{tool} {command}")
        show(f"{title}: times alone", ours.cpu_ms / alone.cpu_ms, 8)


def run() -> None:
    print("simulator")
    with tempfile.TemporaryDirectory() as folder:
        commands = workloads(folder)
        rows = {title: compare(title, command) for title, command in commands.items()}
        for mode, goal in GOALS.items():
            show(f"geometric mean: {mode}, times the program alone",
                 geometric_mean(ratios[mode] for _, ratios in rows.values()), goal)
        compare_cliffs()
        compare_peers(commands, {title: ms for title, (ms, _) in rows.items()})
    busy = Path(sys.argv[1], "tests/suites/translator/busy")
    ours, theirs = race(10, f"{SIMULATE} /bin/true", f"{CACHEGRIND} /bin/true")
    show("/bin/true, ms", ours.cpu_ms, 10)
    show("/bin/true: Cachegrind, ms", theirs.cpu_ms)
    one, two = race(3, *(f"{SIMULATE} {busy} threads {count}" for count in (1, 2)))
    show("two busy threads: each takes, times one", two.cpu_ms / 2 / one.cpu_ms, 1.3)
    short, long = race(1, *(f"{SIMULATE} {busy} compiles {count}"
                            for count in (2000000, 8000000)))
    show("a JIT that makes 8 million functions: more memory, MB", long.kib * 1024 / 1e6, 150)
    show("the same: times the memory for 2 million", long.kib / short.kib, 1.1)
