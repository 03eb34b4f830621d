"""The simulator's exact counts, beside a native run and cachegrind."""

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


def workloads(folder: str) -> dict[str, str]:
    """Commands with about a second of work each."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
    Path(folder, "text").write_text(" ".join(chance.choices(words, k=3000000)) * 6)
    subprocess.run(["javac", "-d", folder, PROGRAMS / "Words.java"], check=True)
    here = shlex.quote(str(PROGRAMS))
    return {"sqlite3": query(700000),
            "zstd": f"zstd -c -5 --single-thread {folder}/text",
            "Python": f"/usr/bin/python3 {here}/words.py",
            "Node": f"node {here}/words.js",
            "Java": f"java -Xms128m -Xmx128m -cp {folder} Words",
            "g++ -O2": f"g++ -O2 -c -o /dev/null {here}/words.cc"}


def compare(title: str, command: str) -> float:
    alone, ours = race(5, command, f"{SIMULATE} {command}")
    [theirs] = race(1, f"{CACHEGRIND} {command}")
    show(f"{title}: alone, ms", alone.ms)
    show(f"{title}: times the program alone", ours.ms / alone.ms, 3.5)
    show(f"{title}: cachegrind, times the program alone", theirs.ms / alone.ms)
    show(f"{title}: more memory, MB", (ours.kib - alone.kib) * 1024 / 1e6, 150)
    return float(ours.ms / alone.ms)


def run() -> None:
    print("simulator")
    busy = Path(sys.argv[1], "tests/suites/translator/busy")
    ours, theirs = race(20, f"{SIMULATE} /bin/true", f"{CACHEGRIND} /bin/true")
    show("/bin/true, ms", ours.ms, 10)
    show("/bin/true: cachegrind, ms", theirs.ms)
    one, two = race(5, *(f"{SIMULATE} {busy} threads {count}" for count in (1, 2)))
    show("two busy threads: times one", two.ms / one.ms, 1.3)
    short, long = race(1, *(f"{SIMULATE} {busy} compiles {count}"
                            for count in (2000000, 8000000)))
    show("a JIT that makes 8 million functions: more memory, MB", long.kib * 1024 / 1e6, 150)
    show("the same: times the memory for 2 million", long.kib / short.kib, 1.1)
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(title, command) for title, command in workloads(folder).items()]
    show("geometric mean: times the program alone", geometric_mean(ratios), 2)
