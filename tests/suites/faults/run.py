"""Makes each allocation and kernel call of a run fail in turn, and speaks TAP.

hwcount must give a clear error and leave the old report alone, or else give a sound report. It
must never leave a process or a scratch file behind.
"""

import json
import os
import platform
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ["HWCOUNT_BUILD"])
SAVED = Path(__file__).resolve().parents[2] / "fixtures/format-1"
os.environ["PATH"] += f":{BUILD}/tests/fixtures/workloads"
WATCH = f"mem:{subprocess.check_output(['known', 'address'], text=True).strip()}/8:w:u"


def is_right_or_missing(value, *right):
    return value["value"] in right or value["value"] is None and value["reason"]


def counts(expected, *path, slack=0):
    """No scenario expects 0, which is what a lost count would look like."""
    def is_sound(document):
        for key in path:
            document = document[key]
        return is_right_or_missing(document["events"][0], *range(expected, expected + slack + 1))
    return is_sound


def has_sum(document):
    return (is_right_or_missing(document["sum"], 7)
            and sum(function["self"] for function in document["functions"]) + document["lost"] == 7)


def is_unharmed(arguments):
    """For what counts nothing: the report is that of a run without faults."""
    output = subprocess.check_output([BUILD / "src/hwcount", *shlex.split(arguments), "--json"])
    return f"{arguments} --json -o out", lambda document: document == json.loads(output)


SCENARIOS = [
    (f"--json -o out -e {WATCH},faults-per-second,cycles known writes 7", counts(7)),
    (f"--json -o out --per-thread -e {{{WATCH},cs}} known threads 2 7", counts(14)),
    (f"--json -o out -r 2 -e {WATCH} known writes 7", counts(7)),
    # The code that touches the pages may itself have to be paged in.
    ("--json -o out --regions -e faults marked +a pages=50 -a", counts(50, "regions", 0, slack=5)),
    (f"compare --json -o out -r 2 -e {WATCH} 'known writes 3' 'known writes 7'",
     lambda document: counts(3, "results", 0)(document) and counts(7, "results", 1)(document)),
    (f"check --update --baseline out -r 1 -e {WATCH} known writes 7", counts(7)),
    (f"record --json -o out -e {WATCH} known writes 7", has_sum),
    is_unharmed(f"report {SAVED}/record.json"),
    is_unharmed(f"report {SAVED}/interval.jsonl {SAVED}/interval.jsonl"),
    ("explain --json -o out p4-branch-retired:mmnp",
     lambda document: document["events"][0]["canonical"].startswith("p4-branch-retired")),
]
if platform.machine() == "x86_64":
    SCENARIOS.append(("--json -o out --simulate -e instructions ./fixed", counts(5007)))


def has_survivors(group, patience):
    deadline = time.monotonic() + patience
    while True:
        try:
            os.killpg(group, 0)
        except ProcessLookupError:
            return False
        if time.monotonic() >= deadline:
            return True
        time.sleep(0.01)


def attempt(arguments, is_sound, fault, old):
    """What is wrong, if anything; and what hwcount said."""
    Path("out").write_text(old)
    files = set(os.listdir())
    with subprocess.Popen(["./hwcount", *shlex.split(arguments)], text=True, start_new_session=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          env=os.environ | {"HWCOUNT_FAULT": str(fault)}) as run:
        try:
            said = run.communicate(timeout=60)[1]
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)
            return "it hung", ""
    report = Path("out").read_text()
    if set(os.listdir()) != files:
        return f"it left {set(os.listdir()) - files}", said
    # glibc ends the process itself if a loaded library's thread-local data cannot be had. hwcount
    # then cannot wait for its children, which end a moment later.
    is_aborted = said.endswith("thread-local data: ABORT\n")
    if has_survivors(run.pid, patience=30 if is_aborted else 0):
        return "it left a process", said
    if run.returncode == 0:
        return None if is_sound(json.loads(report)) else f"a false report: {report}", said
    if is_aborted and report == old:
        return None, said
    if run.returncode != 125 or "hwcount" not in said or not fault:
        return f"status {run.returncode}", said
    # The baseline is replaced before the report is written, and compare keeps its good rounds.
    may_replace = "--update" in arguments or arguments.startswith("compare")
    is_whole = report == old or may_replace and is_sound(json.loads(report))
    return None if is_whole else "it spoiled the old report", said


def try_all(arguments, is_sound, old):
    problem, said = attempt(arguments, is_sound, 0, old)
    calls = 0 if problem else int(said.split()[-1])
    problems = [f"{problem}: {said}"] if problem else []
    for fault in range(1, calls + 1):
        problem, said = attempt(arguments, is_sound, fault, old)
        if problem:
            problems.append(f"call {fault}: {problem}: {said}")
    print("not ok" if problems else "ok", f"- {calls} faults in: hwcount {arguments}", flush=True)
    for problem in problems[:5]:
        print("#", " ".join(problem.split())[:600])
    return not problems


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    subprocess.run(["cp", BUILD / "tests/hwcount-faulty", "hwcount"], check=True)
    # hwcount looks for the simulator in a folder beside itself.
    for beside in BUILD.glob("src/*"):
        if beside.is_dir():
            os.symlink(beside, beside.name)
    if platform.machine() == "x86_64":
        source = SAVED / "../../suites/released/fixed.S"
        subprocess.run(["gcc", "-nostdlib", "-static", "-o", "fixed", source], check=True)
    if os.geteuid() and int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        sys.exit(print("ok # skip perf_event_paranoid keeps this user from counting"))
    baseline = subprocess.run("./hwcount --json -e faults true".split(), capture_output=True,
                              text=True).stdout
    sys.exit(not all([try_all(*scenario, baseline) for scenario in SCENARIOS]))
