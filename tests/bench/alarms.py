"""How often check calls an unchanged program a regression, and how often it misses a true rise."""

import json
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import output_of, query, show

TRIALS = 100
SETS = "len({str(i) for i in range(2000)} & {str(i) for i in range(0, 4000, 3)})"
PROGRAMS = {
    "sqlite3, which repeats": query(300),
    "Python, with its random hash seed": shlex.join(["/usr/bin/python3", "-S", "-c", SETS]),
    "zstd, in four threads": "zstd -q -1 -T4 -B512K -f -o {folder}/out.zst {folder}/input",
}
INPUT = "".join(f"{i * i}\n" for i in range(150000))


def trial(old, new):
    """Makes a fresh baseline of one command. Gives the status and the runs of checking another."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input").write_text(INPUT, encoding="ascii")
        check = f"hwcount check --baseline {folder}/base.json --simulate -e instructions --json"
        output_of(f"{check} --update -- {old}".replace("{folder}", folder))
        done = subprocess.run(shlex.split(f"{check} -- {new}".replace("{folder}", folder)),
                              capture_output=True, check=False)
    return done.returncode, json.loads(done.stdout)["result"]["runs"]


def trials(old, new):
    with ThreadPoolExecutor(2) as pool:
        return zip(*pool.map(trial, [old] * TRIALS, [new] * TRIALS))


def run():
    print("alarms")
    for name, command in PROGRAMS.items():
        statuses, runs = trials(command, command)
        print(f"  {TRIALS} checks of an unchanged program: {name}")
        show("  called a regression, %", 100 * statuses.count(1) / TRIALS, 4)
        show("  inconclusive, %", 100 * statuses.count(2) / TRIALS)
        show("  runs for each check", sum(runs) / TRIALS)
    statuses, _ = trials("known writes 3000000", "known writes 3091000")
    show(f"{TRIALS} checks of a true rise of 3%: missed, %",
         100 * (TRIALS - statuses.count(1)) / TRIALS, 0)
