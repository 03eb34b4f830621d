"""run.py BUILD [NAME...]: measures hwcount beside its peers. docs/benchmarks.md has the method."""

import os
import sys

import decide
import launch
import library
import profiles
import scale
import simulator

BENCHMARKS = {"launch": launch.run, "scale": scale.run, "simulator": simulator.run,
              "library": library.run, "decide": decide.run, "record": profiles.run}

folders = [f"{sys.argv[1]}/{folder}" for folder in ("src", "tests", "tests/workloads")]
os.environ["PATH"] = ":".join([*folders, os.environ["PATH"]])
for name in sys.argv[2:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
    BENCHMARKS[name]()
