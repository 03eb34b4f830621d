"""What judging a suite costs, beside callgrind, and how that grows."""

import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from timing import query, race, show

ROWS = 9000


def seconds(command, status=0):
    began = time.monotonic()
    done = subprocess.run(shlex.split(command), capture_output=True, text=True, check=False)
    if done.returncode != status:
        raise RuntimeError(done.stderr)
    return time.monotonic() - began


def write_suite(path, count, rows):
    command = " ".join(query(rows).split())
    path.write_text("".join(f"query-{i} -- {command}\n" for i in range(count)))


def check_of(folder, count):
    """Makes a suite and its baseline, and gives the command that judges it."""
    suite = Path(folder, f"{count}.suite")
    check = f"hwcount check --suite {suite} --baseline {suite}.json --simulate -e instructions"
    write_suite(suite, count, ROWS)
    seconds(f"{check} --jobs 2 --update {'-r 1' if count > 50 else ''}")
    return check


def run():
    print("suites")
    show("one benchmark, sqlite3, natively: ms", race(9, query(ROWS))[0].ms)
    with tempfile.TemporaryDirectory() as folder:
        few = check_of(folder, 50)
        # The benchmarks are all alike, so ten stand for fifty.
        callgrind = 5 * sum(seconds(f"valgrind --tool=callgrind --callgrind-out-file={folder}/out "
                                    + query(ROWS)) for _ in range(10))
        alone, paired = seconds(few), seconds(f"{few} --jobs 2")
        show("50 under callgrind, one at a time: s", callgrind)
        show("50 judged one at a time: s", alone)
        show("50 judged one at a time: times callgrind", alone / callgrind)
        show("50 judged with --jobs 2: s", paired)
        show("50 judged with --jobs 2: times callgrind", paired / callgrind, 0.1)
        write_suite(Path(folder, "50.suite"), 50, ROWS * 11 // 10)
        show("50 that all regressed, with their causes, --jobs 2: times callgrind",
             seconds(f"{few} --jobs 2", 1) / callgrind)
        many = check_of(folder, 500)
        show("500 judged with --jobs 2: times 50", seconds(f"{many} --jobs 2") / paired, 11)
