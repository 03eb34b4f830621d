"""How the time and memory of timelines, waits, scripts and pages grow with ten times the work."""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from timing import query, show

WAITS = "import sys, time\nfor _ in range(int(sys.argv[1])): time.sleep(1e-5)"


def cost_of(command):
    """The CPU time of hwcount and its command together, and the peak memory of the larger."""
    with subprocess.Popen(shlex.split(command), stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss


def write_script(path, functions):
    Path(path).write_text("".join(
        f"function f{i}(n) {{ let s = 0; while (n--) s += n ^ {i}; return s; }} f{i}(200);\n"
        for i in range(functions)))
    return f"node {path}"


def write_profile(path, stacks):
    """Each stack has a function for each digit of its number, and is in one of 1,000 slices."""
    subprocess.run(["hwcount", "record", "-g", "--json", "-o", path, "true"], check=True)
    profile = json.loads(Path(path).read_text())
    digits = [[10 * at + int(digit) for at, digit in enumerate(f"{n:06}")] for n in range(stacks)]
    functions = [{"name": f"f{i}", "file": "/a", "self": 0, "total": 0} for i in range(60)]
    for stack in digits:
        functions[stack[-1]]["self"] += 1
        for function in stack:
            functions[function]["total"] += 1
    profile["sum"]["value"] = stacks
    profile.update(
        samples=stacks, truncated=0, functions=functions,
        threads=[{"pid": 1, "tid": 1, "value": stacks}],
        timeline={"from_ns": 0, "to_ns": 10**9, "slice_ns": 10**6, "stretch": False},
        stacks=[{"functions": stack, "value": 1} for stack in digits],
        locations=[{"function": i} for i in range(60)],
        paths=[{"thread": 0, "callers": stack[:-1], "leaves": [[stack[-1], 1, 0, n % 1000, 1]]}
               for n, stack in enumerate(digits)])
    Path(path).write_text(json.dumps(profile))
    return path


def run():
    print("profile_growth: ten times the work, times the cost of the smaller run")
    with tempfile.TemporaryDirectory() as folder:
        record = f"hwcount record --json -o {folder}/profile"
        waits = f"/usr/bin/python3 -S -c {shlex.quote(WAITS)}"
        script = f"{folder}/a.js"
        commands = {
            "a timeline of sqlite3, 50,000 rows":
                lambda n: f"{record} -g --timeline {query(50000 * n)}",
            "--off-cpu, 3,000 waits":
                lambda n: f"{record} --off-cpu {waits} {3000 * n}",
            "--scripts, 2,000 functions":
                lambda n: f"{record} --scripts {write_script(script, 2000 * n)}",
            "--scripts --inside, 500 functions":
                lambda n: f"{record} --scripts --inside 'f*' {write_script(script, 500 * n)}",
            "a page of one stretch, 10,000 stacks":
                lambda n: f"hwcount report --timeline --time 0.1-0.9s --html {folder}/page "
                          f"{write_profile(f'{folder}/saved', 10000 * n)}",
        }
        for name, command in commands.items():
            small, large = cost_of(command(1)), cost_of(command(10))
            show(f"{name}: CPU time ({small[0]:.2f} s)", large[0] / small[0], 12)
            show(f"{name}: memory ({small[1] / 1024:.0f} MB)", large[1] / small[1], 10)
