"""Each call site's count and each function's total, beside Callgrind's.

Sites and functions are matched by their addresses. Told to separate two levels of recursion,
Callgrind gives a function's outermost calls apart, and those add up to its total.
"""

import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from simulator import PROGRAMS
from timing import query, show

# The C library picks its string functions by the CPU, which differs between the two simulators.
FEATURES = ("AVX2 AVX AVX512F ERMS FSRM SSE4_2 SSE4_1 SSSE3 BMI2 FMA AVX_Fast_Unaligned_Load "
            "Fast_Unaligned_Load Fast_Unaligned_Copy Fast_Rep_String")
ENVIRONMENT = {"LD_BIND_NOW": "1", "PYTHONHASHSEED": "0", "GLIBC_TUNABLES": "glibc.cpu.hwcaps="
               + ",".join(f"-{feature}" for feature in FEATURES.split())}
SCRIPT = "import json; print(len(json.dumps([{'a': i, 'b': str(i)} for i in range(20000)])))"
WORDS = "".join(f"{i * i % 997} {i % 89} w{i % 1009}\n" for i in range(20000))

Address = tuple[str, int]


class Graph(NamedTuple):
    calls: Counter[Address]
    totals: Counter[Address]
    callees: dict[Address, set[Address]]


def start(command: list[str]) -> None:
    subprocess.run(command, env=ENVIRONMENT | {"PATH": os.environ["PATH"]}, check=True,
                   input=WORDS.encode(), stdout=subprocess.DEVNULL)


def ours(command: list[str], path: Path) -> Graph:
    start(["hwcount", "record", "--simulate", "-g", "--json", "-o", str(path), "--", *command])
    profile = json.loads(path.read_text(encoding="utf-8"))
    names = [Path(binary["path"]).name for binary in profile["binaries"]]
    addresses = [(names[each["binary"]], each["address"]) if "binary" in each else None
                 for each in profile["locations"]]
    graph = Graph(Counter(), Counter(), {})
    entries: dict[int, Address] = {}
    for location, address in zip(profile["locations"], addresses):
        if address:
            entries[location["function"]] = min(address, entries.get(location["function"], address))
    for function, entry in entries.items():
        graph.totals[entry] = profile["functions"][function]["total"]
    for site in profile["call_sites"]:
        if "location" in site and (address := addresses[site["location"]]):
            graph.calls[address] += site["calls"]
            if site["function"] in entries:
                graph.callees.setdefault(address, set()).add(entries[site["function"]])
    return graph


def theirs(command: list[str], path: Path) -> Graph:
    start(["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={path}", "--dump-instr=yes",
           "--dump-line=no", "--compress-strings=no", "--compress-pos=no", "--skip-plt=no",
           "--separate-recs=2", *command])
    graph = Graph(Counter(), Counter(), {})
    now: dict[str, str] = {}
    lines = iter(path.read_text(encoding="utf-8").splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        now[key] = value
        if key == "calls":
            count, target = value.split()
            site, cost = next(lines).split()
            callee = Path(now.pop("cob", now["ob"])).name, int(target, 16)
            graph.calls[Path(now["ob"]).name, int(site, 16)] += int(count)
            graph.totals[callee] += 0 if now["cfn"].endswith("'2") else int(cost)
    return graph


def mnemonics(path: str) -> dict[int, str]:
    text = subprocess.run(["objdump", "-d", "--no-show-raw-insn", path], capture_output=True,
                          text=True, check=True).stdout
    rows = (line.split() for line in text.splitlines() if line.startswith(" "))
    return {int(row[0][:-1], 16): row[1] for row in rows if len(row) > 1}


def compare(title: str, command: str, binary: str, folder: str) -> None:
    """Compares what lies in the program's own binary."""
    our = ours(shlex.split(command), Path(folder, "ours"))
    their = theirs(shlex.split(command), Path(folder, "theirs"))
    name, kinds = Path(binary).resolve().name, mnemonics(binary)
    sites = [site for site in our.calls | their.calls if site[0] == name]
    for kind, is_call in (("call instructions", True), ("jumps between functions", False)):
        some = [site for site in sites if (kinds.get(site[1]) == "call") == is_call]
        show(f"{title}: {kind}", len(some))
        show("  with the same count", sum(our.calls[site] == their.calls[site] for site in some))
        show("  that only one tool has", sum(not our.calls[site] or not their.calls[site]
                                             for site in some))
    # Callgrind knows no bounds of a function without a symbol, so it sees no jump into one.
    unseen = {callee for site, callees in our.callees.items() for callee in callees
              if our.calls[site] != their.calls[site] and kinds.get(site[1]) != "call"}
    entries = [entry for entry, total in their.totals.items()
               if entry[0] == name and total and our.totals[entry]]
    gaps = [abs(our.totals[entry] / their.totals[entry] - 1) for entry in set(entries) - unseen]
    show(f"{title}: functions that such jumps enter", len(entries) - len(gaps))
    show(f"{title}: other functions", len(gaps))
    show("  with the same total", gaps.count(0))
    show("  within 1%", sum(gap <= 0.01 for gap in gaps))


def programs(folder: str) -> dict[str, tuple[str, str]]:
    """Each one's command, and its binary."""
    built = f"{folder}/words"
    subprocess.run(["g++", "-O2", "-fno-inline", "-o", built, PROGRAMS / "words.cc"], check=True)
    library = subprocess.run(["gcc", "-print-file-name=libsqlite3.so.0"], capture_output=True,
                             text=True, check=True).stdout.strip()
    return {"sqlite3": (query(3000), library),
            "CPython": (shlex.join(["/usr/bin/python3", "-S", "-c", SCRIPT]), "/usr/bin/python3"),
            "C++": (built, built)}


def run() -> None:
    print("callgraph")
    with tempfile.TemporaryDirectory() as folder:
        for title, (command, binary) in programs(folder).items():
            compare(title, command, binary, folder)
