"""proofs.py TRIES [NAME...]: counts of real runtimes repeat, and check judges them right.

It speaks TAP. check counts instructions, or the events in $EVENTS; "default" stands for its own.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from statistics import mean

from workloads.runtimes import RUNTIMES, build, command

EVENTS = os.environ.get("EVENTS", "instructions")
MORE_ROUNDS = {"openmp": 0.03, "pool": 0.03}
# Most of Java's time is its warm-up, so it takes this many to raise that by a tenth.
if EVENTS == "default":
    MORE_ROUNDS["java"] = 0.45


def hwcount(subcommand, options, words, prefix=()):
    line = [*prefix, "hwcount", subcommand, "--json", "-o", "report", *options, "--", *words]
    subprocess.run(line, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL, check=False)
    with open("report", encoding="utf-8") as file:
        report = json.load(file)
    os.remove("report")
    return report


@contextmanager
def machine(state):
    """Yields the words that go before hwcount."""
    cpus = os.sched_getaffinity(0)
    loads = [subprocess.Popen(["sh", "-c", "while :; do :; done"])
             for _ in cpus if state == "loaded"]
    try:
        yield ["taskset", "-c", str(min(cpus))] if state == "one CPU" else []
    finally:
        for load in loads:
            load.kill()
            load.wait()


def agreement(name, level, tries):
    states = ("idle", "loaded", "one CPU")
    options = ["--simulate", f"--stable={level}", "-e", "instructions"]
    counts = []
    for i in range(tries):
        with machine(states[i % len(states)]) as prefix:
            counts.append(hwcount("stat", options, command(name), prefix)["events"][0]["value"])
    spread = max(counts) / min(counts) - 1
    # Node places its heap at random, and not every build of it lets the hash seed be fixed.
    most = 0.01 if (name, level) == ("node", "safe") else 0.0001
    return spread <= most, f"under {level}, {min(counts):,} instructions vary by {spread:.5%}"


def verdicts(name, more_work, tries):
    options = ["--baseline", f"{name}.json"]
    reports = [hwcount("check", options, command(name, more_work, 1 + i))
               for i in range(tries)]
    judged = [next(each for each in report["comparisons"] if not each.get("only_shown"))
              for report in reports]
    ratios = [each["ratio"] - 1 for each in judged]
    runs = mean(result["runs"] + len(result["events"][0].get("turn_samples", []))
                for result in (report["result"] for report in reports))
    found = Counter(report["verdict"] for report in reports)
    span = f"from {min(ratios):+.2%} to {max(ratios):+.2%}"
    return found, f"{dict(found)}, {span}, in {runs:.1f} runs"


def prove(name, tries):
    build(name)
    # This also fills any cache that a first run leaves.
    events = [] if EVENTS == "default" else ["-e", EVENTS]
    options = ["--baseline", f"{name}.json", "--update", "--simulate", *events]
    saved = hwcount("check", options, command(name))["result"]["events"]
    baseline = next((each for each in saved if each["name"] == "sim-cycles"), saved[0])
    orders = [baseline["value"], *baseline.get("turn_samples", [])]
    print(f"# {name}: {len(orders)} orders differ by {max(orders) / min(orders) - 1:.2%}")
    found, text = verdicts(name, 0, tries)
    yield found["pass"] == tries, f"harmless edits give {text}"
    more_work = MORE_ROUNDS.get(name, 0.1)
    found, text = verdicts(name, more_work, tries)
    yield found["regression"] == tries, f"{more_work:.0%} more rounds give {text}"
    for level in ("full", "safe"):
        yield agreement(name, level, tries)


def main():
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[2:] or RUNTIMES:
            for holds, text in prove(name, int(sys.argv[1])):
                print(f"{'ok' if holds else 'not ok'} - {name}: {text}", flush=True)
                failures += not holds
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
