"""What it costs for simulated threads to take turns."""

import os
import resource
import subprocess
import tempfile
from pathlib import Path
from runpy import run_path
from statistics import median

from timing import show

RUNTIMES = run_path(str(Path(__file__).resolve().parents[1] / "suites/turns/workloads/runtimes.py"))
SIMULATE = ["hwcount", "--simulate", "--simulated-cpus=2", "-e", "instructions", "-o", os.devnull]
ROUNDS = 9


def cpu_seconds(level: str, command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*SIMULATE, level, "--", *command], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run() -> None:
    print("turns")
    origin = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in RUNTIMES["RUNTIMES"]:
            RUNTIMES["build"](name)
            command = RUNTIMES["command"](name)
            ratios = [cpu_seconds("--stable=safe", command) / cpu_seconds("--no-stable", command)
                      for _ in range(ROUNDS)]
            show(f"{name}: CPU time, times that without turns", median(ratios), 1.3)
        os.chdir(origin)
