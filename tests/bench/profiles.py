"""hwcount record beside perf record and perf report."""

import json
import os
import shlex
import subprocess
import tempfile
from statistics import median

from timing import output_of, query, race, show


def slowing(tools, rounds=21):
    """The query times itself, so that only what happens during it counts."""
    *command, sql = shlex.split(query(400000))
    times = [[] for _ in tools]
    for turn in range(rounds * len(tools)):
        which = (turn + turn // len(tools)) % len(tools)
        lines = subprocess.run([*shlex.split(tools[which]), *command], input=f".timer on\n{sql}\n",
                               capture_output=True, text=True, check=True).stdout.splitlines()
        times[which].append(sum(float(line.split()[3]) for line in lines if "Run Time" in line))
    return [median(ours / alone for ours, alone in zip(each, times[0])) for each in times[1:]]


def run():
    print("record: sqlite3, cpu-clock at 4,000 Hz")
    os.environ.pop("DEBUGINFOD_URLS", None)
    with tempfile.TemporaryDirectory() as folder:
        ours = "hwcount record -e cpu-clock -F 4000 --"
        perf = f"perf record -N -e cpu-clock -F 4000 -o {folder}/data --"
        short = query(90000)
        both = f"{perf} {short} && perf report --stdio -i {folder}/data"
        alone, whole, theirs = race(9, short, f"{ours} {short}", shlex.join(["sh", "-c", both]))
        show("the query alone, ms", alone.ms)
        show("launch to profile: times perf record and report", whole.ms / theirs.ms, 0.333)
        by_us, by_perf = slowing(["", ours, perf])
    show("the target: times its time alone", by_us)
    show("the target under perf: times its time alone", by_perf)
    profile = json.loads(output_of(f"hwcount record --json -e cpu-clock -F 4000 {query(900000)}"))
    show(f"lost, of {profile['samples']:,} samples in a run ten times as long", profile["lost"], 0)
