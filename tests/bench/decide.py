"""How often compare and check cry wolf, and how merging grows."""

import json
import shlex
import subprocess
import tempfile
from pathlib import Path

from timing import output_of, query, race, show

SETS = "len({str(i) for i in range(5000)} & {str(i) for i in range(0, 9000, 3)})"
PROGRAMS = {
    "sqlite3, which repeats": query(300),
    "Python, with its random hash seed": shlex.join(["/usr/bin/python3", "-S", "-c", SETS]),
    "zstd, in four threads": "zstd -q -1 -T4 -B512K -f -o {input}.zst {input}",
}


def false_alarms(trials=100):
    command = "hwcount compare --json --budget 300 -e task-clock" + 2 * " 'known pages 500'"
    alarms = sum(json.loads(output_of(command))["comparisons"][0]["verdict"] in ("higher", "lower")
                 for _ in range(trials))
    show(f"a command against itself, called different: % of {trials} trials",
         100 * alarms / trials, 5)


def verdict(baseline, old, new):
    """Makes a baseline of one command, and gives the status and the runs of a check of another."""
    check = f"hwcount check --baseline {baseline} --simulate --json"
    Path(baseline).unlink(missing_ok=True)
    output_of(f"{check} --update -- {old}")
    done = subprocess.run(shlex.split(f"{check} -- {new}"), capture_output=True, check=False)
    return done.returncode, json.loads(done.stdout)["result"]["runs"]


def gate_alarms(trials=100):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input").write_text("".join(f"{i * i}\n" for i in range(200000)))
        for name, template in PROGRAMS.items():
            command = template.replace("{input}", f"{folder}/input")
            statuses, runs = zip(*(verdict(f"{folder}/base", command, command)
                                   for _ in range(trials)))
            print(f"  check of an unchanged program, in {trials} trials: {name}")
            show("  called a regression, %", 100 * statuses.count(1) / trials, 4)
            show("  inconclusive, %", 100 * statuses.count(2) / trials)
            show("  runs for each check", sum(runs) / trials)


def gate_catches(trials=100):
    with tempfile.TemporaryDirectory() as folder:
        commands = "known writes 3000000", "known writes 3100000"
        missed = sum(verdict(f"{folder}/base", *commands)[0] != 1 for _ in range(trials))
    show(f"a true rise of 3% that check missed: % of {trials} trials", 100 * missed / trials, 0)


def merging():
    result = json.loads(output_of("hwcount --json -- /bin/true"))
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{rank}" for rank in range(10000)]
        for rank, file in enumerate(files):
            Path(file).write_text(json.dumps(result | {"rank": rank}, indent=2))
        few, many = race(5, *(" ".join(["hwcount report", *files[:n]]) for n in (1000, 10000)))
    show("merging 10,000 ranks, ms", many.ms)
    show("merging 10,000 ranks: times 1,000", many.ms / few.ms)


def run():
    print("decide")
    false_alarms()
    gate_alarms()
    gate_catches()
    merging()
