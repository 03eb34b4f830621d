"""run.py BUILD [NAME...]: measures hwcount beside its peers. docs/benchmarks.md has the method.

Each NAME.py in this folder that defines run() is a benchmark.
"""

import importlib
import os
import sys
from pathlib import Path

BENCHMARKS = sorted(file.stem for file in Path(__file__).parent.glob("*.py")
                    if "\ndef run(" in file.read_text(encoding="utf-8"))

folders = [f"{sys.argv[1]}/{folder}" for folder in ("src", "tests", "tests/fixtures/workloads")]
os.environ["PATH"] = ":".join([*folders, os.environ["PATH"]])
if not set(sys.argv[2:]) <= set(BENCHMARKS):
    sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
for name in sys.argv[2:] or BENCHMARKS:
    importlib.import_module(name).run()
